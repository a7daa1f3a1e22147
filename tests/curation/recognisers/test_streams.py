import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.recognisers import listening
from childes_aligned.curation.recognisers.ctc import best_words, force_align
from childes_aligned.curation.recognisers.ctm import read_ctm
from childes_aligned.curation.recognisers.emissions import EmissionFormat, Emissions
from childes_aligned.curation.recognisers.precision import Precision
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser
from childes_aligned.curation.recognisers.registry import Model, models_named, require
from childes_aligned.curation.recognisers.repair import placed, within, without_loops
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import StreamStore, stored_emissions
from childes_aligned.curation.recognisers.windows import Window, windows
from childes_aligned.metadata.errors import InputError, UsageError
from childes_aligned.metadata.records import Span, Word
from tests.making import babble, encode, put

LETTERS = EmissionFormat(("", " ", *"abcdefghijklmnopqrstuvwxyz"), frame_ms=20)


def posteriors(spelt, format=LETTERS):
    """Emissions that are sure of one token at each frame. An underscore is the blank."""
    numbers = [format.numbers[token.replace("_", "")] for token in spelt]
    return Emissions.from_probabilities(format, np.eye(len(format.tokens), dtype=np.float32)[numbers])


def test_emissions_over_word_pieces_at_another_frame_length_are_decoded_aligned_and_stored(tmp_path):
    format = EmissionFormat(("", " the", " ca", "t", " sat", " c", "a"), frame_ms=80)
    emissions = posteriors(["_", " the", " the", "_", " ca", "t", "_", "_", " sat"], format)
    wanted = [("the", 0.08, 0.24), ("cat", 0.32, 0.48), ("sat", 0.64, 0.72)]
    assert best_words(emissions) == wanted
    assert force_align([Guess(text) for text, _, _ in wanted], emissions, Spelling()) == wanted
    stored = stored_emissions(StreamStore(tmp_path).put(Model("m"), "a", "key", [], emissions))
    assert stored.format == format
    assert stored.log_probabilities[1].tolist() == [-12, 0, -12, -12, -12, -12, -12]


def test_numerals_are_spelt_as_the_transcript_spells_them():
    assert Spelling().words("1, 21st, 1,000 O.K? Mm-hmm [MUSIC] Don’t") == [
        "one",
        "twenty",
        "first",
        "one",
        "thousand",
        "o",
        "k",
        "mhm",
        "don't",
    ]
    assert Spelling().in_context_of(["two", "six", "zero"]).words("260") == ["two", "six", "zero"]
    assert Spelling().stream([Word("260", 0, 400)])[::3] == [("two", 0, 100), ("sixty", 300, 400)]


def test_a_numeral_is_timed_by_its_letters_or_between_its_neighbours():
    letters = posteriors("__i_ __oon_e _goo_od__")
    assert [word.text for word in best_words(letters)] == ["i", "one", "good"]
    assert force_align([Guess("I"), Guess("1"), Guess("good.")], letters, Spelling())[1] == ("1", 0.14, 0.24)
    words = placed([Guess("i", 0.1, 0.3), Guess("1"), Guess("2"), Guess("go", 0.9, 1.2)], Window(5000, babble(2)[0]))
    assert words[1:3] == [("1", 5300, 5600), ("2", 5600, 5900)]


def test_a_word_of_no_length_at_a_windows_edge_stays_inside_it():
    words = placed([Guess("a", 0, 0), Guess("b", 2, 2)], Window(5000, babble(2)[0]))
    assert words == [("a", 5000, 5020), ("b", 6980, 7000)]


def test_times_past_the_end_of_the_file_are_cut_or_dropped():
    assert within([Word("a", 900, 1500), Word("b", 1200, 1500)], Span(0, 1000)) == [("a", 900, 1000)]


def test_looping_and_invented_text_is_dropped_but_a_childs_repeats_are_not():
    def kept(text):
        return " ".join(word.text for word in without_loops([Guess(word) for word in text.split()]))

    assert kept("so " + "Thank you. " * 40 + "bye") == "so Thank you. Thank you. bye"
    assert kept("no no no no no no") == "no no no no no no"
    audio = np.concatenate([babble(2)[0], np.random.default_rng(0).normal(0, 0.004, 64_000).astype(np.float32)])
    assert [word.text for word in placed([Guess("hi", 1, 1.3), Guess("Thanks", 4, 4.5)], Window(0, audio))] == ["hi"]
    assert force_align([Guess("far too many letters")], posteriors("____"), Spelling()) == []


class Beeps(Recogniser):
    """Hears a word wherever the audio gets loud."""

    window_ms, batch_size, calls = 3000, 2, 0
    precision = Precision.FLOAT32

    def recognise(self, audio, timed):
        Beeps.calls += 1
        return [
            [
                Guess("beep", at / 16_000, at / 16_000 + 0.1)
                for at in np.flatnonzero(np.diff((piece > 0.25).astype(int)) > 0)
            ]
            for piece in audio
        ]


@pytest.fixture
def beeping(tmp_path, monkeypatch):
    monkeypatch.setattr(listening, "load", lambda model: Beeps())
    starts, time = np.arange(1, 180) * 1237 + 60_000 * (np.arange(1, 180) > 90), np.arange(290 * 22_050) / 22.05
    loud = np.searchsorted(starts, time, "right") > np.searchsorted(starts + 100, time, "right")
    return encode(tmp_path / "a.wav", 0.5 * loud[None] * (1 + 0.2 * np.sin(time)), 22_050), starts


def test_offsets_do_not_drift_over_sixty_windows_and_silence_is_skipped(beeping, tmp_path):
    path, starts = beeping
    spans = [window.span for window in windows(Recording(path), 3000)]
    assert len(spans) > 60
    assert sum(span.duration_ms for span in spans) < 230_000
    words = listening.Listener("a", path, StreamStore(tmp_path)).stream(Model("m", "x/m"), 290_000)
    assert [word.start_ms for word in words] == pytest.approx(starts, abs=1)


def test_a_stream_is_reused_until_its_audio_or_model_changes_and_an_edited_one_stands(beeping, tmp_path):
    def ran(source="x/m"):
        before = Beeps.calls
        listening.Listener("a", beeping[0], StreamStore(tmp_path)).stream_path(Model("m", source))
        return Beeps.calls > before

    assert [ran(), ran(), ran("x/other"), ran("x/other")] == [True, False, True, False]
    encode(beeping[0], babble(3))
    assert ran("x/other")
    put(tmp_path / "m/a.ctm", "a 1 0 1 mine\n")
    assert not ran()


@given(st.text("a 1.-e,\n;n\t", max_size=30))
def test_a_mangled_ctm_is_read_or_clearly_refused(tmp_path_factory, junk):
    try:
        words = read_ctm(
            put(tmp_path_factory.getbasetemp() / "a.ctm", f"\ufeff;; note\r\na A 1,5 0.25 hi 0.9\r\n\n{junk}")
        )
    except InputError as error:
        assert "a.ctm, line" in str(error)
    else:
        assert words[0] == ("hi", 1500, 1750)


def test_model_names():
    assert [model.name for model in models_named(["paper", "openai/whisper-tiny"])] == [
        "parakeet",
        "canary",
        "whisperx",
        "qwen3",
        "openai--whisper-tiny",
    ]
    with pytest.raises(UsageError, match="'parrakeet' has no stored streams"):
        require(models_named("parrakeet"))
