"""wav, AIFF, FLAC and the like, which seek exactly."""

import re
from pathlib import Path

import numpy as np
import soundfile

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.decoder import Decoder, Section, damaged

_SHORT_DATA = re.compile(r"data : (\d+) \(should be")


class PcmDecoder(Decoder):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = soundfile.SoundFile(path)
        self.sections = (Section(self._file.samplerate, self._file.frames),)
        declared = _SHORT_DATA.search(self._file.extra_info)
        # A recorder that streams leaves the largest size in the header, which promises nothing.
        self.cut_short = declared is not None and int(declared[1]) < 0x7FFF0000

    @classmethod
    def if_seekable(cls, path: Path) -> "PcmDecoder | None":
        """None for a file that is left to FFmpeg: one in a codec such as GSM, or with no length in its header."""
        try:
            decoder = cls(path)
        except soundfile.LibsndfileError:
            return None
        if decoder._file.seekable() and 0 < decoder.sections[0].frames < 1 << 60:
            return decoder
        decoder.close()
        return None

    def read(self, section: int, first: int, last: int) -> Floats:
        rate, frames = self.sections[0]
        wanted = min(last, frames) - first
        if wanted <= 0:
            return np.zeros((1, 0), np.float32)
        try:
            self._file.seek(first)
            samples: Floats = self._file.read(wanted, dtype="float32", always_2d=True).T
        except soundfile.LibsndfileError as error:
            raise damaged(self.path, 1000 * first / rate, error.error_string.strip(" .")) from error
        if samples.shape[1] < wanted:
            raise damaged(self.path, 1000 * (first + samples.shape[1]) / rate, "the audio stops early")
        if self._file.subtype in ("FLOAT", "DOUBLE") and not np.isfinite(samples).all():
            raise damaged(self.path, 1000 * first / rate, "samples that are not numbers")
        return samples

    def close(self) -> None:
        self._file.close()
