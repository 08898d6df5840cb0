import uuid
from datetime import date, datetime, timezone
from pathlib import Path

import duckdb
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from conftest import rows, run


@pytest.mark.parametrize(
    "compression", ["snappy", "zstd", "gzip", "lz4", "brotli", "none"]
)
def test_parquet_is_read_with_its_types_and_a_bad_row_costs_no_other(compression):
    times = [datetime(1970, 2, 3, 4, 5, 6, tzinfo=timezone.utc), None, None]
    columns = {
        "id": [2**60 + 1, 2, 3],
        "body": ["One.", None, "Three."],
        "time": pyarrow.array(times, pyarrow.timestamp("ns", "UTC")),
        "vector": [[0.5], [], None],
    }
    pyarrow.parquet.write_table(
        pyarrow.table(columns), "a.parquet", compression=compression, row_group_size=2
    )
    assert (
        b"line 2" in run("ingest", "a.parquet", "--field", "text=body", status=3).stderr
    )
    assert rows("export", "documents") == [
        {"id": str(2**60 + 1), "time": "1970-02-03T04:05:06Z", "text": "One."},
        {"id": "3", "text": "Three."},
    ]


def test_a_folder_of_duckdbs_files_is_read_and_a_damaged_one_named():
    Path("in").mkdir()
    key = uuid.UUID(int=2**127 + 255)
    duckdb.sql(
        f"COPY (SELECT '{key}'::UUID AS id, 'Hi.' AS text, DATE '2024-03-31' AS time) TO 'in/a.parquet'"
    )
    run("ingest", "in")
    assert rows("export", "documents") == [
        {"id": str(key), "time": "2024-03-31", "text": "Hi."}
    ]
    Path("cut.parquet").write_bytes(Path("in/a.parquet").read_bytes()[:-20])
    assert b"cut.parquet" in run("ingest", "cut.parquet", status=1).stderr


def test_a_decimal_is_an_id_bytes_are_text_and_an_interval_is_passed_over():
    columns = (
        r"17::DECIMAL(38, 0) AS id, 'Caf\xE9'::BLOB AS text, INTERVAL 1 DAY AS span"
    )
    duckdb.sql(f"COPY (SELECT {columns}) TO 'a.parquet'")
    run("ingest", "a.parquet")
    assert rows("export", "documents") == [{"id": "17", "text": "Café"}]


def test_a_page_that_fails_its_checksum_is_not_stored():
    pyarrow.parquet.write_table(
        pyarrow.table({"text": ["Good text."]}),
        "a.parquet",
        compression="none",
        write_page_checksum=True,
    )
    Path("a.parquet").write_bytes(
        Path("a.parquet").read_bytes().replace(b"Good", b"Gxxd")
    )
    assert b"checksum" in run("ingest", "a.parquet", status=1).stderr


@pytest.mark.parametrize(
    ("what", "column", "kind"),
    [
        ("facts", "confidence", "DOUBLE"),
        ("mentions", "start", "BIGINT"),
        ("findings", "time", "TIMESTAMP WITH TIME ZONE"),
        ("vectors", "weight", "DOUBLE"),
    ],
)
def test_duckdb_reads_each_export_with_its_types(what, column, kind):
    run("demo", "--store", ".relflow")
    Path("out.parquet").write_bytes(run("export", what, "--format", "parquet").stdout)
    table = duckdb.read_parquet("out.parquet")
    assert str(table.types[table.columns.index(column)]) == kind
    plain = rows("export", what)
    written = pyarrow.parquet.read_table("out.parquet").to_pylist()
    assert len(written) == len(plain) > 0
    assert all(
        own[key] is not None
        for own, row in zip(written, plain, strict=True)
        for key in row
        if row[key] is not None
    )


def test_many_row_groups_go_out_and_come_back():
    Path("a.csv").write_text(
        "id,text\n" + "".join(f"{number},Text {number}.\n" for number in range(70_000))
    )
    run("ingest", "a.csv")
    Path("out.parquet").write_bytes(
        run("export", "documents", "--format", "parquet").stdout
    )
    assert (
        pyarrow.parquet.read_table("out.parquet")["text"][-1].as_py() == "Text 69999."
    )
    assert b"70000 unchanged" in run("ingest", "out.parquet").stderr.replace(b",", b"")


def workbook(name, lines, margin=0):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Used")
    for line in lines:
        sheet.append([None] * margin + line)
    book.save(name)


def test_workbooks_give_watchlists_and_labels():
    workbook(
        "names.xlsx",
        [["Our list"], [], ["Name", "Aliases"], ["Acme, Inc.", "AC|Acme"], [1001]],
        margin=1,
    )
    workbook("plain.xlsx", [["Birch"], ["Cedar, Ltd"]])
    run("watch", "add", "--entities", "names.xlsx", "--entities", "plain.xlsx")
    assert [own["name"] for own in rows("watch", "list")] == [
        "1001",
        "Acme, Inc.",
        "Birch",
        "Cedar, Ltd",
    ]
    workbook(
        "labels.xlsx",
        [
            ["a", "b", "relation", "from"],
            ["Acme", "Birch", "owner", date(2020, 1, 2)],
            ["Acme", None, "owner"],
        ],
    )
    assert b"line 3" in run("label", "labels.xlsx", status=3).stderr
    assert rows("export", "labels") == [
        {"a": "Acme", "b": "Birch", "relation": "owner", "from": "2020-01-02"}
    ]


@pytest.mark.parametrize("shape", ["list", "rows", "cells", "cell"])
def test_parquet_that_unpacks_to_far_more_than_its_size_is_refused(shape):
    def repeated(text, count):
        return pyarrow.DictionaryArray.from_arrays(
            pyarrow.repeat(0, count), pyarrow.array([text])
        )

    def in_a_list():
        tags = pyarrow.ListArray.from_arrays([0, 5000], repeated("x" * 10**6, 5000))
        return {"text": ["Hi."], "tags": tags}

    columns = {
        "list": in_a_list,
        "rows": lambda: {"text": repeated("Hi.", 20_000_000)},
        "cells": lambda: {"text": repeated("x" * 8_000_000, 2000)},
        "cell": lambda: {"text": ["x" * 100_000_000]},
    }[shape]()
    pyarrow.parquet.write_table(
        pyarrow.table(columns),
        "a.parquet",
        compression="zstd",
        dictionary_pagesize_limit=1 << 30,
    )
    assert b"200 times its size" in run("ingest", "a.parquet", status=1).stderr


def test_parquet_has_paragraphs_partitions_and_strings_that_are_not_utf_8():
    broken = pyarrow.array([b"Caf\xe9"], pyarrow.binary()).view(pyarrow.string())
    columns = {"text": [["One.", "Two."]], "title": broken, "source": ["Bay Times"]}
    pyarrow.parquet.write_to_dataset(pyarrow.table(columns), "in", ["source"])
    run("ingest", "in")
    (read,) = rows("export", "documents")
    assert [read[key] for key in columns] == ["One.\n\nTwo.", "Café", "Bay Times"]


def test_every_sheet_of_data_is_read_and_a_rounded_id_refused():
    book = openpyxl.Workbook()
    book.active.append(["A cover page"])
    for title, ids in [("May", [1, 2]), ("June", [1, 1234567890123450000])]:
        sheet = book.create_sheet(title)
        sheet.append(["id", "text"])
        for own in ids:
            sheet.append([own, f"{title} {own}."])
    Path("in").mkdir()
    book.save("in/a.xlsx")
    said = run("ingest", "in", status=3).stderr
    assert b"passed over" in said and b"lost digits" in said
    texts = [own["text"] for own in rows("export", "documents")]
    assert texts == ["May 1.", "May 2.", "June 1."]
