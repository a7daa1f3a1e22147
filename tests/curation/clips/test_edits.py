import json

from childes_aligned import import_release


def test_an_edit_never_lands_on_a_changed_line(sample):
    edit = {
        "recording_id": "childes/Eng-NA/Synthetic/Ben/040600",
        "utterance_index": 1,
        "text": "other .",
        "verdict": "reject",
    }
    (sample / "e.json").write_text(json.dumps({"format": "childes-aligned edits 1", "edits": [edit]}))
    assert [
        row["reason"]
        for row in import_release(sample / "transcripts", sample / "out", edits=sample / "e.json").left_out.to_pylist()
        if row["fault"]
    ] == ["edit not applied"]
