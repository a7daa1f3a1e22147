"""A curation run's settings, and the unit of work that turns one recording into its result."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.beacon.voting import beacon
from childes_aligned.curation.align.joint.acoustics import measure
from childes_aligned.curation.align.joint.decoder import decode
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.asr_filter import filter_clips
from childes_aligned.curation.clips.edits import Edits, apply_edits
from childes_aligned.curation.clips.maker import ClipMaker
from childes_aligned.curation.clips.settings import PAPER_CLIPS, ClipSettings
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import comparable_stream, context_of
from childes_aligned.curation.recognisers.store import StreamStore, stored_letters
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.saved_results import load_result, save_result
from childes_aligned.curation.release.tasks import Task
from childes_aligned.metadata.errors import InputError, UsageError
from childes_aligned.metadata.records import LeftOut, Span, Transcript, Word
from childes_aligned.metadata.storage.digests import digest, file_digest
from childes_aligned.metadata.version import __version__

DEFAULT_MODELS = {"joint": ("parakeet", "wav2vec2"), "beacon": ("parakeet", "canary", "whisper", "wav2vec2")}
_FILTER_PREFERENCE = ("qwen3_asr", "parakeet_tdt", "canary", "whisper", "whisperx", "nemo", None, "wav2vec2")
_SHORTEST_RECORDING_MS = 500


@dataclass(frozen=True)
class Curator:
    method: str
    models: tuple[Model, ...]
    second_opinion: Model | None
    configs: tuple[str, ...]
    settings: Settings
    store: StreamStore
    results: Path

    def __post_init__(self) -> None:
        _ = self.maker  # refuses unknown configs

    @property
    def maker(self) -> ClipMaker:
        return ClipMaker(self.configs, self.settings.clips or default_clips(self.method))

    @property
    def judge(self) -> Model | None:
        """The recogniser of the asr filter."""
        if "asr" not in self.configs:
            return None
        if self.settings.asr.model:
            return Model.named(self.settings.asr.model)
        usable = [m for family in _FILTER_PREFERENCE for m in self.models if m.source and m.family == family]
        return usable[0] if usable else Model.named("parakeet")

    @property
    def parameters(self) -> dict[str, Any]:
        own = asdict(self.settings.beacon if self.method == "beacon" else self.settings.joint)
        asr = {"asr": {**asdict(self.settings.asr), "model": self.judge.name}} if self.judge else {}
        second = {"second_opinion": self.second_opinion.name} if self.second_opinion else {}
        return {self.method: own, "clips": asdict(self.maker.settings), **asr, **second}

    def work(self, job: tuple[Task, Edits]) -> Path:
        """The file of a recording's result, which is made only if something that went into it has changed."""
        task, edits = job
        listener = Listener(task.recording_id, task.media, self.store)
        paths = [listener.stream_path(model) for model in self.models]
        path = self.results / digest(task.recording_id)
        streams = [(model.name, file_digest(path)) for model, path in zip(self.models, paths, strict=True)]

        def key() -> str:  # asked again after the work, which may have fetched a model
            revisions = [model.revision for model in (self.judge, self.second_opinion) if model]
            return digest(__version__, task.key, streams, self.configs, self.parameters, revisions, edits)

        if load_result(path, key()) is None:
            save_result(path, self._result(task.transcript, listener, paths, edits), key())
        return path

    def _result(self, transcript: Transcript, listener: Listener, paths: Sequence[Path], edits: Edits) -> Result:
        context = context_of(transcript)
        with Recording(listener.path) as recording:
            if recording.duration_ms < _SHORTEST_RECORDING_MS:
                raise InputError(f"{listener.path} lasts only {recording.duration_ms} ms.")
            streams = {
                m.name: comparable_stream(listener.stream(m, recording.duration_ms), context) for m in self.models
            }
            if self.method == "beacon":
                decision = Decision(beacon(transcript, streams, self.settings.beacon))
            else:
                letters = next((found for path in paths if (found := stored_letters(path)) is not None), None)
                again = partial(_listen_again, listener, self.second_opinion, context) if self.second_opinion else None
                decision = decode(
                    transcript, measure(recording), list(streams.values()), letters, self.settings.joint, again
                )
            decision = apply_edits(
                transcript, _with_remarks(transcript, decision, streams, recording), edits, recording.duration_ms
            )
            judge = partial(filter_clips, self.judge, self.settings.asr) if self.judge else None
            return self.maker.result(transcript, decision, recording, judge)


def default_clips(method: str) -> ClipSettings:
    if method not in DEFAULT_MODELS:
        raise UsageError(f"No method {method!r}. There are: {', '.join(DEFAULT_MODELS)}.")
    return PAPER_CLIPS if method == "beacon" else ClipSettings()


def _listen_again(listener: Listener, model: Model, context: str, spans: Sequence[Span]) -> list[Word]:
    return comparable_stream(listener.second_opinion(model, spans), context)


def _with_remarks(
    transcript: Transcript, decision: Decision, streams: Mapping[str, Sequence[Word]], recording: Recording
) -> Decision:
    name, empty = transcript.place.recording_id, [model for model, words in streams.items() if not words]
    remarks = [LeftOut(name, "empty stream", f"{', '.join(empty)} heard no word", len(empty) == len(streams))] * bool(
        empty
    )
    if recording.cut_short:
        remarks.append(LeftOut(name, "media truncated", f"{recording.path} is shorter than its header says", True))
    return decision._replace(remarks=[*decision.remarks, *remarks])
