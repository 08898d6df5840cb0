"""Times every command, route, Python method and agent tool on a store and on a tenth of it.

    python3 benches/interfaces.py BINARY DOCUMENTS.jsonl[.gz] [FOLDER]

It prints the slowest first, and then those whose time grows most with the store. The two stores are
kept in FOLDER, if one is given. Python's methods are timed if the package is installed.
"""

import importlib.util
import inspect
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from program import Program, Server, lines_of, seconds

Call = Callable[[], object]
Calls = Iterator[tuple[str, Call]]

ROUNDS = 3
SHOWN = 25

# Below this many seconds, growth is mostly noise.
NOTICEABLE = 0.02

# These need clicks or a file of labels, or never end.
LEFT_OUT = ("/v1/clicks", "/v1/eval", "/v1/changes", "/v1/alerts", "/v1/compare")

READS = """status|facts|facts --name {a}|facts --sort amount|facts --name {a} --via {relation}|path {a} {d}
|search {words}|search {words} --name {a}|documents|documents show {id}|relations|relations --suggest
|label --suggest|sim {a} {b} {c} {d}|like {a} {b}|classify {a} {b}|analogy {a} {b} {c}|explain {a} {b}
|clusters|entity {a}|names|drift|timeline {a} {b}|digest --since {since}|rejected|watch list|settings
|export graph|export documents|export counts|check"""

WRITES = """facts confirm {fact}|facts clear {fact}|label {a} {b} {relation}|watch add {a}
|names merge {a} {d}|names merge {a} {d} --undo|forget {id}|refit"""


class Subject(Program):
    """A store, and the names to ask it about."""

    def __init__(self, binary: str, store: Path) -> None:
        """Take the best reported facts, whose names have the most sentences."""
        super().__init__(binary, store)
        facts = self.rows("facts", "--sort", "documents", "--top", "40")
        first = facts[0]
        other = next(
            f for f in facts if not {f["a"], f["b"]} & {first["a"], first["b"]}
        )
        latest = self.rows("documents", "--top", "1")[0]
        self.values: dict[str, str] = {
            "a": first["a"],
            "b": first["b"],
            "c": other["a"],
            "d": other["b"],
            "name": first["a"],
            "relation": first["relation"],
            "fact": first["id"],
            "id": latest["id"],
            "since": latest["time"][:7] + "-01",
            "words": "said",
            "phrase": "X bought Y",
        }

    def commands(self, lines: str) -> Calls:
        """Give a call for each of the command `lines`."""
        for line in lines.split("|"):
            words = [word.format(**self.values) for word in line.split()]
            yield f"command {line.strip()}", partial(self.run, *words)

    def routes(self, server: Server) -> Calls:
        """Give a call for each route that reads, with the parameters that it needs."""
        paths = json.loads(server.get("/openapi.json"))["paths"]
        for path, methods in paths.items():
            if "get" in methods and not path.startswith(LEFT_OUT) and "{" not in path:
                declared = methods["get"].get("parameters", [])
                needed = [own["name"] for own in declared if own.get("required")]
                asked = {name: self.values.get(name) for name in needed}
                if None not in asked.values():
                    if any(own["name"] == "top" for own in declared):
                        asked["top"] = "20"
                    yield f"route {path}", partial(server.get, path, **asked)

    def writes(self, server: Server) -> Calls:
        """Give a call for each of the commonest routes that write."""
        a, d, fact = (self.values[own] for own in ("a", "d", "fact"))
        document = json.dumps({"text": f"{a} agreed to buy {d}."}).encode()
        yield (
            "route /v1/documents, POST",
            partial(server.post, "/v1/documents", document),
        )
        for verdict in ("confirm", "reject", "clear"):
            path = f"/v1/facts/{fact}/{verdict}"
            yield f"route /v1/facts/ID/{verdict}", partial(server.post, path)

    def methods(self, server: Server) -> Calls:
        """Give a call for each of Python's methods that read."""
        if importlib.util.find_spec("relflow") is None:
            return
        store = importlib.import_module("relflow").connect(f"http://{server.address}")
        names = "names facts path search documents document like classify drift relations digest status"
        for name in names.split():
            method = getattr(store, name)
            declared = inspect.signature(method).parameters.values()
            needed = [own.name for own in declared if own.default is own.empty]
            needed += ["b"] if needed == ["a"] else []
            yield (
                f"python {name}",
                partial(method, *(self.values[own] for own in needed)),
            )

    def tools(self, agent: "subprocess.Popen[str]") -> Calls:
        """Give a call for each tool that reads, of the server that `agent` is."""

        def ask(method: str, parameters: dict[str, Any]) -> Any:
            assert agent.stdin and agent.stdout
            request = {
                "jsonrpc": "2.0",
                "id": 1,
                "method": method,
                "params": parameters,
            }
            print(json.dumps(request), file=agent.stdin, flush=True)
            return json.loads(agent.stdout.readline())["result"]

        client = {"name": "benchmark", "version": "1"}
        ask(
            "initialize",
            {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
        )
        ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        print(json.dumps(ready), file=agent.stdin, flush=True)
        for tool in ask("tools/list", {})["tools"]:
            if tool["annotations"]["readOnlyHint"]:
                needed = {
                    own: self.values[own]
                    for own in tool["inputSchema"].get("required", [])
                }
                call = {"name": tool["name"], "arguments": needed}
                yield f"tool {tool['name']}", partial(ask, "tools/call", call)

    def measure(self) -> dict[str, float]:
        """Give the seconds of every call. A read counts with its best round."""
        times = timed(self.commands(READS), ROUNDS)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            self.command("mcp"), stdin=pipe, stdout=pipe, text=True
        ) as agent:
            times |= timed(self.tools(agent), ROUNDS)
        with self.served() as server:
            # These come first, since the server closes a connection that is idle meanwhile.
            times |= timed(self.methods(server), ROUNDS)
            times |= timed(self.routes(server), ROUNDS)
            times |= timed(self.writes(server), 1)
        return times | timed(self.commands(WRITES), 1)


def timed(calls: Calls, rounds: int) -> dict[str, float]:
    """Give the least seconds that each of `calls` takes in some `rounds`."""
    return {name: min(seconds(call) for _ in range(rounds)) for name, call in calls}


def build(program: Program, documents: Path, step: int) -> None:
    """Make a store of every `step`th document, with discovery and all starters, unless it exists."""
    if not program.store.exists():
        chosen = b"".join(lines_of(documents)[::step])
        program.run("label", "--starter")
        words = program.command("ingest", "-", "--discover")
        subprocess.run(words, input=chosen, check=True)


def main() -> None:
    """Measure both stores, and print the two lists."""
    binary, documents, *kept = sys.argv[1:]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, step in (("small", 10), ("large", 1)):
            store = Path(kept[0] if kept else scratch) / name
            build(Program(binary, store), Path(documents), step)
            copy = shutil.copytree(store, Path(scratch) / f"{name} copy")
            results.append(Subject(binary, copy).measure())
    small, large = results
    growth = {
        name: large[name] / small[name] for name in large if large[name] > NOTICEABLE
    }
    for title, order in (("Slowest", large), ("Growing most", growth)):
        print(f"\n{title:<52}{'small, s':>10}{'large, s':>10}{'ratio':>8}")
        for name in sorted(order, key=order.__getitem__, reverse=True)[:SHOWN]:
            print(
                f"{name:<52}{small[name]:>10.3f}{large[name]:>10.3f}{large[name] / small[name]:>8.1f}"
            )
    print(
        f"\nOf {len(large)} calls, {sum(own < 1 for own in large.values())} take under a second."
    )


if __name__ == "__main__":
    main()
