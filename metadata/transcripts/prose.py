"""The ways in which people who do not write CHAT mark noises and unclear speech, turned into CHAT's."""

import html
import re

from childes_aligned.metadata.records import UNINTELLIGIBLE

_SOUND = re.compile(
    r"""(?:laugh|giggl|chuckl|cry|crie|sob|whin|whimper|scream|squeal|shriek|cough|sneez|sigh|gasp|grunt|groan|yawn
    |hum|sniff|hiccup|babbl|coo|vocali[sz])(?:[aeg]?s?|e?d|[bm]?ing|ter|ations?)""",
    re.VERBOSE | re.IGNORECASE,
)
_UNCLEAR = re.compile(
    r"inaudible|unintelligible|indistinct|incomprehensible|unclear|mumbl|garbled|crosstalk|redacted"
    r"|^(?:unk|spn|name|x{2,}|\?{2,})$",
    re.IGNORECASE,
)
_NOT_A_VOICE = re.compile(r"(?:long |short )?(?:pause|silence)|sil|sp|noise|music|applause|breath|p:", re.IGNORECASE)
# Brackets round whole words. In (be)cause and in <the dog> [/] they are CHAT's.
_REMARK = re.compile(
    r"(?<![\w)])(?:\(\((?P<aside>[^()]*)\)\)|\((?P<round>[^()]*)\)|\{(?P<curly>[^{}]*)\})(?![\w(])"
    r"|\[(?P<square>[^\[\]]*)\]"
    r"|<(?P<angle>[^<>\s]*)>(?!\s*\[)"
)
_CHAT_CODE = re.compile(r"[=:%+^*/<>!-]|[xX] ?\d|\?$|e$")
_PAUSE = re.compile(r"[\d:.]+")
_UNKNOWN_WORD = re.compile(r"(?<!\S)\?{3,}(?!\S)|\S*[℃℉№\u3380-\u33df]\S*")  # or a symbol for one, such as ㎡
_HTML_TAG = re.compile(r"</?(?:[biu]|em|strong|span|font|p|div)(?: \w+=[^<>]*)?>(?!\s*\[)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{2,8};")


def as_chat(text: str) -> str:
    """A line that is already CHAT keeps its meaning, except that a word in parentheses counts as unclear."""
    if "<" in text or "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _HTML_TAG.sub("", text.replace("<br>", " ")))
    return _UNKNOWN_WORD.sub(UNINTELLIGIBLE, _REMARK.sub(_in_chat, text))


def _in_chat(remark: re.Match[str]) -> str:
    kind = remark.lastgroup
    inside = remark[kind or 0].strip()
    if (kind == "square" and _CHAT_CODE.match(inside)) or (kind == "round" and _PAUSE.fullmatch(inside)):
        return remark[0]
    if _UNCLEAR.search(inside):
        return f" {UNINTELLIGIBLE} "
    if _SOUND.fullmatch(inside):
        return f" &={inside.lower()} "
    if kind in ("aside", "square", "curly") or _NOT_A_VOICE.fullmatch(inside):
        return " "
    # A transcriber's guess at some words looks the same as a note on what happened, so neither is a label.
    return f" {UNINTELLIGIBLE} " if kind == "round" else remark[0]
