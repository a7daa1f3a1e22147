"""What the package needs to know of a language."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    code: str  # ISO 639-3, as CHAT writes it
    short_code: str  # ISO 639-1, as recognisers and num2words take it
    name: str  # in English, as some recognisers take it
    fillers: frozenset[str] = frozenset()  # hesitations, which recognisers tend to leave out
    # Pairs of a way to write a word and the way in which it is compared.
    respellings: tuple[tuple[str, str], ...] = ()


ENGLISH = Language(
    code="eng",
    short_code="en",
    name="English",
    fillers=frozenset({"uh", "um", "er", "ah", "eh", "hm", "mm"}),
    respellings=(
        ("mm-hmm", "mhm"),
        ("uh-huh", "uhhuh"),
        ("ok", "okay"),
        ("mmhmm", "mhm"),
        ("mhmm", "mhm"),
        ("hmm", "hm"),
        ("mmm", "mm"),
        ("umm", "um"),
        ("erm", "um"),
        ("mr", "mister"),
        ("mrs", "missus"),
        ("dr", "doctor"),
    ),
)
DEFAULT_LANGUAGE = ENGLISH
LANGUAGES = (ENGLISH,)


def language_code(written: str) -> str:
    """The three-letter code of a known language, however it is written: eng, en, en-US or English."""
    name = re.split(r"[-_]", written.strip().lower())[0]
    spellings = (language for language in LANGUAGES if name in (language.short_code, language.name.lower()))
    return next((language.code for language in spellings), name)
