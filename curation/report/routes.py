"""The requests that the page makes, and the answer to each."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from childes_aligned.curation.report.content import Content
from childes_aligned.curation.report.line_queue import QueueFilters
from childes_aligned.curation.report.line_table import LineKey
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import Span

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_FILES = {path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES}

Query = Mapping[str, str]


class Body(dict[str, Any]):
    """The fields of a request. One that is absent is the client's mistake, and no defect of ours."""

    def __missing__(self, name: str) -> Any:
        raise UsageError(f"The request has no {name}.")


class Answer(NamedTuple):
    body: bytes
    media_type: str

    @classmethod
    def json(cls, value: object) -> "Answer":
        return cls(json.dumps(value).encode(), "application/json")

    @classmethod
    def text(cls, value: object) -> "Answer":
        return cls(str(value).encode(errors="replace"), "text/plain; charset=utf-8")


def answer_to_get(content: Content, name: str, query: Query) -> Answer:
    snapshot = content.snapshot
    if path := _FILES.get(name or "page.html"):
        return Answer(path.read_bytes(), f"{_MEDIA_TYPES[path.suffix]}; charset=utf-8")
    match name:
        case "states":
            return Answer.json(content.states())
        case "overview":
            return Answer.json(snapshot.overview)
        case "edits":
            return Answer.json(snapshot.all_edits())
        case "audit":
            return Answer.json(snapshot.audit.describe())
        case "audit-figures":
            return Answer.json(snapshot.audit.figures())
        case "queue":
            first = _number(query, "first") if "first" in query else None
            return Answer.json(snapshot.queue.page(_filters(query), snapshot.marks(), _place(query), first))
        case "next-unreviewed":
            return Answer.json(snapshot.queue.next_unreviewed(_filters(query), snapshot.marks(), _place(query)))
        case "recording":
            return Answer.json(snapshot.recording(query.get("recording", "")))
        case "line":
            return Answer.json(snapshot.line(_line(query), _span(query) if "start_ms" in query else None))
        case "audio":
            return Answer(snapshot.sounds.samples(query.get("recording", ""), _span(query)), "application/octet-stream")
    raise UsageError("There is no such page.")


def answer_to_post(content: Content, name: str, body: Body) -> Answer:
    """After a save, the file's two states tell the page whether its own change is the only one."""
    snapshot = content.snapshot
    match name:
        case "edits" | "audit":
            work = snapshot.edits if name == "edits" else snapshot.audit
            with work.file.held():
                before = work.file.state
                work.save(body)
                return Answer.json({"before": before, "after": work.file.state})
        case "start-audit":
            snapshot.audit.start(body["seed"], body["size"])
            return Answer.json(snapshot.audit.describe())
        case "list-media":
            content.list_media_again()
            return Answer.json(None)
    raise UsageError("There is no such page.")


def _filters(query: Query) -> QueueFilters:
    return QueueFilters(**{name: query.get(name, "") for name in QueueFilters._fields})


def _place(query: Query) -> LineKey | None:
    return _line(query) if "line" in query else None


def _line(query: Query) -> LineKey:
    return query.get("recording", ""), _number(query, "line")


def _span(query: Query) -> Span:
    return Span(_number(query, "start_ms"), _number(query, "end_ms"))


def _number(query: Query, name: str) -> int:
    try:
        return int(query.get(name, ""))
    except ValueError:
        raise UsageError(f"{name} must be a whole number.") from None
