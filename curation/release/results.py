"""What the work on one recording gives, as pieces of a release's tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.clips.rows import clip_name
from childes_aligned.builder.media.marks import AudioMarks
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.edits import FollowedEdits
from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.history.lineage import Present
from childes_aligned.curation.history.past import path_key
from childes_aligned.curation.history.signatures import Signature
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.children.evidence import Sighting
from childes_aligned.metadata.children.places import comparable_name
from childes_aligned.metadata.records import PARTICIPANT, TARGET_CHILD, LeftOut, Place, Speaker, Timing, Transcript
from childes_aligned.metadata.release.schema import KEYWORD_COLUMNS, SCHEMAS, TIMED_TEXTS


@dataclass(frozen=True)
class Result:
    sighting: Sighting
    text_signature: Signature
    packed_utterances: bytes  # compressed, since all of CHILDES has ten million
    clips: pa.Table  # with no child_id or split yet
    left_out: pa.Table
    audio: AudioMarks | None = None
    edits: Edits | None = None  # at their lines' present places; None if this kind of release applies none

    @property
    def place(self) -> Place:
        return self.sighting.place

    @property
    def recording_id(self) -> str:
        return self.place.recording_id

    @property
    def utterances(self) -> pa.Table:
        return unpack(self.packed_utterances)

    @property
    def present(self) -> Present:
        signature = self.text_signature
        if self.audio:
            signature = signature.with_audio(self.audio.duration_ms, self.audio.fingerprint, self.audio.landmarks)
        return Present(self.recording_id, path_key(self.place), signature)

    def with_edits(self, followed: FollowedEdits) -> "Result":
        left_out = (
            pa.concat_tables([self.left_out, left_out_table(followed.remarks)]) if followed.remarks else self.left_out
        )
        return replace(self, edits=followed.edits, left_out=left_out)


def result_of(
    transcript: Transcript,
    timings: Sequence[Timing],
    clips: Sequence[Clip],
    left_out: Sequence[LeftOut],
    recording: Recording | None,
) -> Result:
    sighting = sighting_of(transcript, recording.path if recording else None)
    speakers = [transcript.speakers.get(clip.speaker, Speaker(TARGET_CHILD)) for clip in clips]
    clips = [clip if clip.language else clip._replace(language=transcript.main_language) for clip in clips]
    return Result(
        sighting=sighting,
        text_signature=signature_of(transcript),
        packed_utterances=pack(_utterances_table(transcript, timings)),
        clips=clips_table(sighting, clips, speakers),
        left_out=left_out_table(left_out),
        audio=AudioMarks.of(recording, [clip.span for clip in clips]) if recording else None,
    )


def sighting_of(transcript: Transcript, media: Path | None) -> Sighting:
    """A media name is kept only if it is that of the file that was used, or if no file was."""
    place = transcript.place
    if media and place.media and comparable_name(media.stem) != comparable_name(place.media):
        place = place._replace(media=None)
    return Sighting(place, transcript.children, transcript.recorded)


def signature_of(transcript: Transcript) -> Signature:
    lines = [(line.text, line.bullet) for line in transcript.utterances]
    return Signature.of(lines, [child.age for child in transcript.children.values()])


def pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(
        sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    ) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def unpack(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


def clips_table(sighting: Sighting, clips: Sequence[Clip], speakers: Sequence[Speaker]) -> pa.Table:
    """The columns that describe the child are, for anyone else's clip, those of the recording's child."""
    place = sighting.place
    main_child = sighting.main_child
    children = [speaker if speaker.is_target_child else main_child for speaker in speakers]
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
        "child_id": [""] * count,
        "split": [""] * count,
        "corpus": [place.corpus] * count,
        "speaker": [clip.speaker for clip in clips],
        "child_age": [child.age for child in children],
        "age_months": [age_in_months(child.age) for child in children],
        "child_sex": [child.sex for child in children],
        "child_group": [child.group for child in children],
        "utterance_indices": [clip.utterance_indices for clip in clips],
        "confidence": [clip.confidence for clip in clips],
        "overlap": [clip.overlap for clip in clips],
        "role": [_role(speaker) for speaker in speakers],
        "language": [clip.language for clip in clips],
    }
    return pa.Table.from_pydict(columns, SCHEMAS["clips"])


def _role(speaker: Speaker) -> str:
    return TARGET_CHILD if speaker.is_target_child else speaker.role or PARTICIPANT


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
    speakers, texts, speeches, bullets = zip(*transcript.utterances, strict=True)
    spans, statuses, _, confidences, votes, words, phones = zip(*timings, strict=True)
    roles = {code: _role(speaker) for code, speaker in transcript.speakers.items()}
    main_language = transcript.main_language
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
        "words": [row or None for row in words] if any(words) else pa.nulls(count, TIMED_TEXTS),
        "phones": [row or None for row in phones] if any(phones) else pa.nulls(count, TIMED_TEXTS),
        "role": list(map(roles.get, speakers)),
        "language": [speech.language or main_language for speech in speeches],
    }
    return pa.Table.from_pydict(columns, schema)
