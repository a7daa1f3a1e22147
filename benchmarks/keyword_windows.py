"""How often a keyword window holds its word: python -m benchmarks.keyword_windows READERS CURATED WORK JUDGE

CURATED is a release of READERS with word times. JUDGE must have taken no part in it. A model is asked to recognise each
window alone. A folder of one model's streams is asked whether four fifths of the word, as it timed it, lie inside.
"""

import sys
from collections import Counter
from pathlib import Path

from childes_aligned import Release, keywords, open_clips
from childes_aligned.curation.recognisers.ctm import read_ctm
from childes_aligned.curation.recognisers.listening import clip_texts
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.transcripts.chat_lines import speech_of


def timed_inside(row: dict, streams: Path) -> str:
    span = Span(row["start_ms"], row["end_ms"])
    words = [(word.text, Span(*word[1:])) for word in read_ctm(streams / f"{row['recording_id']}.ctm")]
    return " ".join(text for text, own in words if span.overlap_ms(own) >= 0.8 * own.duration_ms)


def main(readers: Path, curated: Path, work: Path, judge: str) -> None:
    counts = Counter(
        word
        for text in Release(curated).utterances["text"].to_pylist()
        for word in set(Spelling().line(speech_of(text)))
    )
    words = [word for word, count in sorted(counts.items()) if len(word) >= 5 and 4 <= count <= 12][::2]
    known = None
    for window in ("utterance", "word", "last-second"):
        times = None if window == "utterance" else curated
        keywords(readers / "transcripts", words, work / window, window=window, times=times)
        rows = list(open_clips(work / window, media_root=readers / "media", split="all"))
        keys = [(row["recording_id"], row["utterance_indices"][0], row["label"]) for row in rows]
        chosen = [n for n, key in enumerate(keys) if known is None or key in known]
        texts = clip_texts(Model.named(judge), (rows[n]["audio"]["array"] for n in chosen))
        if Path(judge).is_dir():
            texts = (timed_inside(rows[n], Path(judge)) for n in chosen)
        heard = {keys[n]: Spelling().words(text) for n, text in zip(chosen, texts, strict=True)}
        held = {key for key, said in heard.items() if key[2] in said}
        print(f"{window}: the judge hears the word in {len(held)} of {len(heard)} clips ({len(held) / len(heard):.1%})")
        if window == "word":
            print("  missed:", [(key[2], " ".join(said)) for key, said in heard.items() if key not in held], flush=True)
        known = known or held


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4])
