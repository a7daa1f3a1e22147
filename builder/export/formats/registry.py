"""The export formats by name. Adding one is a module with a `Format`, and a row here."""

from childes_aligned.builder.export.formats.arrow import ARROW
from childes_aligned.builder.export.formats.audiofolder import AUDIOFOLDER
from childes_aligned.builder.export.formats.lhotse import LHOTSE
from childes_aligned.builder.export.formats.nemo import NEMO
from childes_aligned.builder.export.formats.parquet import PARQUET
from childes_aligned.builder.export.formats.webdataset import WEBDATASET

FORMATS = {
    "arrow": ARROW,
    "parquet": PARQUET,
    "webdataset": WEBDATASET,
    "wav": AUDIOFOLDER,
    "nemo": NEMO,
    "lhotse": LHOTSE,
}
