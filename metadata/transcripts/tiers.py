"""Which tiers of an ELAN file or a TextGrid are speech, and whose."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import UNNAMED_SPEAKER, Span
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.speakers import TableSpeaker, is_speaker_label, role_of_label, speaker_code
from childes_aligned.metadata.transcripts.entries import Entry, labelled, with_prefixed_speakers
from childes_aligned.metadata.transcripts.selection import Selection

# The tiers that `export` adds for a speaker's tier have these endings. The first two are as the Montreal Forced
# Aligner names them. The last marks the lines whose place is only a guess.
WORDS = " - words"
PHONES = " - phones"
UNRESOLVED = " - unresolved"

_NOT_SPEECH = re.compile(
    r"gestur\w*|gest|gaze|point\w*|hands?|[lr]h|head|face|action\w*|activit\w+|context|situation|events?|noises?"
    r"|transl\w*|trad\w*|übersetzung|ft[a-z]?|gloss\w*|g[el]|gls|pos|morph\w*|mor|gra|mb|lemmas?|syntax"
    r"|notes?|comments?|com|remarks?|cod(?:e|es|ing)|ref|id|labels?|topic|addressee|xds|vcm|lex|mwu|off"
    r"|words?|wor|mots|tokens?|phones?|phon[eo]\w+|pho|ipa|segments?|syll\w*|tones?|pitch|prosody|mau|kan|unresolved"
)
_SPEECH = re.compile(r"speech|utterances?|utts?|transcri\w+|text|tx|txt|ortho?\w*|sentences?|phrases?|verbal|default")
_NAME_PARTS = re.compile(r"[^\W_]+")
_PAUSE_LABELS = frozenset({"sil", "sp", "<sil>", "<p:>", "<p>", "silent", "silence", "<silence>", "#", "_", "-"})
# A number, an id such as visit.001, or a mark that someone speaks. In ACLEW's files, `0.` is a line like any other.
_CODE = re.compile(r"(?!0\.$)\S*\d\S*|x|sounding|speech", re.IGNORECASE)
_LEAST_TO_JUDGE = 8  # labels; fewer could be a child who counts


class Annotation(NamedTuple):
    text: str
    span: Span | None
    key: str  # by which its file's writer finds it again
    order_ms: int  # where it sorts, even if it has no times of its own

    @property
    def is_pause(self) -> bool:
        return is_pause(self.text)


class Tier(NamedTuple):
    name: str
    annotations: Sequence[Annotation]
    participant: str = ""
    is_dependent: bool = False  # it has a parent tier, or its labels come from a fixed list
    language: str | None = None


def is_pause(label: str) -> bool:
    return not label.strip() or label.strip().lower() in _PAUSE_LABELS


def speech_entries(source: Source, tiers: Sequence[Tier], selection: Selection) -> list[Entry]:
    """The lines of the tiers that are speech, in order of time."""
    speech = _speech_tiers(source, [tier for tier in tiers if _has_text(tier)], selection)
    ordered = []
    for tier in speech:
        speaker = _speaker_of(tier, is_alone=len(speech) == 1)
        guessed_starts, guessed_ends = _guessed_edges(tier, tiers)
        for text, span, key, order_ms in tier.annotations:
            if span and (span.start_ms in guessed_starts or span.end_ms in guessed_ends):
                span = None
            if not is_pause(text):
                ordered.append((order_ms, Entry(speaker, " ".join(text.split()), span, tier.language, tier.name, key)))
    entries = [entry for _, entry in sorted(ordered, key=lambda pair: pair[0])]
    return with_prefixed_speakers(entries) if len(speech) == 1 and not _person_in(speech[0]) else entries


def _guessed_edges(tier: Tier, tiers: Sequence[Tier]) -> tuple[set[int], set[int]]:
    """The starts and the ends of the places that `export` gave to a tier's lines that have no times."""
    marks = (mark for other in tiers if other.name == tier.name + UNRESOLVED for mark in other.annotations)
    spans = [mark.span for mark in marks if mark.span and not mark.is_pause]
    return {span.start_ms for span in spans}, {span.end_ms for span in spans}


def _speech_tiers(source: Source, tiers: Sequence[Tier], selection: Selection) -> list[Tier]:
    """Those that the user names, and those that can only be speech. If others may be, the user has to say."""
    # Only a tier's own name counts here. Naming the speaker CHI does not make all of that speaker's tiers speech.
    named = [tier for tier in tiers if selection.names_speakers and selection.is_named([tier.name])]
    taken = {_speaker_of(tier).code for tier in named}
    possible = [tier for tier in tiers if tier not in named and _may_be_speech(tier)]
    possible = [tier for tier in possible if _speaker_of(tier).code not in taken]
    aligned = {tier.name.removesuffix(WORDS) for tier in tiers if tier.name.endswith(WORDS)}
    sure = [tier for tier in possible if tier.name in aligned or _is_surely_speech(tier, possible)]
    unclear = [tier for tier in possible if tier not in sure]
    if len(unclear) == 1 and not named and not sure:
        return unclear
    speech = [tier for tier in tiers if tier in named or tier in sure]
    is_settled = bool(named) or (selection.names_speakers and not selection.takes_everyone)
    if (unclear and not is_settled) or (tiers and not speech):
        raise InputError(
            f"{source}: it is unclear which tiers are speech. Name those that are with --speakers, as in --speakers "
            f"'{','.join(tier.name for tier in (sure or unclear or tiers)[:3])}'. The tiers are: "
            + "; ".join(map(_described, tiers[:30]))
        )
    return speech


def _has_text(tier: Tier) -> bool:
    return not all(annotation.is_pause for annotation in tier.annotations)


def _may_be_speech(tier: Tier) -> bool:
    parts = [part.rstrip("0123456789") for part in _NAME_PARTS.findall(tier.name.lower())]
    is_named_otherwise = any(map(_NOT_SPEECH.fullmatch, parts)) and not is_speaker_label(tier.name)
    labels = [annotation.text.strip() for annotation in tier.annotations if not annotation.is_pause]
    only_marks_times = len(labels) >= _LEAST_TO_JUDGE and all(map(_CODE.fullmatch, labels))
    return not (tier.is_dependent or is_named_otherwise or only_marks_times)


def _is_surely_speech(tier: Tier, possible: Sequence[Tier]) -> bool:
    """It is called only after a speaker, as CHI, Mother_speech and tx@Anna are, and that speaker has no other such."""
    if not _is_speakers_own(tier):
        return False
    code = _speaker_of(tier).code
    rivals = (other for other in possible if _bare_name(other) != _bare_name(tier) and _is_speakers_own(other))
    return all(_speaker_of(other).code != code for other in rivals)


def _is_speakers_own(tier: Tier) -> bool:
    rest = _name_without_kind(tier)
    if not rest:
        return bool(tier.participant)
    kind, at, _ = tier.name.partition("@")
    return (
        is_speaker_label(rest)
        or rest.casefold() == tier.participant.casefold()
        or bool(at and _SPEECH.fullmatch(kind.lower()))
    )


def _bare_name(tier: Tier) -> str:
    """A tier called CHI+ continues the tier CHI."""
    return tier.name.strip(" *+")


def _name_without_kind(tier: Tier) -> str:
    """What is left of a name such as tx@Anna without the word that says that it is speech."""
    name = _bare_name(tier)
    parts = _NAME_PARTS.findall(name)
    rest = [part for part in parts if not _SPEECH.fullmatch(part.lower())]
    return name if rest == parts else " ".join(rest)


def _person_in(tier: Tier) -> str | None:
    """The label of the tier's speaker, if its name or its participant surely is one."""
    rest = _name_without_kind(tier)
    return rest if is_speaker_label(rest) else tier.participant or None


def _speaker_of(tier: Tier, is_alone: bool = False) -> TableSpeaker:
    rest = _name_without_kind(tier)
    label = _person_in(tier) or rest or (UNNAMED_SPEAKER if is_alone else tier.name)
    speaker = labelled(label, tier.name, *filter(None, [tier.participant]))
    # A tier called Speaker1 may have the participant Mother.
    has_role = is_speaker_label(tier.participant) and speaker_code(tier.participant) != speaker.code
    return speaker._replace(role=role_of_label(tier.participant) or "") if has_role else speaker


def _described(tier: Tier) -> str:
    texts = [annotation.text for annotation in tier.annotations if not annotation.is_pause]
    kind = "dependent, " if tier.is_dependent else ""
    return f"{tier.name} ({kind}{len(texts):,} like {' '.join(texts[0].split())[:30]!r})"
