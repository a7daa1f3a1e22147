"""Forced alignment of one line with PocketSphinx, whose English model and dictionary come in its wheel."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from pocketsphinx import Decoder

from childes_aligned.builder.audio.arrays import Samples
from childes_aligned.curation.align.phones.pronunciation import guess_phones
from childes_aligned.metadata.records import UNINTELLIGIBLE, Word

UNKNOWN_PHONE = "spn"  # "spoken noise", as the Montreal Forced Aligner writes it for a word that it cannot pronounce
_FRAME_MS = 10
_WINDOW_DELAY_MS = 8  # a frame describes the middle of a 25.6 ms window, which starts with the frame
_ANY_SPEECH = "+SPN+"  # the model's phone for speech that it cannot make out
_GUESSED = "?"  # starts the dictionary entries that we add
_BEAM = 1e-200  # far wider than the default, which loses the path through a child's words


class AlignedWord(NamedTuple):
    start_ms: int
    end_ms: int
    phones: tuple[Word, ...]


def align_words(samples: Samples, start_ms: int, words: Sequence[str]) -> list[AlignedWord] | None:
    """The times of each word, in audio that starts at `start_ms`. None if the words do not fit the audio."""
    decoder = _decoder()
    entries = [_entry(decoder, word) for word in words]
    try:
        decoder.set_align_text(" ".join(entries))
        _decode(decoder, samples)
        decoder.set_alignment()  # the first pass finds the words, and the second their phones
        _decode(decoder, samples)
    except RuntimeError:
        return None
    origin_ms = start_ms + _WINDOW_DELAY_MS
    found = []
    for word in decoder.get_alignment() or ():
        if word.name[0] in "<[":  # a pause or a noise between words
            continue
        phones = tuple(
            Word(
                phone.name, origin_ms + _FRAME_MS * phone.start, origin_ms + _FRAME_MS * (phone.start + phone.duration)
            )
            for phone in word
        )
        span = (phones[0].start_ms, phones[-1].end_ms)
        found.append(AlignedWord(*span, (Word(UNKNOWN_PHONE, *span),) if word.name.startswith(_GUESSED) else phones))
    return found if len(found) == len(words) else None


@functools.cache
def _decoder() -> Decoder:
    return Decoder(lm=None, bestpath=False, beam=_BEAM, pbeam=_BEAM, wbeam=_BEAM, loglevel="FATAL")


def _entry(decoder: Decoder, word: str) -> str:
    """The word's name in the dictionary, to which it is added if need be."""
    if word != UNINTELLIGIBLE and decoder.lookup_word(word):
        return word
    phones = [] if word == UNINTELLIGIBLE else guess_phones(word)
    name = _GUESSED + "_".join(phones)
    if not decoder.lookup_word(name):
        decoder.add_word(name, " ".join(phones) or _ANY_SPEECH, update=False)
    return name


def _decode(decoder: Decoder, samples: Samples) -> None:
    decoder.reinit_feat()  # or its estimate of the noise would carry over, and a result depend on what came before
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()
