"""Measures the ratios that relflow's speed is judged by, each within one run.

    python3 benches/ratios.py BINARY DOCUMENTS.jsonl[.gz] MEASURE...

A measure is one of size, workers, ingest, append, labelling, decisions, trickle and paper.

- `RELEASED` names an earlier binary, which `labelling`, `decisions` and `paper` measure too.
- `LABELS` names the file that `labelling` teaches.
- `STORES` names a folder in which built stores are kept, as interfaces.py keeps them.
- `ingest` includes Python if the package and pandas are installed.
"""

import importlib
import importlib.util
import json
import os
import random
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from program import Program, RefusedError, Server, heap, lines_of, seconds

Request = Callable[[Server], object]

DECISIONS = 1000
TRICKLED = 4000
LARGE_DOCUMENT_BYTES = 15 << 20


def report(what: str, value: float, against: float, unit: str = "s") -> None:
    """Print a measure, and how many times less than `against` it is."""
    print(f"{what:<52}{value:>10.2f} {unit:<4}{against / value:>8.2f}", flush=True)


class Bench:
    """The documents, and a folder for their stores."""

    def __init__(self, binary: str, documents: Path, folder: Path) -> None:
        """Write the documents out unpacked, so that every interface reads the same bytes."""
        self.binary = binary
        self.folder = folder
        self.lines = lines_of(documents)
        self.file = folder / "documents.jsonl"
        self.file.write_bytes(b"".join(self.lines))

    def empty(self, binary: str | None = None) -> Program:
        """Give a new store that discovers names and has all starters."""
        store = Path(tempfile.mkdtemp(dir=self.folder)) / "store"
        program = Program(binary or self.binary, store)
        program.run("watch", "add", "--discover")
        program.run("label", "--starter")
        return program

    def binaries(self) -> Iterator[tuple[str, str]]:
        """Give the released binary, if there is one, and then this one."""
        if released := os.environ.get("RELEASED"):
            yield "released", released
        yield "this", self.binary

    def building(self, *words: object) -> Callable[[], object]:
        """Give the call that takes a new store from the documents to their facts."""
        return partial(self.empty().run, "ingest", self.file, *words)

    def built(self, binary: str) -> Program:
        """Give a store of the documents. If it has to be made, print what that takes."""
        name = "large" if binary == self.binary else "released"
        kept = Program(binary, Path(os.environ.get("STORES", self.folder)) / name)
        if not kept.store.exists():
            shutil.move(self.empty(binary).store, kept.store)
            start, peak = time.perf_counter(), 0
            words = kept.command("ingest", self.file)
            with subprocess.Popen(words, stdout=subprocess.DEVNULL) as ingest:
                while ingest.poll() is None:
                    peak = max(peak, heap(ingest.pid))
                    time.sleep(0.02)
            taken = time.perf_counter() - start
            print(f"{name}: built in {taken:.0f} s and {peak / 2**30:.2f} GiB of heap")
        return kept

    def copy(self, program: Program) -> Program:
        """Give a copy of a store, to write to."""
        store = Path(tempfile.mkdtemp(dir=self.folder)) / "store"
        return Program(program.binary, shutil.copytree(program.store, store))

    def size(self) -> None:
        """The store against its text."""
        records = map(json.loads, self.lines)
        texts = (own.get(key) or "" for own in records for key in ("title", "text"))
        text = sum(len(own.encode()) for own in texts) / 1e6
        files = self.built(self.binary).store.iterdir()
        disk = sum(file.stat().st_size for file in files) / 1e6
        report("the store", disk, disk, "MB")
        report("its text", text, disk, "MB")

    def labelling(self) -> None:
        """Labels until `facts` shows them, the best of three."""

        def teach(program: Program) -> None:
            program.run("label", os.environ["LABELS"])
            program.run("facts")

        against = None
        for name, binary in self.binaries():
            copies = (self.copy(self.built(binary)) for _ in range(3))
            best = min(seconds(partial(teach, copy)) for copy in copies)
            against = against or best
            report(f"{name}: labelling", best, against)

    def workers(self) -> None:
        """One worker against two, and against two processes of one each."""
        one = seconds(self.building("--workers", 1))
        report("one worker", one, one)
        report("two workers", seconds(self.building("--workers", 2)), one)

        hosts = ",".join(free_address() for _ in range(2))
        os.environ["RELFLOW_CLUSTER_SECRET"] = secrets.token_hex()
        lead = self.building("--workers", 1, "--hosts", hosts)
        words = [self.binary, "worker", "--hosts", hosts, "--process", "1"]
        with subprocess.Popen(words, stderr=subprocess.DEVNULL):
            report("two processes", seconds(lead), one)

        # Two builds that share nothing show how much two cores of this machine can give.
        builds = [self.building("--workers", 1) for _ in range(2)]
        with ThreadPoolExecutor() as pool:
            apart = max(pool.map(seconds, builds)) / 2
        report("each of two separate builds at once", apart, one)

    def ingest(self) -> None:
        """The command line against HTTP and a Python frame, until the facts are there."""
        command = seconds(self.building())
        report("the command line", command, command)

        def upload(server: Server) -> None:
            server.post("/v1/documents", self.file.read_bytes())
            server.post("/v1/refit", if_due="true")
            server.get("/v1/facts", top=1)

        with self.empty().served() as server:
            report("HTTP", seconds(partial(upload, server)), command)

        if all(map(importlib.util.find_spec, ["relflow", "pandas"])):
            records = [json.loads(line) for line in self.lines]
            frame = importlib.import_module("pandas").DataFrame(records)
            with importlib.import_module("relflow").open(self.empty().store) as store:
                both = seconds(lambda: (store.ingest(frame), store.facts(top=1)))
                report("a Python frame", both, command)

    def append(self) -> None:
        """The first ingest of one large document against a sentence more."""
        texts = (json.loads(line).get("text") or "" for line in self.lines)
        text = "\n\n".join(texts).encode()[:LARGE_DOCUMENT_BYTES]
        program, file = self.empty(), self.folder / "large.txt"
        file.write_text(text.decode(errors="ignore"), encoding="utf-8")
        first = seconds(partial(program.run, "ingest", file))
        report(f"a document of {len(text) >> 20} MiB", first, first)
        with file.open("a", encoding="utf-8") as growing:
            growing.write("\n\nOrvel agreed to buy Kelda Systems.")
        report("a sentence more", seconds(partial(program.run, "ingest", file)), first)

    def decisions(self) -> None:
        """Verdicts and merges over HTTP until they show: a request for each, and one for all."""
        against: dict[str, float] = {}
        for name, binary in self.binaries():
            program = self.built(binary)
            for kind, (singly, at_once) in decisions_on(program).items():
                times = self.serve(program, singly)
                whole, quarter = sum(times), len(singly) // 4
                what = f"{name}: {len(singly)} {kind}"
                report(what, whole, against.setdefault(kind, whole))
                growth = sum(times[-quarter - 1 : -1]) / sum(times[:quarter])
                print(f"  the last quarter takes {growth:.1f} times the first")
                if binary == self.binary:
                    together = sum(self.serve(program, [at_once]))
                    report("  in one request", together, against[kind])

    def serve(self, program: Program, requests: list[Request]) -> list[float]:
        """Give the seconds of each of `requests` on a copy of a store, and then of `facts`."""
        copy = self.copy(program)
        # The released binary refuses a verdict on a fact that an earlier one has made doubtful.
        excused = [] if program.binary == self.binary else [RefusedError]

        def send(request: Request) -> None:
            with suppress(*excused):
                request(server)

        with copy.served() as server:
            times = [seconds(partial(send, request)) for request in requests]
            return [*times, seconds(partial(copy.run, "facts", "--top", 1))]

    def trickle(self) -> None:
        """A server's heap while documents are edited, one request each."""
        program = self.copy(self.built(self.binary))
        records = [json.loads(line) for line in self.lines]
        draw = random.Random(1)
        with program.served() as server:
            heaps = []
            for number in range(TRICKLED):
                edit = {"id": f"{number % 100}", "text": draw.choice(records)["text"]}
                server.post("/v1/documents", json.dumps(edit).encode())
                time.sleep(0.01)
                heaps.append(heap(server.process) / 1e6)
        quarter = TRICKLED // 4
        means = [
            sum(heaps[at : at + quarter]) / quarter
            for at in range(0, TRICKLED, quarter)
        ]
        for number, mean in enumerate(means, 1):
            report(f"the mean heap in quarter {number}", mean, means[1], "MB")

    def paper(self) -> None:
        """An ingest with `--profile paper`, the best of three. The documents give their pairs."""
        against = None
        for name, binary in self.binaries():
            stores = [Program(binary, self.folder / f"{name} {n}") for n in range(3)]
            words = ("ingest", self.file, "--profile", "paper")
            best = min(seconds(partial(store.run, *words)) for store in stores)
            against = against or best
            report(f"{name}: the paper's profile", best, against)


def decisions_on(program: Program) -> dict[str, tuple[list[Request], Request]]:
    """Give the requests that confirm the surest facts, and those that merge some rare names."""

    def post(path: str, body: bytes = b"", **parameters: object) -> Request:
        return lambda server: server.post(path, body, **parameters)

    ids = [row["id"] for row in program.rows("facts", "--top", DECISIONS)]
    names = [row["name"] for row in program.rows("names", "--top", 10 * DECISIONS)]
    rare = names[-2 * DECISIONS :]
    pairs = list(zip(rare[::2], rare[1::2], strict=False))
    table = json.dumps([{"name": keep, "alias": other} for keep, other in pairs])
    return {
        "verdicts": (
            [post(f"/v1/facts/{own}/confirm") for own in ids],
            post("/v1/facts/confirm", id=ids),
        ),
        "merges": (
            [post("/v1/names/merge", keep=keep, other=other) for keep, other in pairs],
            post("/v1/names/import", table.encode()),
        ),
    }


def free_address() -> str:
    """Give an address on loopback that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def main() -> None:
    """Take each measure that is named."""
    binary, documents, *measures = sys.argv[1:]
    for measure in measures:
        with tempfile.TemporaryDirectory() as folder:
            getattr(Bench(binary, Path(documents), Path(folder)), measure)()


if __name__ == "__main__":
    main()
