"""The `datasets` builder. Making one patches `open` and `Path` in its module, so nothing else lives here."""

from collections.abc import Callable, Iterator
from typing import Any

import datasets
import pyarrow as pa

from childes_aligned.builder.hf.internals import Key


class ChildesAligned(datasets.ArrowBasedBuilder):  # type: ignore[misc]
    """One split of one config, cached under a key of everything that decides its content."""

    def __init__(self, split: str, info: datasets.DatasetInfo, key: str, cache_dir: str | None) -> None:
        self._split = split
        self._description = info
        self.tables: Callable[[], Iterator[pa.Table]] = lambda: iter(())
        super().__init__(cache_dir=cache_dir, config_name=info.config_name, hash=key)

    def _info(self) -> datasets.DatasetInfo:
        return self._description.copy()

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(self._split)]

    def _generate_tables(self) -> Iterator[tuple[Key, pa.Table]]:
        for number, table in enumerate(self.tables()):
            yield Key(0, number), table
