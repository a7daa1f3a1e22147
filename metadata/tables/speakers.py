"""Which speakers of a table are target children."""

from collections.abc import Collection
from typing import NamedTuple

from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Speaker
from childes_aligned.metadata.tables.columns import squeeze

_CHILD_LABELS = frozenset({"chi", "child", "targetchild", "keychild", "chn", "chf", "kchi", "kid", "baby", "infant"})
_OTHER_LABELS = frozenset(
    {
        *("mot", "mother", "mom", "mum", "fat", "father", "dad", "parent", "adu", "adult", "caregiver"),
        *("inv", "investigator", "exp", "experimenter", "exa", "examiner", "int", "interviewer", "researcher"),
        *("obs", "observer", "tea", "teacher", "cli", "clinician", "slp", "therapist", "gra", "grandmother"),
        *("grandfather", "sib", "sibling", "bro", "brother", "sis", "sister"),
        *("fan", "man", "faf", "maf", "cxn", "cxf", "oln", "tvn", "fem", "mal", "och"),  # LENA's and VTC's classes
    }
)
_ADULT_MONTHS = 18 * 12


class TableSpeaker(NamedTuple):
    code: str  # in upper case
    role: str  # empty if the table gives none
    details: Speaker  # a table may repeat the child's age and id on the rows of everyone else


def speaker_code(cell: str) -> str:
    return "CHI" if squeeze(cell) in ("child", "targetchild") else cell.strip().upper()


def target_children(speakers: Collection[TableSpeaker]) -> set[str]:
    """The codes of the target children among one recording's speakers."""
    named = [speaker for speaker in speakers if _is_labelled_a_child(speaker)]
    unknown = [speaker for speaker in speakers if speaker not in named and not _is_someone_else(speaker)]
    if named:  # beside a child, another speaker is one only if the rows give them an age or id of their own
        childrens = {_particulars(speaker) for speaker in named} | {(None, None)}
        return {speaker.code for speaker in (*named, *(s for s in unknown if _particulars(s) not in childrens))}
    codes = {speaker.code for speaker in unknown}
    described = {speaker.code: _particulars(speaker) for speaker in unknown if any(_particulars(speaker))}
    if len(codes) <= 1:
        return codes
    if described and len(set(described.values())) == len(described):
        return set(described)
    raise InputError(
        f"it does not say which of {', '.join(sorted(codes)[:6])} is the child. "
        "Call the child CHI, or add a role column with Target_Child"
    )


def _is_labelled_a_child(speaker: TableSpeaker) -> bool:
    if not speaker.role:
        return _label(speaker.code) in _CHILD_LABELS
    # In CHAT's terms, the role Child is a playmate of the target child.
    is_playmate = _label(speaker.role) == "child" and _label(speaker.code) in _OTHER_LABELS
    return _label(speaker.role) in _CHILD_LABELS and not is_playmate


def _is_someone_else(speaker: TableSpeaker) -> bool:
    is_adult = (age_in_months(speaker.details.age) or 0) >= _ADULT_MONTHS
    return bool(speaker.role) or is_adult or _label(speaker.code) in _OTHER_LABELS


def _label(cell: str) -> str:
    return squeeze(cell).rstrip("0123456789")


def _particulars(speaker: TableSpeaker) -> tuple[str | None, str | None]:
    return speaker.details.child_id, speaker.details.age
