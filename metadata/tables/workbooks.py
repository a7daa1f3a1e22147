"""The cells of an Excel workbook, as text."""

import datetime
import io
import warnings
import zipfile
import zlib
from xml.etree.ElementTree import ParseError

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.storage.sources import Source

MAX_WORKBOOK_BYTES = 512 << 20  # once it is unpacked
MAX_COLUMNS = 256  # cells further right are not read

Sheet = list[tuple[int, list[str]]]  # the rows that are not empty, with their numbers


def read_sheets(source: Source) -> dict[str, Sheet]:
    """Each visible sheet by its name. A formula gives the value that was saved with it."""
    import openpyxl  # slow to import

    data = io.BytesIO(source.read_bytes(MAX_WORKBOOK_BYTES))
    sheets = {}
    try:
        if sum(member.file_size for member in zipfile.ZipFile(data).infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{source}: it unpacks to over {MAX_WORKBOOK_BYTES >> 20} MiB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not read
            for sheet in openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # the size that a file declares is often wrong
                    rows = enumerate(sheet.iter_rows(values_only=True), 1)
                    sheets[sheet.title] = [(n, list(map(_text, row[:MAX_COLUMNS]))) for n, row in rows if any(row)]
    except (zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{source}: not a readable Excel workbook ({error}). Save it again as .xlsx.") from error
    return sheets


def _text(value: object) -> str:
    """A length of time becomes a clock time, which states its own unit."""
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{int(minutes // 60)}:{int(minutes % 60):02}:{seconds:06.3f}"
    return "" if value is None else str(value)
