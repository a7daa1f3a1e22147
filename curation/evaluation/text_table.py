"""A table as aligned plain text."""

from collections.abc import Sequence


def text_table(header: Sequence[str], cells: Sequence[Sequence[str]]) -> str:
    """Without the columns that are empty."""
    widths = {
        n: max(len(row[n]) for row in (header, *cells)) for n in range(len(header)) if any(row[n] for row in cells)
    }
    return "\n".join("  ".join(row[n].ljust(width) for n, width in widths.items()).rstrip() for row in (header, *cells))
