"""The adapters against their real libraries: small real checkpoints, or tiny ones built from a real config."""

import os

import numpy as np
import pytest

from childes_aligned import (
    JointSettings,
    Release,
    Settings,
    curate,
    demo,
    evaluate,
    import_release,
    keywords,
    load_dataset,
    transcribe,
)
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.recognisers.ctm import read_ctm
from childes_aligned.curation.recognisers.listening import recognise
from childes_aligned.curation.recognisers.registry import Model, load
from childes_aligned.metadata.records import Span
from tests.making import TINY, put, true_lines

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

BEN = "childes/Eng-NA/Synthetic/Ben"
large = pytest.mark.skipif(not os.environ.get("CHILDES_ALIGNED_LARGE_TESTS"), reason="downloads gigabytes")


@pytest.fixture(scope="module")
def speech():
    with Recording(SAMPLE / f"media/{BEN}/040600.mp3") as recording:
        return [recording.read(Span(0, 6000)), recording.read(Span(0, 3000))]


def words_in_place(model, folder):
    (path,) = transcribe(SAMPLE / "transcripts" / BEN, SAMPLE / "media", model, folder, jobs=1).streams
    lines = [row for row in true_lines() if BEN in row["recording_id"]]
    return sum(
        any(
            row["start_ms"] - 300 < word.start_ms < row["end_ms"]
            and word.text.lower().strip(".,?!") in row["text"].lower().split()
            for row in lines
        )
        for word in read_ctm(path)
    )


@pytest.mark.parametrize(
    "model",
    [
        "wav2vec2",
        "openai/whisper-tiny",
        *(pytest.param(name, marks=large) for name in ("parakeet", "canary", "whisper")),
    ],
)
def test_real_weights_put_the_words_in_their_lines(model, tmp_path):
    assert words_in_place(model, tmp_path) >= 40  # of 54


def test_the_threads_of_the_process_do_not_change_what_is_heard(speech):
    heard, threads = [], torch.get_num_threads()
    for count in (2, 1):
        torch.set_num_threads(count)
        heard.append(load(Model.named("wav2vec2")).emit(speech[0]).costs)
    torch.set_num_threads(threads)
    assert np.array_equal(*heard)


@pytest.mark.parametrize("method", ["joint", "beacon"])
def test_the_sample_is_curated_from_audio_alone_and_both_configs_load(tmp_path_factory, method):
    folder = tmp_path_factory.getbasetemp() / "demo"  # the second method reuses the first one's streams
    demo(folder, method)
    release = Release(folder / "release")
    asr = release.info["parameters"]["asr"]
    expected = ("placement", None) if method == "joint" else ("paper", "openai--whisper-tiny")
    assert (release.info["asr_checked"], asr["filter"], asr["model"]) == (True, *expected)
    assert len(release.info["models"]["wav2vec2"]["revision"]) == 40
    assert (
        min(
            len(load_dataset(folder / "release", config, media_root=SAMPLE / "media", split="all"))
            for config in ("general", "asr")
        )
        >= 15
    )


def test_a_judge_prefers_true_times_to_faulty_bullets(sample):
    import_release(sample / "transcripts" / BEN / "../Dev", sample / "late", media_root=sample / "media")
    rows = evaluate([sample / "release", sample / "late"], media_root=sample / "media", judge="wav2vec2", jobs=1).rows
    true, late = (row.bounded_wer_pct for row in rows if (row.by, row.group) == ("age", "4 to 5"))
    assert true < late - 10


def test_a_recogniser_centres_a_keyword_and_gives_a_second_opinion(sample):
    release = keywords(
        sample / "transcripts" / BEN,
        ["water"],
        sample / "k",
        media_root=sample / "media",
        model="openai/whisper-tiny",
        jobs=1,
    )
    (row,) = load_dataset(release, media_root=sample / "media", split="all")
    (line,) = (line for line in true_lines() if BEN in line["recording_id"] and "water" in line["text"])
    assert (row["word_check"], len(row["audio"]["array"])) == ("word_times", 16_000)
    assert line["start_ms"] + 300 < row["start_ms"] < row["end_ms"] < line["end_ms"]  # it is the fifth word of eight
    options = {
        "models": "wav2vec2",
        "second_opinion": "openai/whisper-tiny",
        "settings": Settings(joint=JointSettings(doubt_below=1)),
    }
    assert (
        len(
            curate(
                sample / "transcripts" / BEN, sample / "media", sample / "c", configs=["general"], jobs=1, **options
            ).clips
        )
        == 5
    )
    assert read_ctm(next((sample / "c/streams/.second-opinion").rglob("*.ctm")))


def word_tokenizer(special, template, **named):
    import tokenizers

    vocabulary = {
        token: n for n, token in enumerate(["<unk>", "<pad>", "<eos>", *special, *["we", "saw", "three", "elephants"]])
    }
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(list(special))
    options = {
        "unk_token": "<unk>",
        "pad_token": "<pad>",
        "eos_token": "<eos>",
        "extra_special_tokens": named,
        "chat_template": template,
    }
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **options)


def assert_the_adapter_reads_back(model, speech, monkeypatch, timed):
    """Random weights say nothing in particular, so the real model is steered to a sentence for each piece of audio."""
    adapter = load(model)
    monkeypatch.setattr(adapter, "batch_size", 2)
    tokenizer = adapter._processor.tokenizer
    sentences = [["we", "saw", "three", "elephants"], ["elephants", "saw"]]
    scripts = [tokenizer.convert_tokens_to_ids([*words, "<eos>"]) for words in sentences]
    generate = adapter._model.generate

    def steered(**inputs):
        def next_token(row, so_far):
            return scripts[row][len(so_far) - inputs["input_ids"].shape[1] :][:1] or [tokenizer.eos_token_id]

        return generate(**inputs, prefix_allowed_tokens_fn=next_token, suppress_tokens=[])

    monkeypatch.setattr(adapter._model, "generate", steered)
    heard = recognise(model, speech, timed)
    assert [[word.text for word in words] for words in heard] == sentences
    for words in heard if timed else ():
        edges = [edge for word in words for edge in (word.start_s, word.end_s)]
        assert edges == sorted(edges)
        assert 0 <= edges[0] <= edges[-1] < 3


@pytest.mark.parametrize("mask_kind", [None, "boolean", "additive"])
def test_our_attention_for_one_token_equals_the_stock_one(mask_kind):
    from transformers.integrations.sdpa_attention import sdpa_attention_forward

    from childes_aligned.curation.recognisers.models.weights import stepwise_attention

    torch.manual_seed(0)
    query = torch.randn(2, 3, 1, 8)
    key, value = torch.randn(2, 2, 3, 11, 8)
    allowed = torch.rand(2, 1, 1, 11) > 0.3
    mask = {None: None, "boolean": allowed, "additive": torch.where(allowed, 0.0, -torch.inf)}[mask_kind]
    for scaling in (None, 0.9):
        ours, stock = (
            attention(torch.nn.Module(), query, key, value, mask, scaling=scaling)[0]
            for attention in (stepwise_attention, sdpa_attention_forward)
        )
        torch.testing.assert_close(ours, stock)


def test_qwen3_and_its_aligner_run_from_tiny_checkpoints(tmp_path, monkeypatch, speech):
    text_config = {**TINY, "model_type": "qwen3", "vocab_size": 11, "head_dim": 16}
    audio_config = {
        "d_model": 16,
        "encoder_layers": 1,
        "encoder_attention_heads": 2,
        "encoder_ffn_dim": 16,
        "output_dim": 32,
        "downsample_hidden_size": 4,
    }
    for folder, kind, each in (
        ("asr", "ConditionalGeneration", "{{ c.text }}"),
        ("aligner", "TokenClassification", " {{ c.text }}<t><t>"),
    ):
        template = (
            "{% for m in messages %}{% for c in m.content %}{% if c.type == 'audio' %}<a><p></a>{% else %}"
            + each
            + "{% endif %}{% endfor %}{% endfor %}"
        )
        tokenizer = word_tokenizer(
            ["<a>", "<p>", "</a>", "<t>"], template, audio_bos_token="<a>", audio_token="<p>", audio_eos_token="</a>"
        )
        config = transformers.Qwen3ASRConfig(
            audio_config=audio_config,
            text_config=text_config,
            audio_token_id=4,
            timestamp_token_id=6,
            pad_token_id=1,
            eos_token_id=2,
            num_labels=30,
        )
        model = getattr(transformers, f"Qwen3ASRFor{kind}")(config)
        if folder == "asr":
            model.generation_config.suppress_tokens = list(range(7))
        model.save_pretrained(tmp_path / folder)
        transformers.Qwen3ASRProcessor(
            transformers.Qwen3ASRFeatureExtractor(), tokenizer, chat_template=template
        ).save_pretrained(tmp_path / folder)
    monkeypatch.setenv("CHILDES_ALIGNED_QWEN3_ALIGNER", str(tmp_path / "aligner"))
    assert_the_adapter_reads_back(Model.named(str(tmp_path / "asr")), speech, monkeypatch, timed=True)


def test_granite_runs_from_a_tiny_checkpoint(tmp_path, monkeypatch, speech):
    tokenizer = word_tokenizer(["<|audio|>"], "{{ messages[0].content }}", audio_token="<|audio|>")
    config = transformers.GraniteSpeechConfig(
        text_config={
            **TINY,
            "model_type": "granite",
            "vocab_size": 8,
            "pad_token_id": 1,
            "eos_token_id": 2,
            "bos_token_id": 2,
        },
        encoder_config={"num_layers": 2, "hidden_dim": 16, "num_heads": 2, "dim_head": 8},
        projector_config={**TINY, "model_type": "blip_2_qformer", "encoder_hidden_size": 16},
        audio_token_index=3,
        has_lora_adapter=False,
    )
    model = transformers.GraniteSpeechForConditionalGeneration(config)
    model.generation_config.suppress_tokens = list(range(4))
    model.save_pretrained(tmp_path)
    try:
        transformers.GraniteSpeechProcessor(transformers.GraniteSpeechFeatureExtractor(), tokenizer).save_pretrained(
            tmp_path
        )
    except ImportError:
        pytest.skip("granite-speech's features need torchaudio")
    assert_the_adapter_reads_back(Model.named(str(tmp_path)), speech, monkeypatch, timed=False)


def test_nemo_runs_from_a_tiny_checkpoint(tmp_path, speech):
    models = pytest.importorskip("nemo.collections.asr.models")
    import sentencepiece
    from omegaconf import OmegaConf

    sentences = iter([row["text"] for row in true_lines()])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=sentences,
        model_prefix=str(tmp_path / "tokenizer"),
        vocab_size=60,
        model_type="bpe",
        bos_id=-1,
        eos_id=-1,
    )
    put(tmp_path / "vocab.txt", "")
    modules = "nemo.collections.asr.modules."
    config = {
        "sample_rate": 16_000,
        "tokenizer": {"dir": str(tmp_path), "type": "bpe"},
        "model_defaults": {"enc_hidden": 16, "pred_hidden": 16, "joint_hidden": 16},
        "preprocessor": {
            "_target_": modules + "AudioToMelSpectrogramPreprocessor",
            "features": 64,
            "window_stride": 0.01,
        },
        "encoder": {
            "_target_": modules + "ConformerEncoder",
            "feat_in": 64,
            "n_layers": 1,
            "d_model": 16,
            "subsampling_factor": 8,
        },
        "decoder": {"_target_": modules + "RNNTDecoder", "prednet": {"pred_hidden": 16, "pred_rnn_layers": 1}},
        "joint": {"_target_": modules + "RNNTJoint", "jointnet": {"joint_hidden": 16, "activation": "relu"}},
        "decoding": {"strategy": "greedy_batch", "greedy": {"max_symbols": 1}},
    }
    models.EncDecRNNTBPEModel(OmegaConf.create(config)).save_to(str(tmp_path / "tiny.nemo"))
    for words in recognise(Model.named(f"nemo:{tmp_path}/tiny.nemo"), speech, timed=True):
        assert words
        assert all(0 <= word.start_s <= word.end_s < 6.2 for word in words)


def test_whisperx_runs_on_a_converted_whisper_tiny(tmp_path, monkeypatch):
    pytest.importorskip("whisperx")
    for name in ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"):
        put(tmp_path / "tokenizers/punkt_tab/english" / name, "")  # or it downloads a sentence splitter's tables
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    from ctranslate2.converters import TransformersConverter

    TransformersConverter("openai/whisper-tiny", copy_files=["tokenizer.json", "preprocessor_config.json"]).convert(
        str(tmp_path / "tiny")
    )
    assert words_in_place(f"whisperx:{tmp_path}/tiny", tmp_path / "streams") >= 40
