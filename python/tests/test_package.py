import json
import os
import signal
import subprocess
import sys
import threading
from datetime import date, datetime, timezone
from pathlib import Path

import nbclient
import nbformat
import networkx
import pandas
import polars
import pytest

import relflow
from conftest import NEWS, eventually, rows


@pytest.fixture(params=["open", "connect"])
def store(request, start):
    if request.param == "open":
        with relflow.open(".relflow") as opened:
            yield opened
    else:
        _, address = start("", RELFLOW_TOKEN="sesame")
        with pytest.raises(relflow.UnauthorizedError):
            relflow.connect(address)
        yield relflow.connect(address, token="sesame")


def test_news_becomes_frames_and_a_graph(store):
    assert store.ingest(NEWS).stored == 3
    store.label(starters="acquirer")
    facts = store.facts(name="YouTube")
    assert [(own["a"], own["status"]) for own in facts] == [("Google", "planned")]
    for frame in facts.to_pandas(), facts.to_polars():
        assert frame["from"][0] == datetime(2006, 10, 9, tzinfo=timezone.utc)
        assert frame["url"][0] == "https://example.org/1"
    graph = store.facts().to_networkx()
    assert graph["Adobe"]["Macromedia"]["acquirer"]["sentence"] == NEWS[1]["text"]
    networkx.write_graphml(graph, "facts.graphml")
    assert "sentence" in store.facts(at=date(1990, 1, 1)).to_pandas()
    assert store.names("sky")[0]["name"] == "Skype"
    # Commands work on the store meanwhile.
    assert len(rows("facts")) == 3


def test_paths_dicts_and_frames_are_ingested_and_bad_rows_told(store):
    Path("in").mkdir()
    Path("in/a.csv").write_text("id,body,time\n1,From a file.,01/02/2024\n")
    assert store.ingest("in", fields={"text": "body"}, dates="day-first").stored == 1
    times = pandas.to_datetime(["2024-01-02", None, None])
    frame = pandas.DataFrame(
        {"id": [2.0, None, 4.0], "text": ["Two.", "Three.", None], "time": times}
    )
    with pytest.warns(relflow.RejectedWarning, match="line 3"):
        assert store.ingest(frame).stored == 2
    assert (
        store.ingest(
            polars.DataFrame(
                {"id": [2], "text": ["Edited."], "time": [date(2024, 5, 6)]}
            )
        ).stored
        == 1
    )
    assert (
        store.ingest({"text": f"Number {number}."} for number in range(3)).stored == 3
    )
    stored = {
        own["id"]: (own["text"], own.get("time")) for own in rows("export", "documents")
    }
    assert (stored["1"], stored["2"]) == (
        ("From a file.", "2024-02-01"),
        ("Edited.", "2024-05-06"),
    )


def test_missing_values_bytes_vectors_and_an_index_are_read_as_meant(store):
    odd = {"id": pandas.NA, "time": pandas.NaT, "scores": [float("nan")]}
    store.ingest([odd | {"text": "One."}, odd | {"text": "Café.".encode()}])
    series = pandas.DataFrame({"time": [date(2024, 1, 2)], "text": ["Dated."]})
    store.ingest(series.set_index("time"))
    Path("a.txt").write_text("From a file.")
    store.ingest(Path().glob("*.txt"))
    assert {own["text"]: own.get("time") for own in rows("export", "documents")} == {
        "One.": None,
        "Café.": None,
        "Dated.": "2024-01-02",
        "From a file.": None,
    }


def test_names_and_pairs_come_in_lists_series_and_frames(store):
    store.watch(["Google", "YouTube", "Adobe", "Macromedia"])
    store.ingest(NEWS)
    store.label([("Google", "YouTube", "owner", "2006-01-01")])
    assert rows("export", "labels")[0]["from"] == "2006-01-01"
    facts = store.facts(name=pandas.Series(["Google"])).to_polars()
    assert facts["until"].dtype == polars.Datetime
    assert store.like(facts)[0]["a"] == "Adobe"
    with pytest.raises(relflow.InvalidError, match="list of pairs"):
        store.like(("Google", "YouTube"))


def test_labels_teach_like_and_classify_and_edits_drift(store):
    store.watch(
        "Google",
        "YouTube",
        "Adobe",
        "Macromedia",
        "Microsoft",
        "Skype",
        "Einstein",
        "Ulm",
        "Kafka",
        "Prague",
    )
    born = [
        {"text": "Einstein was born in Ulm."},
        {"text": "Kafka was born in Prague."},
    ]
    store.ingest(NEWS + born)
    store.label("Adobe", "Macromedia", "owner")
    Path("labels.csv").write_text("a,b,relation\nEinstein,Ulm,birth\n")
    store.label("labels.csv")
    assert store.like("Adobe", "Macromedia")[0]["b"] == "Skype"
    classified = store.classify(
        [("Microsoft", "Skype"), ("Kafka", "Prague"), ("Ulm", "Skype")]
    )
    assert list(classified.to_polars()["relation"]) == ["owner", "birth", None]
    store.ingest({"id": "3", "time": "2020-01-01", "text": "Microsoft sued Skype."})
    kinds = store.drift("Microsoft", "Skype").to_pandas()["kind"]
    assert sorted(kinds) == ["appeared", "changed"]
    assert list(store.drift(kind="changed").to_polars()["b"]) == ["Skype"]


def test_sentences_documents_and_paths_are_asked_for(store):
    text = "Larry Page founded Google. Google acquired YouTube."
    with pytest.warns(UserWarning, match="text=summary"):
        store.ingest({"id": "1", "content": text, "summary": "No."})
    store.label(starters="business")
    assert store.search("acquire")[0]["text"] == "Google acquired YouTube."
    assert [own["id"] for own in store.documents(name="Google")] == ["1"]
    assert len(store.document("1")["facts"]) == 2
    assert store.path("Larry Page", "YouTube")[0]["names"][1] == "Google"
    store.remove_documents("1")
    assert store.documents() == []


def test_changes_come_as_an_iterator_that_can_be_resumed(store):
    store.ingest(NEWS)
    store.label(starters="acquirer")
    store.set_alert_floors(min_confidence=0, min_sources=1)
    changes = store.changes(timeout=60)
    before = changes.position
    store.ingest({"time": "2006-11-13", "text": "Google acquired YouTube."})
    change = next(own for own in changes if own["kind"] == "fact")
    assert (change["previous"], change["fact"]["status"]) == ("planned", "asserted")
    assert change in list(store.changes(after=before, timeout=1))


def test_failures_are_real_exceptions(store):
    store.ingest(NEWS)
    with pytest.raises(LookupError, match="did you mean") as caught:
        store.like("Gogle", "YouTube")
    assert (type(caught.value), caught.value.reason) == (
        relflow.NotFoundError,
        "no_evidence",
    )
    with pytest.raises(relflow.InvalidError, match="status"):
        store.facts(status="soon")
    with pytest.raises(relflow.StorageError, match="missing.csv"):
        store.ingest("missing.csv")
    with pytest.raises(relflow.InvalidError):
        relflow.connect("http://127.0.0.1:abc")
    with pytest.raises(relflow.BusyError):
        relflow.open(".relflow", settings={"theta": 0.5})


def test_a_closed_store_opens_again():
    with relflow.open("own") as store:
        store.ingest(NEWS)
        store.changes().close()
    with pytest.raises(relflow.UnreachableError):
        store.facts()
    with relflow.open("own", settings={"auto_refit": False}) as store:
        other = relflow.open("own")
    assert other.status()["documents"] == 3
    other.close()


def test_other_threads_run_during_a_long_call():
    os.mkfifo("pipe.jsonl")
    # Opening a pipe waits for its writer, which is a Python thread.
    writer = threading.Timer(0.3, Path("pipe.jsonl").write_text, [json.dumps(NEWS[0])])
    writer.start()
    with relflow.open() as store:
        assert store.ingest("pipe.jsonl").stored == 1


@pytest.mark.parametrize(
    "call", ["store.ingest('pipe.jsonl', discover=False)", "next(changes)"]
)
def test_ctrl_c_ends_a_long_call_and_the_store_goes_on(call):
    os.mkfifo("pipe.jsonl")
    program = f"""
import pathlib, relflow, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
store = relflow.open()
changes = store.changes()
threading.Timer(0.5, pathlib.Path("waiting").touch).start()
try:
    {call}
except KeyboardInterrupt:
    print(store.ingest({{"text": "Later."}}).stored)
"""
    process = subprocess.Popen(
        [sys.executable, "-c", program],
        stdout=subprocess.PIPE,
    )
    eventually(Path("waiting").exists)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0] == b"1\n"


def test_the_notebook_goes_from_news_to_a_graph():
    path = Path(__file__).parents[1] / "news_to_graph.ipynb"
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    assert any(
        "image/png" in output.get("data", {})
        for cell in notebook.cells
        for output in cell.get("outputs", [])
    )
