"""What the package needs to know of a language. Any language of ISO 639-3 works, and some are known in more detail."""

import functools
import re
from typing import NamedTuple

UNDETERMINED = "und"
# The codes of ISO 639-2 that libraries use, where they differ from those of ISO 639-3.
_LIBRARY_CODES = "alb arm baq bur chi cze dut fre geo ger gre ice mac mao may per rum slo tib wel"
_ANY_DIGIT = "0123456789"


class Language(NamedTuple):
    code: str  # ISO 639-3, as CHAT writes it
    short_code: str  # ISO 639-1 if there is one, as recognisers and num2words take it
    name: str  # in English, as some recognisers take it
    fillers: frozenset[str] = frozenset()  # hesitations, which recognisers tend to leave out
    # Pairs of a way to write a word and the way in which it is compared.
    respellings: tuple[tuple[str, str], ...] = ()
    # A numeral that ends in one of these digits changes with gender or case, so its digits do not show what was said.
    inflected_digits: str = _ANY_DIGIT
    may_spell_with_ipa: bool = True  # letters such as ɛ and ɔ may be its own, and not a phonetic transcription


def _european(code: str, short_code: str, name: str, fillers: str, inflected_digits: str = _ANY_DIGIT) -> Language:
    hesitations = frozenset({"hm", "mm", *fillers.split()})
    return Language(code, short_code, name, hesitations, (("hmm", "hm"), ("mmm", "mm")), inflected_digits, False)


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
    inflected_digits="",
    may_spell_with_ipa=False,
)
DEFAULT_LANGUAGE = ENGLISH
# The languages of Parakeet v3 and Canary v2.
EUROPEAN_LANGUAGES = (
    ENGLISH,
    _european("bul", "bg", "Bulgarian", "ъ ъъ ъм хм"),
    _european("ces", "cs", "Czech", "eh ehm ee"),
    _european("dan", "da", "Danish", "øh øhm æh", "1"),
    _european("deu", "de", "German", "äh ähm öh öhm", "1"),
    _european("ell", "el", "Greek", "ε εε εμ μμ"),
    _european("est", "et", "Estonian", "ee ää"),
    _european("fin", "fi", "Finnish", "öö ää"),
    _european("fra", "fr", "French", "euh heu hum", "1"),
    _european("hrv", "hr", "Croatian", "ee aa"),
    _european("hun", "hu", "Hungarian", "ö öö öhm"),
    _european("ita", "it", "Italian", "eh ehm uhm", "1"),
    _european("lav", "lv", "Latvian", "ē ēē"),
    _european("lit", "lt", "Lithuanian", "ee ėė"),
    _european("mlt", "mt", "Maltese", "em emm"),
    _european("nld", "nl", "Dutch", "eh ehm uh uhm", ""),
    _european("pol", "pl", "Polish", "yy yyy ee eee"),
    _european("por", "pt", "Portuguese", "ah eh hum ahn", "12"),
    _european("ron", "ro", "Romanian", "ă ăă îî"),
    _european("rus", "ru", "Russian", "э ээ эм мм хм"),
    _european("slk", "sk", "Slovak", "eh ehm ee"),
    _european("slv", "sl", "Slovenian", "eee eem"),
    _european("spa", "es", "Spanish", "eh em ehm ah", "1"),
    _european("swe", "sv", "Swedish", "eh öh öhm", "1"),
    _european("ukr", "uk", "Ukrainian", "е ее ем мм хм"),
)
_DETAILED = {
    name: language
    for language in EUROPEAN_LANGUAGES
    for name in (language.code, language.short_code, language.name.lower())
}


@functools.lru_cache(maxsize=1024)
def find_language(written: str) -> Language | None:
    """The language, however it is written: fra, fre, fr, fr-CA or French. None if ISO 639 has no such language."""
    name = re.split(r"[-_]", written.strip().lower())[0]
    if name in _DETAILED:
        return _DETAILED[name]
    import iso639  # slow to import, and most corpora do not need it

    key = name if len(name) <= 3 else name.title()
    if not iso639.is_language(key) or not (found := iso639.Lang(key)).pt3:
        return None
    macro = found.macro()  # recognisers know Mandarin, for one, only as Chinese
    short_code = found.pt1 or (macro and macro.pt1) or found.pt3
    return _DETAILED.get(found.pt3) or Language(found.pt3, short_code, found.name)


def language_named(written: str) -> Language:
    """The same, but a code of the transcriber's own stands for a language of which nothing is known."""
    name = written.strip().lower()
    return find_language(name) or Language(name, name, name)


def language_code(written: str) -> str:
    """A code of three letters is nearly always that of ISO 639-3 already, and is not looked up."""
    name = written.strip().lower()
    return name if len(name) == 3 and name not in _LIBRARY_CODES.split() else language_named(name).code


def spelling_rules(code: str) -> Language:
    """What is known of how a language is written. This looks nothing up, so its name and short code may be lacking."""
    return _DETAILED.get(code) or Language(code, code, code)
