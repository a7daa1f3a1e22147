"""Writing out the numerals that can be said in only one usual way."""

import re

from childes_aligned.metadata.languages import ENGLISH, Language

_LARGEST = 100  # 120 may have been "a hundred and twenty", "one hundred twenty" or "one twenty"
_PLAIN = re.compile(r"[1-9][0-9]?")
_WHOLE = re.compile(r"(?P<currency>[$£€])?(?P<number>[1-9]\d{0,2})(?P<unit>st|nd|rd|th|%)?")
_TIME = re.compile(r"(1[0-2]|[1-9]):([1-5]\d)")
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}


def written_out(token: str, language: Language) -> list[str] | None:
    """The words for a token with digits in it, or None if the transcript does not show what was said."""
    if language == ENGLISH:
        return _in_english(token)
    if _PLAIN.fullmatch(token) and token[-1] not in language.inflected_digits:
        return _words(token, language=language)
    return None


def _in_english(token: str) -> list[str] | None:
    if time := _TIME.fullmatch(token):
        return [*_words(time[1]), *_words(time[2])]
    whole = _WHOLE.fullmatch(token)
    if not whole or int(whole["number"]) >= _LARGEST:
        return None
    if whole["unit"] == "%":
        return [*_words(whole["number"]), "percent"]
    if whole["unit"]:
        return _words(whole["number"], "ordinal")
    if whole["currency"]:
        plural = "" if whole["number"] == "1" else "s"
        return [*_words(whole["number"]), _CURRENCIES[whole["currency"]] + plural]
    return _words(whole["number"])


def _words(digits: str, kind: str = "cardinal", language: Language = ENGLISH) -> list[str]:
    from num2words import num2words  # slow to import, and CHAT seldom has digits

    return str(num2words(int(digits), to=kind, lang=language.short_code)).replace("-", " ").split()
