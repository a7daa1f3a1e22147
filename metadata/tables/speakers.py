"""Who is who, in a table or any other file that gives its speakers only a label."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import PARTICIPANT, TARGET_CHILD, Speaker
from childes_aligned.metadata.tables.columns import squeeze
from childes_aligned.metadata.transcripts.selection import Selection

# CHAT's roles, each with the usual labels for it. The short ones include the classes of LENA, VTC and ACLEW.
_LABELS = {
    TARGET_CHILD: "chi child keychild chn chf kchi kid baby infant toddler",
    "Mother": "mot mom mum mommy mummy mama",
    "Father": "fat dad daddy papa",
    "Adult": "adu parent fan man faf maf fem mal fa ma ua woman",
    "Caretaker": "caregiver",
    "Investigator": "inv exp experimenter exa examiner int interviewer researcher obs observer",
    "Teacher": "tea",
    "Clinician": "cli slp",
    "Therapist": "",
    "Relative": "gra aunt uncle",
    "Grandmother": "grandma",
    "Grandfather": "grandpa",
    "Sibling": "sib",
    "Brother": "bro",
    "Sister": "sis",
    "Child": "cxn cxf och fc mc uc",
    "Media": "tvn ee",
    "Environment": "oln",
}
ROLES = (*_LABELS, PARTICIPANT)
# In CHAT's terms the role Child is a playmate, but a speaker who is just called "child" is the target child.
_ROLE_OF_LABEL = {
    **{squeeze(role): role for role in _LABELS},
    **{label: role for role, labels in _LABELS.items() for label in labels.split()},
}
_ANYONE = re.compile(r"speaker|spk|spkr|participant|par|pa|talker|person|voice|[abps]")
_ADULT_MONTHS = 18 * 12


class TableSpeaker(NamedTuple):
    code: str  # in upper case
    role: str  # empty if the file gives none
    details: Speaker  # a table may repeat the child's age and id on the rows of everyone else


def speaker_code(cell: str) -> str:
    return "CHI" if squeeze(cell) in ("child", "targetchild") else cell.strip().upper()


def role_of_label(label: str) -> str | None:
    """The role that a label such as MOT, Mum or FA1 stands for."""
    return _ROLE_OF_LABEL.get(_without_number(label))


def is_speaker_label(label: str) -> bool:
    """Whether a label can only be that of a speaker, as Mother and Speaker 2 can."""
    return bool(role_of_label(label) or _ANYONE.fullmatch(_without_number(label)))


def people_of(speakers: Collection[TableSpeaker], selection: Selection) -> dict[str, Speaker]:
    """One recording's speakers by code, each with a role. Only target children keep their age, sex and id."""
    speakers = [
        speaker._replace(role=selection.role_given((speaker.code, *speaker.details.labels)) or speaker.role)
        for speaker in speakers
    ]
    children = _target_children(speakers, may_guess=selection.asks_for_target_child)
    people: dict[str, Speaker] = {}
    for code, role, details in speakers:
        if code in children:
            people.setdefault(code, replace(details, role=TARGET_CHILD))
        else:
            people.setdefault(code, Speaker(_other_role(code, role), labels=details.labels))
    # A child who does not speak still decides the split of the others' clips.
    named = [speaker.details for speaker in speakers if speaker.details.child_id]
    if named and not children:
        people.setdefault("CHI", replace(named[0], role=TARGET_CHILD, labels=()))
    return people


def _other_role(code: str, written: str) -> str:
    if squeeze(written) == "child":
        return "Child"
    role = role_of_label(written or code)
    return role if role and role != TARGET_CHILD else written.replace(" ", "_") or PARTICIPANT


def _target_children(speakers: Collection[TableSpeaker], may_guess: bool) -> set[str]:
    """The codes of the target children. If it `may_guess`, the only speaker who is no one else is the child."""
    named = [speaker for speaker in speakers if _is_labelled_a_child(speaker)]
    unknown = [speaker for speaker in speakers if speaker not in named and not _is_someone_else(speaker)]
    if named:  # beside a child, another speaker is one only if the rows give them an age or id of their own
        childrens = {_particulars(speaker) for speaker in named} | {(None, None)}
        return {speaker.code for speaker in (*named, *(s for s in unknown if _particulars(s) not in childrens))}
    codes = {speaker.code for speaker in unknown}
    described = {speaker.code: _particulars(speaker) for speaker in unknown if any(_particulars(speaker))}
    if described and len(set(described.values())) == len(described):
        return set(described)
    if not may_guess:
        return set()
    if len(codes) <= 1:
        return codes
    raise InputError(
        f"it does not say which of {', '.join(sorted(codes)[:6])} is the child. Call the child CHI, or say who it is "
        f"with --speakers '{min(codes)}=Target_Child', or take everyone with --speakers all"
    )


def _is_labelled_a_child(speaker: TableSpeaker) -> bool:
    if not speaker.role:
        return role_of_label(speaker.code) == TARGET_CHILD
    is_playmate = squeeze(speaker.role) == "child" and role_of_label(speaker.code) not in (None, TARGET_CHILD)
    return role_of_label(speaker.role) == TARGET_CHILD and not is_playmate


def _is_someone_else(speaker: TableSpeaker) -> bool:
    is_adult = (age_in_months(speaker.details.age) or 0) >= _ADULT_MONTHS
    return bool(speaker.role) or is_adult or role_of_label(speaker.code) is not None


def _without_number(label: str) -> str:
    return squeeze(label).rstrip("0123456789")


def _particulars(speaker: TableSpeaker) -> tuple[str | None, str | None]:
    return speaker.details.child_id, speaker.details.age
