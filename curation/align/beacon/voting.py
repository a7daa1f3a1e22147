"""Stage 3: the recognisers' placements of an utterance become its times, or an abstention."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from childes_aligned.curation.align.beacon.alignment import Placement, place_lines
from childes_aligned.curation.align.beacon.settings import BeaconSettings
from childes_aligned.curation.align.protocol import AlignerInput, Decision
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Span, Timing, Transcript, Word
from childes_aligned.metadata.statuses import LineStatus


def align(inputs: AlignerInput, settings: Settings) -> Decision:
    placements = placements_by_model(inputs.transcript, inputs.spelling, inputs.streams, settings.beacon)
    return Decision(vote_all(inputs.transcript, placements, settings.beacon))


def placements_by_model(
    transcript: Transcript, spelling: Spelling, streams: Mapping[str, Sequence[Word]], settings: BeaconSettings
) -> dict[str, list[Placement | None]]:
    lines = [spelling.known_words(line.speech) for line in transcript.utterances]
    return {model: place_lines(lines, stream, settings) for model, stream in streams.items()}


def vote_all(
    transcript: Transcript, placements: Mapping[str, Sequence[Placement | None]], settings: BeaconSettings
) -> list[Timing]:
    return [
        vote({model: found for model, row in placements.items() if (found := row[index])}, line.bullet, settings)
        for index, line in enumerate(transcript.utterances)
    ]


def agree(a: Span, b: Span, settings: BeaconSettings) -> bool:
    starts, ends = a.start_ms - b.start_ms, a.end_ms - b.end_ms
    if abs(starts) <= settings.edge_tolerance_ms and abs(ends) <= settings.edge_tolerance_ms:
        return True
    union = max(a.end_ms, b.end_ms) - min(a.start_ms, b.start_ms)
    reach = max(settings.centre_tolerance_ms, settings.centre_tolerance_share * max(a.duration_ms, b.duration_ms))
    return a.overlap_ms(b) >= settings.min_iou * union and abs(starts + ends) / 2 <= reach


def vote(placements: Mapping[str, Placement], bullet: Span | None, settings: BeaconSettings) -> Timing:
    votes = tuple((model, placement.span) for model, placement in placements.items())
    if not votes:
        return Timing.unresolved(Reason.NOT_HEARD)
    if bullet and not 0 <= bullet.start_ms < bullet.end_ms:
        bullet = None
    if settings.trust_bullets and bullet and any(agree(bullet, span, settings) for _, span in votes):
        return Timing(bullet, LineStatus.VERIFIED, votes=votes)
    block = _largest_block(list(placements.values()), settings)
    if len(block) <= settings.majority_share * len(votes) or len(block) < settings.min_votes:
        return Timing.unresolved(Reason.NO_MAJORITY, votes=votes)
    span = Span(min(p.span.start_ms for p in block), max(p.span.end_ms for p in block))
    status = LineStatus.VERIFIED if bullet and agree(bullet, span, settings) else LineStatus.RECOVERED
    return Timing(span, status, votes=votes)


def _largest_block(placements: Sequence[Placement], settings: BeaconSettings) -> Sequence[Placement]:
    """The most votes that all agree with each other. Lower WER, then higher similarity, breaks a tie."""
    for size in range(len(placements), 0, -1):
        blocks = [
            block
            for block in combinations(placements, size)
            if all(agree(a.span, b.span, settings) for a, b in combinations(block, 2))
        ]
        if blocks:
            return min(blocks, key=lambda block: (sum(p.wer for p in block), -sum(p.similarity for p in block)))
    return ()
