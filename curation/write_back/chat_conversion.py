"""A transcript in another format, as CHAT with no bullets yet."""

import re

from childes_aligned.curation.write_back.chat_word_tier import plain_word, terminator_of
from childes_aligned.metadata.records import PARTICIPANT, UNINTELLIGIBLE, Transcript, Utterance
from childes_aligned.metadata.tables.speakers import ROLES
from childes_aligned.metadata.transcripts.chat_lines import said_tokens, speech_of
from childes_aligned.metadata.transcripts.chat_words import words_of_token
from childes_aligned.metadata.transcripts.prose import as_chat

_CODE = re.compile(r"[A-Z][A-Z0-9]{0,6}")
_AGE = re.compile(r"\d{1,2};(?:\d\d\.(?:\d\d)?)?")
_WORD = r"(?:&[-+~=])?(?:[^\W\d_]|\([^\W\d_]+\))(?:[^\W\d]|['+-][^\W\d_]|\([^\W\d_]+\)|:)*'?(?:@[bcdfiklnopu])?"
_CHAT_CODE = r"\[(?:/{1,3}|[*?!<>]|[:=%+-]!? [^\[\]]+)\]"
# Only tokens that are surely CHAT's: words, pauses, commas, groups in angle brackets, and codes in square ones.
_CHAT_TOKENS = re.compile(rf"(?:(?:<?(?>{_WORD})>?|\(\.{{1,3}}\)|0|(?<=\w ),|{_CHAT_CODE}) )+")
_CONTROL = r"[\x00-\x1f]"
_SOUND = re.compile(r"&=[a-z]+")


def as_chat_file(transcript: Transcript) -> str:
    codes = _codes(transcript)
    languages = ", ".join(transcript.languages)
    corpus = re.sub(r"[^\w-]+", "_", transcript.place.corpus)
    people = []
    ids = []
    for name, speaker in transcript.speakers.items():
        role = speaker.role if speaker.role in ROLES else PARTICIPANT
        age = speaker.age if speaker.age and _AGE.fullmatch(speaker.age) else ""
        sex = speaker.sex if speaker.sex in ("male", "female") else ""
        people.append(f"{codes[name]} {role}")
        ids.append(f"@ID:\t{languages}|{corpus}|{codes[name]}|{age}|{sex}|||{role}|||")
    lines = ["@UTF8", "@Begin", f"@Languages:\t{languages}", f"@Participants:\t{', '.join(people)}", *ids]
    for line in transcript.utterances:
        text = _main_tier(transcript, line)
        lines.append(f"*{codes[line.speaker]}:\t{text}")
        if line.text and text != line.text:
            lines.append(f"%xorig:\t{re.sub(_CONTROL, ' ', line.text)}")
    return "\n".join([*lines, "@End", ""])


def _codes(transcript: Transcript) -> dict[str, str]:
    """A label that cannot be a speaker code is replaced by PAR0, PAR1 and so on."""
    spare = (code for number in range(10_000) if (code := f"PAR{number}") not in transcript.speakers)
    return {name: name if _CODE.fullmatch(name) else next(spare) for name in transcript.speakers}


def _main_tier(transcript: Transcript, line: Utterance) -> str:
    """The line itself if it is CHAT already, and otherwise its words."""
    language = transcript.language_of(line)
    text = line.text if _is_chat(line, language) else _words_of(line, language)
    is_marked = language == transcript.main_language or speech_of(text).language
    return text if is_marked else f"[- {language}] {text}"


def _is_chat(line: Utterance, language: str) -> bool:
    body, _, last = line.text.rpartition(" ")
    has_form = terminator_of(last) == last and _CHAT_TOKENS.fullmatch(f"{body} ")
    is_comma_first = body.startswith(("&", "<&", "(", "0")) and "," in body  # a comma must follow a real word
    return bool(has_form) and not is_comma_first and speech_of(line.text, language).words == line.speech.words


def _words_of(line: Utterance, language: str) -> str:
    """Numerals are written out, and a line with no words is 0, which is CHAT for an action."""
    tokens = []
    for token in said_tokens(as_chat(line.text)):
        words = words_of_token(token, language)
        plain = plain_word(token)
        if _SOUND.fullmatch(token):
            tokens.append(token)
        elif any(map(str.isdigit, plain)) or UNINTELLIGIBLE in words or words_of_token(plain, language) != words:
            tokens += [UNINTELLIGIBLE if any(map(str.isdigit, word)) else word for word in words]
        elif words:
            tokens.append(f"&-{plain}" if token.startswith("&-") else plain)
    ending = line.text.rstrip("\"'”»)] ")[-1:]
    return " ".join([*(tokens or ["0"]), {"?": "?", "？": "?", "!": "!", "！": "!"}.get(ending, ".")])
