"""What the package needs to know of a language."""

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
