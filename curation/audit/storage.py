"""The file that holds a release's audits, oldest first."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from childes_aligned.curation.audit.records import CONFIDENCE_FLOORS, Audit, AuditVerdict, SampledLine, Stratum
from childes_aligned.curation.history.work_files import reading, whole_number, write_durably
from childes_aligned.metadata.children.ages import AGE_BANDS
from childes_aligned.metadata.records import MAX_RECORDING_MS, Span
from childes_aligned.metadata.release.reading import Release

AUDIT_FILE = "audit.json"  # in the release's folder
AUDIT_FORMAT = "childes-aligned audit 1"
MAX_AUDIT_BYTES = 64 << 20


def read_audits(path: Path) -> list[Audit]:
    if not path.exists():
        return []
    with reading(path, "audits", AUDIT_FORMAT, MAX_AUDIT_BYTES) as saved:
        return [_audit_of(stored) for stored in saved["audits"]]


def write_audits(path: Path, audits: Sequence[Audit]) -> None:
    stored = [
        {
            **audit._asdict(),
            "strata": [stratum._asdict() for stratum in audit.strata],
            "sample": [row_of_line(line) for line in audit.sample],
        }
        for audit in audits
    ]
    write_durably(path, json.dumps({"format": AUDIT_FORMAT, "audits": stored}, indent=1))


def inherit_audits(previous: Release | None, folder: Path) -> None:
    """A version that is made in a new folder starts with the audits of the one before it."""
    if previous and (audits := read_audits(previous.folder / AUDIT_FILE)) and not (folder / AUDIT_FILE).exists():
        write_audits(folder / AUDIT_FILE, audits)


def row_of_line(line: SampledLine) -> dict[str, Any]:
    return {
        "recording_id": line.recording_id,
        "utterance_index": line.utterance_index,
        **line.span._asdict(),
        "stratum": line.stratum,
        "verdict": line.verdict,
    }


def _audit_of(stored: Mapping[str, Any]) -> Audit:
    strata = tuple(_stratum_of(row) for row in stored["strata"])
    sample = tuple(_line_of(row) for row in stored["sample"])
    for stratum, drawn in Counter(line.stratum for line in sample).items():
        if not 0 <= stratum < len(strata) or drawn > strata[stratum].lines:
            raise ValueError(f"{drawn} lines cannot have been drawn from stratum {stratum}")
    return Audit(str(stored["key"]), whole_number(stored["seed"]), str(stored["version"]), strata, sample)


def _stratum_of(row: Mapping[str, Any]) -> Stratum:
    stratum = Stratum(row["age_band"], row["confidence_floor"], whole_number(row["lines"]))
    is_known = stratum.age_band in AGE_BANDS and stratum.confidence_floor in (*CONFIDENCE_FLOORS, None)
    if not is_known or not 0 < stratum.lines < 2**53:
        raise ValueError(f"there is no such stratum as {tuple(stratum)}")
    return stratum


def _line_of(row: Mapping[str, Any]) -> SampledLine:
    span = Span(whole_number(row["start_ms"]), whole_number(row["end_ms"]))
    index = whole_number(row["utterance_index"])
    if not (0 <= span.start_ms <= span.end_ms <= MAX_RECORDING_MS and 0 <= index < 2**31):
        raise ValueError(f"there is no line {index} from {span.start_ms} to {span.end_ms} ms")
    verdict = None if row["verdict"] is None else AuditVerdict(row["verdict"])
    return SampledLine(str(row["recording_id"]), index, span, whole_number(row["stratum"]), verdict)
