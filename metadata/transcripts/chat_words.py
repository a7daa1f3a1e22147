"""What was said for one token of a CHAT line."""

import functools
import re
import unicodedata
from collections.abc import Callable

from childes_aligned.metadata.languages import Language, spelling_rules
from childes_aligned.metadata.records import UNINTELLIGIBLE
from childes_aligned.metadata.transcripts.numerals import written_out

_NOT_SPEECH = ("&=", "&*", "&{", "&}", "+", "∙", "#")
_OMITTED = re.compile(r"0(?![\d:.,/]\d*\d)")  # 0 is a silent action, and 0is a word that was not said
_OPENING_MARKS = '<‹“„«¿¡"°↑↓∆∇☺⁎⁇§∬'
_CLOSING_MARKS = '>›”»".?!,;…。'
_OVERLAP_MARK = re.compile(r"[⌈⌉⌊⌋][2-9]?")
_PAUSE = re.compile(r"\([\d:.]*\)")
_PART_OF_SPEECH = re.compile(r"(?<=\w)\$[a-z:]+")
_UNSPOKEN = re.compile(r"\([^()]*\)")
_PLAIN = re.compile(r"[a-z]+(?:'[a-z]+)?")
_INITIALS = re.compile(r"(?:\w\.){2,}")
_NUMERAL = re.compile(r"\W*\d")
_SEPARATORS = re.compile(r"[+_↫,/–—…，、。？！；-]")
_SYMBOL_FOR_A_WORD = re.compile(r"^[&%=$£€]$|\w[&%=]\w")
# Stress, length, glottal stops, and conversation analysis's marks for laughter, yawning and singing.
_SILENT_LETTERS = frozenset("ˈˌːʔʕἡϋ")
_GREEK_LETTERS = frozenset("ἡϋ")  # in Greek, these two are no marks
_JOINERS = frozenset("'·\u200c\u200d")  # inside a word, as in l'eau, Catalan's l·l, and Persian's compounds
_DOTLESS_I_LANGUAGES = ("tur", "aze")
_PHONETIC_LETTER = re.compile("[\u0250-\u02af]")

# A word that stands in for what was said: a code for untranscribed speech, or a name hidden for privacy.
_STAND_IN = re.compile(
    r"""(?:
        (?i: x{2,} | y{2,} | w{3,} | (?:first|middle|last|full|child|sibling|teacher|school|street|city|town)name\d* )
      | \w*? [A-Z] (?:www|xxx|yyy) \w*      # an initial and a mask, as in Jwww
      | [b-df-hj-np-tv-z] (?:www|xxx|yyy)
      | CHI | MOT | FAT | INV | NAME\d*
    ) (?:'?s)?""",
    re.VERBOSE,
)


def words_of_token(token: str, language: str) -> tuple[str, ...]:
    """The words in lower case. UNINTELLIGIBLE stands for each one that the transcript does not spell out."""
    return token_reader(language)(token)


@functools.lru_cache(maxsize=16)
def token_reader(language: str) -> Callable[[str], tuple[str, ...]]:
    """Each language has its own cache, since one that is keyed by a single string is the fastest."""
    return functools.lru_cache(maxsize=1 << 16)(functools.partial(_words_of_token, spelling_rules(language)))


def _words_of_token(language: Language, token: str) -> tuple[str, ...]:
    token = _OVERLAP_MARK.sub("", unicodedata.normalize("NFC", token)).replace("’", "'").lstrip(_OPENING_MARKS)
    if _INITIALS.fullmatch(token):
        return tuple(token.lower().replace(".", ""))
    token = token.rstrip(_CLOSING_MARKS)
    if token.startswith(_NOT_SPEECH) or _OMITTED.match(token) or _PAUSE.fullmatch(token):
        return ()
    word, _, form = token.partition("@")
    word = _PART_OF_SPEECH.sub("", word)
    is_phonetic = form == "u" or (not language.may_spell_with_ipa and _PHONETIC_LETTER.search(_letters(word, language)))
    if is_phonetic or _SYMBOL_FOR_A_WORD.search(word):
        return (UNINTELLIGIBLE,)
    if _NUMERAL.match(word):
        return tuple(written_out(word.lower(), language) or [UNINTELLIGIBLE])
    # Letters in parentheses were not said, but conversation analysis puts a whole word that it is unsure of in them.
    if not (word.startswith("(") and word.endswith(")") and word.count("(") == 1):
        word = _UNSPOKEN.sub("", word)
    parts = [part for written in _SEPARATORS.split(word) if (part := _letters(written, language)).strip("'")]
    if form == "k":  # letters that are said one by one
        return tuple("".join(parts).lower().replace("'", ""))
    return tuple(UNINTELLIGIBLE if _STAND_IN.fullmatch(part) else _lower(part, language) for part in parts)


def _letters(word: str, language: Language) -> str:
    """The word without the marks of how it was said."""
    if _PLAIN.fullmatch(word):
        return word
    silent = _SILENT_LETTERS - _GREEK_LETTERS if language.code == "ell" else _SILENT_LETTERS
    spoken = (character for character in word if character.lower() not in silent)
    kept = (character for character in spoken if character in _JOINERS or unicodedata.category(character)[0] in "LMN")
    return "".join(kept).strip("·\u200c\u200d")


def _lower(word: str, language: Language) -> str:
    if language.code in _DOTLESS_I_LANGUAGES:
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()
