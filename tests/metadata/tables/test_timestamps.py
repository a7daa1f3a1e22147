import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned import TableOptions
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.timestamps import read_timestamps
from tests.making import put

WANTED = [("Brown/Adam/020304", (1500, 3250), "no, Mommy"), ("Brown/Adam/020304", (61000, 62125), "mhm")]
CLEAN = (
    'recording_id,start_ms,end_ms,text\nBrown/Adam/020304,1500,3250,"no, Mommy"\nBrown/Adam/020304,61000,62125,mhm\n'
)


def read(folder, text, name="t.csv", **options):
    rows, bad = read_timestamps(Source.of(put(folder / name, text)), TableOptions(**options))
    return [(row.place.recording_id, row.span, row.text) for row in rows], bad


def table(header, first, second, separator=";"):
    rows = [header.split(), ["Brown/Adam/020304", *first, "no, Mommy"], ["Brown\\Adam\\020304.mp3", *second, "mhm"]]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeffMy timestamps\n\n" + CLEAN.replace("\n", "\r\n,,,\r\n"),
        table("Recording_ID Start End Transcript", ["1.5", "3.25"], ["61", "62.125"], "\t"),
        table("recording start(s) end(s) text", ["1,5", "3,25"], ["61", "62,125"]),
        table("recording start_ms end_ms text", ["1,500", "3,250"], ["61,000", "62,125"]),
        table("recording start_ms end_ms text", ["1.500", "3.250"], ["61.000", "62.125"]),
        table("recording start end text", ["1.500", "3.250"], ["61.000", "62.125"]),
        table("recording onset duration text", ["1500", "1750"], ["61 000", "1125.0"], "|"),
        table("file begin stop text", ["00:01.5", "0:00:03,250"], ["1:01", "01:02.125"]),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved) == (WANTED, [])


def test_json_lines_and_named_columns(tmp_path):
    text = "\n".join(
        json.dumps({"rec": name, "t0": a / 1000, "t1": b / 1000, "text": said}) for name, (a, b), said in WANTED
    )
    with pytest.raises(InputError, match="no column for recording_id, start_ms, end_ms"):
        read(tmp_path, text, "t.jsonl")
    assert (
        read(tmp_path, text, "t.jsonl", columns={"recording_id": "rec", "start_ms": "t0", "end_ms": "t1"})[0] == WANTED
    )


def test_the_unit_is_not_guessed_where_the_data_do_not_settle_it(tmp_path):
    text = "recording_id,start,end,text\na/b,10,14,x\n"
    with pytest.raises(InputError, match="seconds or milliseconds"):
        read(tmp_path, text)
    assert read(tmp_path, text, time_unit="s")[0] == [("a/b", (10_000, 14_000), "x")]


def test_an_unquoted_tsv_keeps_its_quotation_marks(tmp_path):
    text = 'recording_id\tstart_ms\tend_ms\ttext\na/b\t0\t900\t"no\na/b\t1000\t1900\t+" yes"\n'
    assert [row[2] for row in read(tmp_path, text, "t.tsv")[0]] == ['"no', '+" yes"']


@pytest.mark.parametrize(
    "row", ["a/b,9,5,x", "a/b,soon,5,x", "../b,0,5,x", "/etc/b,0,5,x", ",0,5,x", "Total,10,50,", "a/b,0,1e30,x"]
)
def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path, row):
    rows, (bad,) = read(tmp_path, f"{CLEAN}{row}\n")
    assert rows == WANTED
    assert bad.fault
    assert "t.csv, line 4" in bad.detail


ROWS = [{"recording_id": name, "start_ms": start, "end_ms": end, "text": text} for name, (start, end), text in WANTED]


def as_parquet(rows):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows), sink)
    return sink.getvalue().to_pybytes()


SAVED = {
    "csv": CLEAN.encode(),
    "jsonl": "".join(f"{json.dumps(row)}\n" for row in ROWS).encode(),
    "parquet": as_parquet(ROWS),
}


@pytest.mark.parametrize("suffix", SAVED)
def test_each_format_gives_the_same_rows(tmp_path, suffix):
    assert read(tmp_path, SAVED[suffix], f"t.{suffix}") == (WANTED, [])


def test_parquet_in_seconds_with_a_nested_column_and_a_null(tmp_path):
    rows = [
        {"file": name, "start": a / 1000, "end": b / 1000, "text": text, "words": [1]} for name, (a, b), text in WANTED
    ]
    found, (bad,) = read(tmp_path, as_parquet([*rows, {**rows[0], "end": None}]), "t.parquet")
    assert found == WANTED
    assert "t.parquet, line 3" in bad.detail


@pytest.mark.parametrize("suffix", SAVED)
@given(place=st.floats(0, 1), junk=st.text(',;"\t\r\n\0{}:.-e9 ', max_size=8), overwrite=st.booleans())
def test_a_mangled_table_is_read_or_clearly_refused(tmp_path_factory, suffix, place, junk, overwrite):
    at = int(place * len(SAVED[suffix]))
    mangled = SAVED[suffix][:at] + junk.encode() + SAVED[suffix][at + (len(junk) if overwrite else 0) :]
    try:
        rows, _ = read(tmp_path_factory.getbasetemp(), mangled, f"t.{suffix}")
    except InputError as error:
        assert junk
        assert f"t.{suffix}" in str(error)
    else:
        assert all(0 <= start < end for _, (start, end), _ in rows)
