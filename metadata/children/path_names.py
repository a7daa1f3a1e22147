"""The parts of a recording's path that could name its child, as against those that name the occasion."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

_START = r"(?<![^\W\d_])"  # no letter before
_END = r"(?![^\W\d_])"  # no letter after
_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t(ember)?)?|oct(ober)?|nov(ember)?|"
    "dec(ember)?"
)
_DATE_OR_AGE = re.compile(
    rf"""(?<!\d)(?:
        (?:19|20)\d\d [-_.]? [01]\d [-_.]? [0-3]\d        # 2021-03-15
      | \d\d? [-_.] \d\d? [-_.] \d\d(?:\d\d)?             # 15-03-21
      | \d\d? [-_ ]? (?:{_MONTHS}) [-_ ]? \d\d(?:\d\d)?   # 15mar21
      | [01]\d [01]\d [0-3]\d (?:[a-z]\d?{_END})?         # 020304, TalkBank's way to write 2;03.04
      | \d\d? ; \d\d? (?:\.\d\d?)?                        # 2;03.04
      | \d\d? y \d\d? m?                                  # 2y6m
      | \d\d? [-_ ]? (?:y|yo|yrs?|years?|mo|mos|mths?|months?|wks?|weeks?|days?) (?:[-_ ]?olds?)? {_END}
    )(?!\d)""",
    re.VERBOSE,
)
_MONTHS_OF_AGE = re.compile(rf"(?<!\d)(\d\d?)m{_END}")  # but 05m may also be the fifth child, a boy
_AGE_SLACK_MONTHS = 4
_OCCASION = re.compile(
    rf"""{_START}(?:
        (?:visit|session|sess|ses|wave|part|time|timepoint|tp|phase|round|day|week|month|year|age|tape|take
          |rec|recording|trial|task|block|file|sample|follow[-_ ]?up|version) (?:[-_ ]?(?:\d+[a-f]?|[a-f]|i+|iv)(?!\d))?
      | [vtw]\d(?!\d)
      | home|lab|school|clinic|mother|father|diary|interviews?|children|transcripts?|data|audio|video
      | play|freeplay|free|meal|mealtime|snack|breakfast|lunch|dinner|book|books|reading|story|narrative|bath|toys?
      | pre|post|baseline|morning|afternoon|evening|spring|summer|autumn|fall|winter|{_MONTHS}
      | final|checked|copy|draft|edited|corrected|old|new
    ){_END}""",
    re.VERBOSE,
)
_CHILD_WORD = "kid|child|chi|baby|infant|subject|subj|sub|participant|pp|id|family|fam|dyad|case|speaker|spk"
_CHILD_ID = re.compile(rf"{_START}({_CHILD_WORD})[-_ ]?(\d+|[a-z]{_END})")
_CODE = re.compile(r"[a-z]{1,2}\d{2,}")  # such as p01
_MINOR_NUMBER = re.compile(r"s?\d[a-z]?")
_TOKEN = re.compile(r"[^\W_]+")
_LETTERS_THEN_DIGITS = re.compile(r"([^\W\d_]{3,})(\d.*)?")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


class NameKind(Enum):
    """From the surest sign of a child to the least sure."""

    CHILD_ID = "child03"
    CODE = "p01"
    WORD = "anna"
    NUMBER = "001"
    MINOR_NUMBER = "the 2 of anna2"


class Slot(NamedTuple):
    """A position in a corpus's paths. The names in one slot are all of children, or none is."""

    folder_depth: int | None  # None: in the stem
    position: int  # among the names in that folder's name, or in the stem
    kind: NameKind


class PathName(NamedTuple):
    text: str
    slot: Slot
    folder: str | None  # the whole name of the folder that it is part of


def names_in(parts: Sequence[str], corpus: str, months: float | None) -> list[PathName]:
    """`parts` are the folders below the corpus's own, and then the stem."""
    *folders, stem = parts
    names: list[PathName] = []
    for depth, folder in enumerate(folders):
        for position, (text, kind) in enumerate(_names_of(folder, corpus, months, is_stem=False)):
            names.append(PathName(text, Slot(depth, position, kind), folder.lower()))
    in_folders = {name.text for name in names}
    if stem.casefold() not in in_folders:
        for position, (text, kind) in enumerate(_names_of(stem, corpus, months, is_stem=True)):
            names.append(PathName(text, Slot(None, position, kind), None))
    return names


def _names_of(part: str, corpus: str, months: float | None, is_stem: bool) -> Iterator[tuple[str, NameKind]]:
    def without_age(match: re.Match[str]) -> str:
        return " " if months is None or abs(int(match[1]) - months) <= _AGE_SLACK_MONTHS else match[0]

    text = _CAMEL_HUMP.sub("_", part).casefold()
    text = _OCCASION.sub(" ", _MONTHS_OF_AGE.sub(without_age, _DATE_OR_AGE.sub(" ", text)))
    for word, number in _CHILD_ID.findall(text):
        yield word + number, NameKind.CHILD_ID
    for token in _TOKEN.findall(_CHILD_ID.sub(" ", text)):
        if token == corpus.casefold() or (is_stem and len(token) == 1 and token.isalpha()):
            continue
        if _CODE.fullmatch(token):
            yield token, NameKind.CODE
        elif is_stem and (split := _LETTERS_THEN_DIGITS.fullmatch(token)):
            yield split[1], NameKind.WORD
            if split[2]:
                yield token, NameKind.MINOR_NUMBER
        elif token.isalpha() or _LETTERS_THEN_DIGITS.fullmatch(token):
            yield token, NameKind.WORD
        else:
            yield token, NameKind.MINOR_NUMBER if is_stem and _MINOR_NUMBER.fullmatch(token) else NameKind.NUMBER
