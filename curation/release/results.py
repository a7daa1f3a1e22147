"""What the work on one recording gives, as pieces of a release's tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.clips.rows import clip_name
from childes_aligned.builder.media import fingerprint
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.records import LeftOut, Place, Speaker, Timing, Transcript
from childes_aligned.metadata.release.schema import KEYWORD_COLUMNS, SCHEMAS
from childes_aligned.metadata.storage.digests import digest

_DISTINCT_BULLETS = 20  # fewer could be the same by chance, so the fingerprint alone decides


@dataclass(frozen=True)
class Result:
    place: Place
    packed_utterances: bytes  # compressed, since all of CHILDES has ten million
    clips: pa.Table  # with no child_id or split yet, unless the input named the child
    left_out: pa.Table
    children: tuple[str, ...] = ()  # the speaker codes of the target children
    copy_key: str | None = None  # the same for two copies of one transcript
    duration_ms: int | None = None
    fingerprint: bytes | None = None
    timed_on_media: bool = True  # if not, the fingerprint only finds copies, and is not released

    @property
    def utterances(self) -> pa.Table:
        return unpack(self.packed_utterances)


def result_of(
    transcript: Transcript,
    timings: Sequence[Timing],
    clips: Sequence[Clip],
    left_out: Sequence[LeftOut],
    recording: Recording | None,
) -> Result:
    first_clip_ms = min((clip.span.start_ms for clip in clips), default=None)
    text = "\n".join(line.text for line in transcript.utterances)
    bullets = [line.bullet for line in transcript.utterances[:200]]
    # Children who read one script have the same words, so copies must also agree in their times and ages.
    distinct = sum(map(bool, bullets)) >= (_DISTINCT_BULLETS if recording else 2)
    speakers = [transcript.speakers.get(clip.speaker, Speaker()) for clip in clips]
    return Result(
        place=transcript.place,
        packed_utterances=pack(_utterances_table(transcript, timings)),
        clips=clips_table(transcript.place, clips, speakers),
        left_out=left_out_table(left_out),
        children=tuple(transcript.children),
        copy_key=digest(text, bullets, [child.age for child in transcript.children.values()]) if distinct else None,
        duration_ms=recording.duration_ms if recording else None,
        fingerprint=fingerprint.take(recording, first_clip_ms) if recording else None,
    )


def pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(
        sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    ) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def unpack(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


def clips_table(place: Place, clips: Sequence[Clip], speakers: Sequence[Speaker]) -> pa.Table:
    count = len(clips)
    ids = []
    seen = set()
    for clip in clips:
        name = clip_name(place.recording_id, clip.span)
        while (clip.config, name) in seen:  # two children who speak together
            name += "+"
        seen.add((clip.config, name))
        ids.append(name)
    columns = {
        "config": [clip.config for clip in clips],
        "clip_id": ids,
        "recording_id": [place.recording_id] * count,
        "start_ms": [clip.span.start_ms for clip in clips],
        "end_ms": [clip.span.end_ms for clip in clips],
        "text": [clip.text for clip in clips],
        "child_id": [speaker.child_id or "" for speaker in speakers],
        "split": [""] * count,
        "corpus": [place.corpus] * count,
        "speaker": [clip.speaker for clip in clips],
        "child_age": [speaker.age for speaker in speakers],
        "age_months": [age_in_months(speaker.age) for speaker in speakers],
        "child_sex": [speaker.sex for speaker in speakers],
        "child_group": [speaker.group for speaker in speakers],
        "utterance_indices": [clip.utterance_indices for clip in clips],
        "confidence": [clip.confidence for clip in clips],
        "overlap": [clip.overlap for clip in clips],
    }
    return pa.Table.from_pydict(columns, SCHEMAS["clips"])


def with_columns(result: Result, **columns: Sequence[object]) -> Result:
    """The result with further columns on its clips, as `keywords` and `locate` have."""
    clips = result.clips
    for name, values in columns.items():
        clips = clips.append_column(name, pa.array(values, KEYWORD_COLUMNS[name]))
    return replace(result, clips=clips)


def left_out_table(rows: Sequence[LeftOut]) -> pa.Table:
    if not rows:
        return SCHEMAS["left_out"].empty_table()
    return pa.Table.from_pydict(dict(zip(LeftOut._fields, zip(*rows, strict=True), strict=True)), SCHEMAS["left_out"])


def _utterances_table(transcript: Transcript, timings: Sequence[Timing]) -> pa.Table:
    schema = SCHEMAS["utterances"]
    if not timings:
        return schema.empty_table()
    speakers, texts, _, bullets = zip(*transcript.utterances, strict=True)
    spans, statuses, _, confidences, votes, words = zip(*timings, strict=True)
    count = len(timings)
    columns = {
        "recording_id": pa.repeat(transcript.place.recording_id, count),
        "utterance_index": pa.array(range(count), pa.int32()),
        "speaker": speakers,
        "text": texts,
        "status": statuses,
        "start_ms": [span and span[0] for span in spans],
        "end_ms": [span and span[1] for span in spans],
        "bullet_start_ms": [span and span[0] for span in bullets],
        "bullet_end_ms": [span and span[1] for span in bullets],
        "confidence": confidences,
        "votes": [[(model, *span) for model, span in row] if row else None for row in votes],
        "words": [row or None for row in words],
    }
    return pa.Table.from_pydict(columns, schema)
