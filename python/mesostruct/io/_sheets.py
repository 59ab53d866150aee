"""Text tables and spreadsheets, as people save them."""

import csv
import io
import json
import re
from pathlib import Path

import polars as pl

from .._checks import require
from ._cells import HEAD, table_of

# Where spaces separate, a unit in brackets still belongs to the name before it.
_WORD = re.compile(r'"[^"]*"|\S+(?:\s+[(\[][^()\[\]]*[)\]])?')


def read_text(path: Path, decimal: str | None) -> pl.DataFrame:
    """A CSV or TSV file."""
    from clevercsv import Detector

    data = path.read_bytes()
    # Escapes keep apart names that differ in a byte of another encoding.
    text = data.decode(json.detect_encoding(data), "backslashreplace")
    lines = [line for line in text.splitlines() if line.strip()]
    if not lines:
        raise ValueError("the file is empty")
    # The later lines, as a title above the header would mislead.
    head = lines[:HEAD]
    sample = "\n".join(head[min(len(head) // 2, 20) if len(head) > 3 else 0 :][:50])
    marks = [mark for mark in "\t;|," if sum(mark in line for line in head) > len(head) / 2]
    # A comma beside another separator is a decimal one.
    marks = marks[:-1] if len(marks) > 1 and marks[-1] == "," else marks
    dialect = Detector().detect(sample, delimiters=marks) if len(marks) > 1 else None
    separator = dialect.delimiter if dialect and dialect.delimiter else marks[0] if marks else "\t"
    text = "\n".join(lines if marks else map(_tabbed, lines))
    rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
    width = max(map(len, rows))
    if width * len(rows) > 4 * len(text) + 1000:
        raise ValueError("the rows differ greatly in length, so this is no table")
    columns = zip(*(row + [""] * (width - len(row)) for row in rows), strict=True)
    cells = pl.DataFrame({str(k): list(column) for k, column in enumerate(columns)})
    return table_of(cells, decimal, separator if marks else " ")


def _tabbed(line: str) -> str:
    """A line of words with tabs between them, and without the comment mark of a header."""
    return "\t".join(_WORD.findall(re.sub(r"^\s*[#%]+\s*(?=[^\W\d])", "", line)))


def read_excel(path: Path, sheet: str | None, decimal: str | None) -> pl.DataFrame:
    """One sheet of a workbook."""
    book = require("fastexcel", "excel").read_excel(path)

    def cells(name: str, kind: str) -> pl.DataFrame:
        return pl.DataFrame(book.load_sheet(name, header_row=None, dtypes=kind).to_polars())

    names = book.sheet_names if sheet is None else [sheet]
    sheets = {name: cells(name, "string") for name in names}
    filled = [name for name, text in sheets.items() if text.height > 1]
    if len(filled) != 1:
        raise ValueError(f"the sheets with data are {filled}: name one with sheet=")
    # As text, numbers come rounded to nine decimals.
    exact = [
        numbers.cast(pl.String).zip_with(
            (text.cast(pl.Float64, strict=False) != numbers).fill_null(False), text
        )
        for text, numbers in zip(sheets[filled[0]], cells(filled[0], "float"), strict=True)
    ]
    return table_of(pl.DataFrame(exact), decimal, "")
