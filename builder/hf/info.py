"""What `dataset.info` says of loaded clips."""

import datasets
import pyarrow as pa

from childes_aligned.builder.clips.rows import audio_schema
from childes_aligned.builder.export.card_header import LICENCE
from childes_aligned.builder.hf.feature import ClipAudio
from childes_aligned.metadata.release.versions import version_numbers

_DESCRIPTION = (
    "Clips of children speaking, split by child. TalkBank's Ground Rules apply: no commercial use and no "
    "redistribution of the audio. Cite CHILDES and each corpus that you use."
)
_CITATION = """@book{macwhinney2000childes,
  author = {MacWhinney, Brian},
  title = {The {CHILDES} Project: Tools for Analyzing Talk},
  edition = {3},
  publisher = {Lawrence Erlbaum Associates},
  address = {Mahwah, NJ},
  year = {2000}
}"""


def describe(clips: pa.Table, config: str, version: str | None, rate: int) -> datasets.DatasetInfo:
    features = datasets.Features.from_arrow_schema(audio_schema(clips, rate))
    return datasets.DatasetInfo(
        description=_DESCRIPTION,
        citation=_CITATION,
        homepage="https://talkbank.org/childes/",
        license=LICENCE,
        features=datasets.Features({**features, "audio": ClipAudio(sampling_rate=rate)}),
        dataset_name="childes_aligned",
        config_name=config,
        version=".".join(map(str, version_numbers(str(version)))) if version else None,
    )
