import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from conftest import COMMAND, rows, run


@asynccontextmanager
async def agent(*flags):
    server = StdioServerParameters(command=COMMAND, args=["mcp", *flags])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def call(session, tool, **arguments):
    """Gives a tool's reply, or the text of its failure."""
    result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
    text = result["content"][0]["text"]
    return text if result["isError"] else json.loads(text)


def test_an_agent_reads_within_bounds_and_cannot_write():
    run("demo", "--store", ".relflow")

    async def talk():
        async with agent() as session:
            tools = {own.name for own in (await session.list_tools()).tools}
            assert tools == {
                "facts",
                "relations",
                "names",
                "evidence",
                "changes",
                "similar_pairs",
                "path",
                "search",
                "documents",
                "document",
            }
            facts = await call(session, "facts", name="Google", relation=["acquirer"])
            assert "YouTube" in [own["b"] for own in facts["rows"]]
            many = await call(session, "facts", top=100_000)
            assert len(json.dumps(many)) < 30_000 and len(many["rows"]) < many["total"]
            assert (await call(session, "relations"))["rows"]
            assert (await call(session, "names", text="einst"))["rows"][0][
                "name"
            ] == "Albert Einstein"
            evidence = await call(session, "evidence", a="Google", b="YouTube")
            assert "YouTube" in evidence["rows"][0]["sentences"][0]["text"]
            assert (await call(session, "changes", kind="changed", top=1))["rows"][0][
                "kind"
            ] == "changed"
            assert (
                len(
                    (
                        await call(
                            session, "similar_pairs", a=["Google"], b=["YouTube"], top=3
                        )
                    )["rows"]
                )
                == 3
            )
            assert "did you mean" in await call(session, "facts", name="Gogle")
            assert "colour" in await call(session, "facts", colour="red")
            with pytest.raises(Exception, match="--write"):
                await session.call_tool("add_labels", {"labels": []})

    asyncio.run(talk())


@pytest.mark.parametrize("is_running", [False, True])
def test_what_an_agent_writes_is_marked_and_overrules_no_person(is_running, start):
    run("watch", "add", "Acme", "Birch", "Cedar")
    run("label", "Acme", "Cedar", "none")
    if is_running:
        start("")

    async def talk():
        async with agent("--write") as session:
            documents = [{"id": "1", "text": "Acme bought Birch."}]
            assert await call(session, "add_documents", documents=documents) == {
                "stored": 1
            }
            label = {"a": "Acme", "relation": "owner", "b": "Birch"}
            assert await call(session, "add_labels", labels=[label]) == {"stored": 1}
            assert "a person has decided" in await call(
                session, "add_labels", labels=[label | {"b": "Cedar"}]
            )

    asyncio.run(talk())
    assert [(own["id"], own["source"]) for own in rows("export", "documents")] == [
        ("agent:1", "agent")
    ]
    assert [own.get("by") for own in rows("export", "labels")] == ["agent", None]
    (fact,) = rows("facts")
    assert fact["by_agent"]
    run("facts", "confirm", fact["id"])
    assert not rows("facts")[0]["by_agent"]
