"""Writing an ELAN file: the user's own with new times, or a new one with a tier for each speaker."""

import mimetypes
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from childes_aligned.curation.write_back.added_tiers import added_tiers
from childes_aligned.curation.write_back.elan_tree import ElanTree
from childes_aligned.curation.write_back.layout import Item, count_changed, lay_out
from childes_aligned.curation.write_back.protocol import Copy, Mark, TimedTranscript
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Span, Timing, Word
from childes_aligned.metadata.transcripts.elan import read_document
from childes_aligned.metadata.transcripts.tiers import PHONES, UNRESOLVED, WORDS, speech_entries


class _Annotation(NamedTuple):
    """One that has time slots, with the lines that go by them. That is one line, unless a dependent tier divides it."""

    id: str
    tier: str
    speech_tier: str  # where the text of its lines is: the same tier, or a dependent one
    lines: list[int]


def write_elan(timed: TimedTranscript) -> Copy:
    return _retimed(timed) if timed.format == "eaf" else _new(timed)


def _new(timed: TimedTranscript) -> Copy:
    name = timed.media.name if timed.media else f"{timed.media_stem}.wav"
    url = timed.media.absolute().as_uri() if timed.media else f"file:///{quote(name)}"
    tree = ElanTree.new(url, f"./{name}", mimetypes.guess_type(name)[0] or "unknown")
    lines = timed.transcript.utterances
    items = [Item(line.speaker, timing.span, line.bullet) for line, timing in zip(lines, timed.timings, strict=True)]
    spans = lay_out(items, timed.duration_ms)
    marks = [Mark(n, line.speaker, line.text or "0", spans[n], items[n].span is None) for n, line in enumerate(lines)]
    for speaker in dict.fromkeys(line.speaker for line in lines):
        own = sorted((mark for mark in marks if mark.tier == speaker), key=lambda mark: mark.span)
        attributes = {"PARTICIPANT": speaker, "LANG_REF": timed.transcript.main_language}
        tree.add_tier(speaker, [Word(mark.label, *mark.span) for mark in own], attributes)
        _add_tiers(tree, speaker, speaker, [(mark.span, timed.timings[mark.line]) for mark in own])
    return Copy(tree.to_bytes(), marks, shortened=count_changed(items, spans))


def _retimed(timed: TimedTranscript) -> Copy:
    document = read_document(timed.source)
    tree = ElanTree(document.root)
    entries = speech_entries(timed.source, document.tiers, timed.selection)
    tier_names = tree.tier_names()
    by_id: dict[str, _Annotation] = {}
    for line, entry in enumerate(entries):
        anchor = document.anchors[entry.key]
        by_id.setdefault(anchor, _Annotation(anchor, tier_names[anchor], entry.tier, [])).lines.append(line)
    annotations = list(by_id.values())
    for name in {annotation.tier for annotation in annotations}:
        if (tier := tree.tier(name)) is not None and "PARENT_REF" in tier.attrib:
            raise InputError(
                f"{timed.source}: the lines of {name} cannot move, as they must stay inside another tier's."
            )

    # The file's own clock starts at `origin_ms` of the media.
    written = {own.key: own for tier in document.tiers for own in tier.annotations}
    timings = [_joined([timed.timings[line] for line in own.lines], document.origin_ms) for own in annotations]
    items = [
        Item(own.tier, timing.span, _earlier(written[own.id].span, document.origin_ms))
        for own, timing in zip(annotations, timings, strict=True)
    ]
    spans = lay_out(items, timed.duration_ms and max(0, timed.duration_ms - document.origin_ms))
    by_tiers: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, annotation in enumerate(annotations):
        by_tiers[annotation.tier, annotation.speech_tier].append(number)
    for (name, speech_tier), numbers in by_tiers.items():
        for ending in (PHONES, WORDS, UNRESOLVED):
            tree.remove_own_tier(speech_tier + ending)
        tree.move(name, {annotations[number].id: spans[number] for number in numbers})
        _add_tiers(tree, name, speech_tier, [(spans[number], timings[number]) for number in numbers])

    marks = []
    for annotation, span, timing in zip(annotations, spans, timings, strict=True):
        if len(annotation.lines) == 1:
            (line,) = annotation.lines
            in_media = Span(span.start_ms + document.origin_ms, span.end_ms + document.origin_ms)
            marks.append(Mark(line, annotation.speech_tier, written[entries[line].key].text, in_media, not timing.span))
    return Copy(tree.to_bytes(), marks, shortened=count_changed(items, spans))


def _add_tiers(tree: ElanTree, parent: str, speech_tier: str, lines: Sequence[tuple[Span, Timing]]) -> None:
    """A tier of the user's own that has one of these names stays, in place of ours."""
    for ending, pieces in added_tiers(lines).items():
        if tree.tier(speech_tier + ending) is None:
            tree.add_tier(speech_tier + ending, pieces, {} if ending == UNRESOLVED else {"PARENT_REF": parent})


def _joined(timings: Sequence[Timing], origin_ms: int) -> Timing:
    """The times of one annotation's lines together, on the file's own clock."""
    spans = [timing.span for timing in timings if timing.span]
    span = Span(min(own.start_ms for own in spans), max(own.end_ms for own in spans)) if spans else None

    def earlier(word: Word) -> Word:
        return Word(word.text, word.start_ms - origin_ms, word.end_ms - origin_ms)

    return Timing(
        _earlier(span, origin_ms),
        timings[0].status,
        words=tuple(earlier(word) for timing in timings for word in timing.words),
        phones=tuple(earlier(phone) for timing in timings for phone in timing.phones),
    )


def _earlier(span: Span | None, by_ms: int) -> Span | None:
    return span and Span(max(0, span.start_ms - by_ms), max(1, span.end_ms - by_ms))
