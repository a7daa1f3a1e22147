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
from childes_aligned.metadata.transcripts.selection import Selection
from tests.making import put

WANTED = [("Brown/Adam/020304", (1500, 3250), "no, Mommy"), ("Brown/Adam/020304", (61000, 62125), "mhm")]
CLEAN = (
    'recording_id,start_ms,end_ms,text\nBrown/Adam/020304,1500,3250,"no, Mommy"\nBrown/Adam/020304,61000,62125,mhm\n'
)


def read_rows(source, options):
    recordings, left_out = read_timestamps(source, options, Selection())
    return [row for recording in recordings for row in recording.rows], left_out


def read(folder, text, name="t.csv", **options):
    rows, bad = read_rows(Source.of(put(folder / name, text)), TableOptions(**options))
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
        CLEAN.encode("utf-16"),
        table("file onset offset transcription", ["1500", "3250"], ["61000", "62125"], "\t"),
        table("file offset duration text", ["1.5", "1.75"], ["61", "1.125"]),
        table("file start_ms duration text", ["1500", "1.75"], ["61000", "1.125"]),
        table("file start duration_ms text", ["1.5", "1750"], ["61", "1125"]),
        table("file Begin_Time_-_ss.msec End_Time_-_ss.msec text", ["1.5", "3.25"], ["61", "62.125"]),
        table("file Begin_Time_-_msec End_Time_-_msec text", ["1500", "3250"], ["61000", "62125"]),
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


@pytest.mark.parametrize(
    ("header", "times", "unit"),
    [
        ("start_ms,end_ms", "1.5,3.25", "s"),
        ("start_ms,duration_ms", "1.5,1.75", "s"),
        ("start_s,end_s", "1500,3250", "ms"),
        ("start_ms,end", "1.5,3.25", None),
    ],
)
def test_times_that_contradict_their_headings_are_refused(tmp_path, header, times, unit):
    text = f"recording_id,{header},text\na/b,{times},x\n"
    with pytest.raises(InputError, match=r"t\.csv: the columns.*--time-unit"):
        read(tmp_path, text)
    if unit:
        assert read(tmp_path, text, time_unit=unit)[0] == [("a/b", (1500, 3250), "x")]


def test_a_named_column_keeps_the_unit_of_its_heading(tmp_path):
    text = "file,Begin Time - ss.msec,End Time - ss.msec,text\na/b,0.48,2.4,x\n"
    columns = {"start_ms": "Begin Time - ss.msec", "end_ms": "End Time - ss.msec"}
    assert read(tmp_path, text, columns=columns)[0] == [("a/b", (480, 2400), "x")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_excels_saves_keep_their_accents(tmp_path, encoding):
    text = "recording_id\tstart_ms\tend_ms\ttext\r\nLab/Zoë\t0\t900\tit’s a café\r\n"
    assert read(tmp_path, text.encode(encoding), "t.txt")[0] == [("Lab/Zoë", (0, 900), "it’s a café")]


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("asr/train.csv", "asr"),
        ("timestamps_asr.csv", "asr"),
        ("asr-project/t.csv", "general"),
        ("my asr test.csv", "general"),
    ],
)
def test_only_a_name_that_means_a_config_sets_it(tmp_path, name, config):
    rows, _ = read_rows(Source.of(put(tmp_path / "asr" / name, CLEAN), name), TableOptions())
    assert {row.config for row in rows} == {config}


@pytest.mark.parametrize(
    ("columns", "speakers", "kept"),
    [
        ("speaker,role", ["CHI,Target_Child", "MOT,Mother"], ["CHI"]),
        ("speaker,role", ["Anna,child", "Sue,parent"], ["ANNA"]),
        ("speaker", ["child", "mother", "Sue"], ["CHI"]),
        ("speaker", ["Anna", "INV"], ["ANNA"]),
        ("speaker", ["MOT"], []),
        ("speaker,age", ["CHI,2;00", "FRI,2;00", "ROS,4;01"], ["CHI", "ROS"]),
        ("speaker,age", ["A,2;00", "B,34;00"], ["A"]),
        ("speaker,child_id", ["CHI,amy", "CHI,ann"], ["CHI", "CHI2"]),
        ("speaker", ["Speaker 1", "Speaker 2"], None),
    ],
)
def test_only_the_childrens_rows_are_clips(tmp_path, columns, speakers, kept):
    text = f"file,start_ms,end_ms,text,{columns}\n" + "".join(f"a/b,0,900,x,{cells}\n" for cells in speakers)
    rows, left_out = read_rows(Source.of(put(tmp_path / "t.csv", text)), TableOptions())
    assert [row.speaker.code for row in rows] == (kept or [])
    assert any(row.fault and "which of" in row.detail for row in left_out) is (kept is None)
    assert len(rows) + len(left_out) == (1 if kept is None else len(speakers))


def test_a_table_of_one_column_is_told_which_columns_it_lacks(tmp_path):
    (tmp_path / "t.csv").write_text("recording_id\nBrown/Adam/020304\n")
    with pytest.raises(InputError, match=r"no column for start_ms, end_ms.*among \['recording_id'\]"):
        read_rows(Source.of(tmp_path / "t.csv"), TableOptions())
