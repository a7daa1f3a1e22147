"""The work of `curate` on one recording: hear it, align its transcript, and make its clips."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.protocol import AlignerInput, Decision
from childes_aligned.curation.align.registry import ALIGNERS
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.asr_filter import choose_judge, filter_clips
from childes_aligned.curation.clips.edits import Correction, apply_corrections, follow_edits
from childes_aligned.curation.clips.maker import AsrFilter, ClipMaker
from childes_aligned.curation.clips.placement_filter import PlacementFilter
from childes_aligned.curation.clips.settings import AsrFilterName
from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import ENGLISH_ONLY, Model
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import StreamStore, provenance, stored_activity, stored_tokens
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.curation.release.ensemble import Ensemble
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.curation.release.stream_check import require_in_step
from childes_aligned.curation.release.tasks import Task
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.languages import ENGLISH, Language, language_named
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span, Transcript, Word
from childes_aligned.metadata.release.info import ModelRecord, ReleaseInfo
from childes_aligned.metadata.storage.digests import file_digest

_SHORTEST_RECORDING_MS = 500


@dataclass(frozen=True)
class Curator:
    method: str
    settings: Settings
    maker: ClipMaker
    store: StreamStore
    ensemble: Ensemble
    second_opinion: Model | None
    phones: bool = False

    @property
    def asr_filter(self) -> AsrFilterName | None:
        if "asr" not in self.maker.configs:
            return None
        return self.settings.asr.filter_name(ALIGNERS[self.method].default_asr_filter)

    @property
    def judge(self) -> Model | None:
        """The recogniser of the paper's asr filter."""
        if self.asr_filter != AsrFilterName.PAPER:
            return None
        is_english = self.maker.selection.languages == (ENGLISH.code,)
        models = [model for model in self.ensemble.models if is_english or model.languages != ENGLISH_ONLY]
        return choose_judge(self.settings.asr, models)

    @property
    def further_models(self) -> list[Model]:
        """The models that run although they have no stored stream of the whole recording."""
        return [model for model in (self.judge, self.second_opinion) if model]

    @property
    def parameters(self) -> dict[str, Any]:
        """Every setting that decides the result, as `release.json` records it."""
        groups = replace(self.settings, clips=self.maker.settings).groups(self.method)
        parameters: dict[str, Any] = {name: asdict(group) for name, group in groups.items()}
        if self.asr_filter:
            parameters["asr"]["filter"] = str(self.asr_filter)
            parameters["asr"]["model"] = self.judge.name if self.judge else None
        else:
            del parameters["asr"]
        if self.second_opinion:
            parameters["second_opinion"] = self.second_opinion.name
        if self.phones:
            parameters["phones"] = True
        return parameters

    def info(self, tasks: Sequence[Task]) -> ReleaseInfo:
        models = {model.name: model.record for model in self.further_models}
        heard = self.ensemble.recordings_by_model(tasks)
        for model, names in heard.items():
            stream = next((path for name in names for path in self.store.paths(model, name)), None)
            made = provenance(stream) if stream else None
            models[model.name] = (
                ModelRecord(made.source, made.revision) if made else ModelRecord("stored streams", None)
            )
        ensemble = [model.name for model in heard]
        return ReleaseInfo(
            self.method, self.parameters, models, ensemble, asr_checked=True if self.asr_filter else None
        )

    def work(self, task: Task, saved: SavedResults, edits: Edits) -> Result:
        transcript = task.read_transcript()
        followed = follow_edits(transcript, edits, task.media)
        listener = Listener(task.recording_id, task.media, self.store, segmented=ALIGNERS[self.method].uses_segmenter)
        streams = {model.name: file_digest(listener.stream_path(model)) for model in self.ensemble.for_task(task)}

        def options() -> object:
            revisions = [model.revision for model in self.further_models]
            return self.method, self.maker, self.parameters, streams, revisions, followed.corrections

        make = partial(self._result, task, transcript, listener, followed.corrections)
        return saved.reuse_or_make(transcript, task.media, options, make).with_edits(followed)

    def _result(
        self, task: Task, transcript: Transcript, listener: Listener, corrections: Sequence[Correction]
    ) -> Result:
        models = self.ensemble.for_task(task)
        language = language_named(task.languages[0])
        with Recording(listener.path) as recording:
            if recording.duration_ms < _SHORTEST_RECORDING_MS:
                raise InputError(f"{listener.path} lasts only {recording.duration_ms} ms.")
            inputs = self._aligner_input(transcript, listener, recording, models, language)
            brought = [model.name for model in models if not provenance(listener.stream_path(model))]
            require_in_step({name: inputs.streams[name] for name in brought}, recording)
            decision = ALIGNERS[self.method].load()(inputs, self.settings)
            decision = decision._replace(remarks=[*decision.remarks, *_remarks(inputs)])
            decision = apply_corrections(decision, corrections)
            asr_filter = self._asr_filter(inputs, decision)
            decision = _with_spoken_words(inputs, decision)
            if self.phones:
                from childes_aligned.curation.align.phones.refining import with_phones  # it needs the extra

                decision = with_phones(transcript, decision, recording)
            return self.maker.result(transcript, decision, recording, asr_filter)

    def _asr_filter(self, inputs: AlignerInput, decision: Decision) -> AsrFilter | None:
        if self.judge:
            return partial(filter_clips, self.judge.hearing(inputs.spelling.language), self.settings.asr)
        if self.asr_filter is None:
            return None
        stream = next(iter(inputs.streams.values()), ())
        return PlacementFilter(self.settings.asr, inputs.transcript, decision.timings, stream, inputs.spelling)

    def _aligner_input(
        self,
        transcript: Transcript,
        listener: Listener,
        recording: Recording,
        models: Sequence[Model],
        language: Language,
    ) -> AlignerInput:
        spelling = Spelling(language).for_transcript(transcript)

        def tokens() -> TopTokens | None:
            stored = (stored_tokens(listener.stream_path(model)) for model in models)
            return next(filter(None, stored), None)

        def activity() -> Activity | None:
            stored = (stored_activity(listener.stream_path(model)) for model in models)
            return next((own for own in stored if own is not None), None)

        def listen_again(model: Model, spans: Sequence[Span]) -> list[Word]:
            return spelling.stream(listener.second_opinion(model.hearing(language), spans))

        return AlignerInput(
            transcript=transcript,
            recording=recording,
            selected=self.maker.selection.speakers(transcript),
            spelling=spelling,
            streams={model.name: spelling.stream(listener.stream(model, recording.duration_ms)) for model in models},
            frames=lambda: listener.frames,
            tokens=tokens,
            activity=activity,
            second_opinion=partial(listen_again, self.second_opinion) if self.second_opinion else None,
        )


def _with_spoken_words(inputs: AlignerInput, decision: Decision) -> Decision:
    """An aligner times words in the spelling in which it compares them. A release has the transcript's own."""
    timings = [
        timing._replace(words=inputs.spelling.as_spoken(line.speech, timing.words))
        for line, timing in zip(inputs.transcript.utterances, decision.timings, strict=True)
    ]
    return decision._replace(timings=timings)


def _remarks(inputs: AlignerInput) -> Iterator[LeftOut]:
    """What is wrong with the evidence, whichever aligner uses it."""
    name = inputs.transcript.recording_id
    if empty := [model for model, words in inputs.streams.items() if not words]:
        detail = f"{', '.join(empty)} heard no word"
        yield LeftOut(name, Reason.EMPTY_STREAM, detail, fault=len(empty) == len(inputs.streams))
    if inputs.recording.cut_short:
        detail = f"{inputs.recording.path} is shorter than its header says"
        yield LeftOut(name, Reason.MEDIA_TRUNCATED, detail, fault=True)
