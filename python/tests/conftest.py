"""These tests run against the installed wheel, with its command."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

COMMAND = str(Path(sys.executable).with_name("relflow"))

NEWS = [
    {
        "id": "1",
        "time": "2006-10-09",
        "text": "Google agreed to buy YouTube.",
        "url": "https://example.org/1",
    },
    {"id": "2", "time": "2005-04-18", "text": "Adobe acquired Macromedia."},
    {"id": "3", "time": "2011-05-10", "text": "Microsoft acquired Skype."},
]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("RELFLOW_")]:
        monkeypatch.delenv(name)


def run(*words, status=0):
    done = subprocess.run([COMMAND, *words], capture_output=True, check=False)
    assert done.returncode == status, done.stderr.decode()
    return done


def rows(*words):
    return [json.loads(line) for line in run("--json", *words).stdout.splitlines()]


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.1)
    return found


@pytest.fixture
def start():
    """Runs a definition until the test ends, and gives its process and its address."""
    started = []

    def launch(definition, **environment):
        Path("flow.toml").write_text(f'listen = "127.0.0.1:0"\n{definition}')
        note = Path(".relflow/server.json")
        note.unlink(missing_ok=True)
        process = subprocess.Popen(
            [COMMAND, "run", "flow.toml"],
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
        )
        started.append(process)
        eventually(
            lambda: process.poll() is not None or (note.exists() and note.read_text())
        )
        return process, f"http://{json.loads(note.read_text())['address']}"

    yield launch
    for process in started:
        process.kill()
        process.wait()
