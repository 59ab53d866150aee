"""Text tables and spreadsheets, as people save them."""

import csv
import io
import json
import re
from collections import Counter
from pathlib import Path

import polars as pl

from .._checks import require

_NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"
_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL"]

# Lines in which to look for the header and the separator.
_HEAD = 200


def read_text(path: Path, decimal: str | None) -> pl.DataFrame:
    """A CSV or TSV file."""
    from clevercsv import Detector

    data = path.read_bytes()
    lines = [
        line
        for line in data.decode(json.detect_encoding(data), "replace").splitlines()
        if line.strip()
    ]
    if not lines:
        raise ValueError("the file is empty")
    # The later lines, as a title above the header would mislead.
    head = lines[:_HEAD]
    sample = "\n".join(head[min(len(head) // 2, 20) if len(head) > 3 else 0 :][:50])
    marks = [mark for mark in "\t;|," if sum(mark in line for line in head) > len(head) / 2]
    # A comma beside another separator is a decimal one.
    marks = marks[:-1] if len(marks) > 1 and marks[-1] == "," else marks
    dialect = Detector().detect(sample, delimiters=marks) if len(marks) > 1 else None
    separator = dialect.delimiter if dialect and dialect.delimiter else marks[0] if marks else "\t"
    text = "\n".join(lines if marks else ["\t".join(line.split()) for line in lines])
    rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
    width = max(map(len, rows))
    if width * len(rows) > 4 * len(text) + 1000:
        raise ValueError("the rows differ greatly in length, so this is no table")
    columns = zip(*(row + [""] * (width - len(row)) for row in rows), strict=True)
    return _table(
        pl.DataFrame({str(k): list(column) for k, column in enumerate(columns)}), decimal, separator
    )


def read_excel(path: Path, sheet: str | None, decimal: str | None) -> pl.DataFrame:
    """One sheet of a workbook."""
    book = require("fastexcel", "excel").read_excel(path)
    names = book.sheet_names if sheet is None else [sheet]
    sheets = {
        name: book.load_sheet(name, header_row=None, dtypes="string").to_polars() for name in names
    }
    filled = [name for name, cells in sheets.items() if cells.height > 1]
    if len(filled) != 1:
        raise ValueError(f"the sheets with data are {filled}: name one with sheet=")
    return _table(sheets[filled[0]], decimal, "")


def _table(cells: pl.DataFrame, decimal: str | None, separator: str) -> pl.DataFrame:
    """The table in a grid of text: below its header, and without empty rows and columns."""
    cells = cells.select(pl.all().str.strip_chars().str.replace("−", "-").replace("", None))
    cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    cells = cells.select(column.name for column in cells if column.count())
    head = cells.head(_HEAD).rows()
    numbers = [sum(bool(cell and re.fullmatch(_NUMBER, cell)) for cell in row) for row in head]
    if not any(numbers):
        raise ValueError("no row of numbers was found: check the separator, and the header")
    usual = Counter(count for count in numbers if count).most_common(1)[0][0]
    first = next(
        k
        for k, count in enumerate(numbers)
        if (count > usual / 2 and ((k and not numbers[k - 1]) or (k == 0 and all(numbers))))
        or count >= usual
    )
    # The header is the fullest line of text above the numbers; a line of units may follow it.
    filled = [
        sum(cell is not None for cell in row) * (not numbers[k])
        for k, row in enumerate(head[:first])
    ]
    if not any(filled):
        raise ValueError(
            "the file has no header: add a first row that names the columns, such as x, y, radius"
        )
    top = filled.index(max(filled))
    header = [(name or "").lstrip("#").strip() for name in head[top]]
    if unnamed := [k + 1 for k, name in enumerate(header) if not name and k]:
        raise ValueError(
            f"column {unnamed[0]} has values but no name, as when a comma is both the separator "
            f"and the decimal mark"
        )
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        raise ValueError(f"the header has {repeated[0]!r} twice")
    columns = [
        _typed(column.alias(name), decimal, separator)
        for name, column in zip(header, cells[first:], strict=True)
        if name
    ]
    return pl.DataFrame(columns)


def _typed(text: pl.Series, decimal: str | None, separator: str) -> pl.Series:
    text = text.replace(_MISSING, [None] * len(_MISSING))
    commas = text.filter(text.str.contains(","))
    if (
        decimal is None
        and len(commas)
        and commas.str.contains(r"^[+-]?[1-9]\d{0,2}(,\d{3})+$").all()
        and separator != ";"
    ):
        raise ValueError(
            f"column {text.name!r} has {commas[0]!r}, where the comma may mark thousands or "
            f'decimals: pass decimal="." or ","'
        )
    if decimal == "," or (
        decimal is None and len(commas) and commas.str.contains(r",[^.]*$").all()
    ):
        plain = (
            text.str.replace_all(".", "", literal=True)
            if decimal
            else text.zip_with(~text.str.contains(","), text.str.replace_all(".", "", literal=True))
        )
        plain = plain.str.replace(",", ".")
    else:
        plain = text.str.replace_all(",", "")
    for kind in (pl.Int64, pl.Float64):
        if (numbers := plain.cast(kind, strict=False)).null_count() == text.null_count():
            return numbers
    return text
