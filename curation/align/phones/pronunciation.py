"""A rough pronunciation for a word that is in no dictionary. It only has to hold the word's place in its line."""

import re

from anyascii import anyascii

_SOUNDS = {
    "a": "AE",
    "e": "EH",
    "i": "IH",
    "o": "AA",
    "u": "AH",
    "y": "IY",
    "ai": "EY",
    "ay": "EY",
    "au": "AO",
    "aw": "AO",
    "ea": "IY",
    "ee": "IY",
    "ei": "EY",
    "ey": "IY",
    "ie": "IY",
    "oa": "OW",
    "oi": "OY",
    "oy": "OY",
    "oo": "UW",
    "ou": "AW",
    "ow": "OW",
    "ew": "UW",
    "ue": "UW",
    "igh": "AY",
    "ar": "AA R",
    "er": "ER",
    "ir": "ER",
    "or": "AO R",
    "ur": "ER",
    "tion": "SH AH N",
    "ch": "CH",
    "tch": "CH",
    "sh": "SH",
    "th": "TH",
    "ph": "F",
    "wh": "W",
    "ng": "NG",
    "ck": "K",
    "qu": "K W",
    "ce": "S EH",
    "ci": "S IH",
    "c": "K",
    "h": "HH",
    "j": "JH",
    "q": "K",
    "x": "K S",
    **{letter: letter.upper() for letter in "bdfgklmnprstvwz"},
}
_SPELLING = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_DOUBLED_CONSONANT = re.compile(r"([^aeiou])\1+")
_SILENT_E = re.compile(r"(?<=[aeiouy][^aeiou])e(?=s?$)")


def guess_phones(word: str) -> list[str]:
    """In ARPAbet, by the commonest sound of each group of letters. It is empty if the word has no letters."""
    letters = _SILENT_E.sub("", _DOUBLED_CONSONANT.sub(r"\1", anyascii(word).lower()))
    return " ".join(_SOUNDS[spelling] for spelling in _SPELLING.findall(letters)).split()
