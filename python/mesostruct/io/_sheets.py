"""Text tables and spreadsheets, as people save them."""

import csv
import io
import json
import re
from itertools import islice, zip_longest
from pathlib import Path

import polars as pl

from .._checks import require
from ._cells import HEAD, MISSING, NUMBER, below_header, number_kind, single_spaced, table_of, tidy

_LINE = re.compile(r"(?<![^\r\n])[^\S\r\n]*\S[^\r\n]*")

_WORD = re.compile(r'"[^"]*"|\S+')


def read_text(path: Path, decimal: str | None) -> pl.DataFrame:
    """A CSV or TSV file."""
    data = path.read_bytes()
    # Escapes keep apart names that differ in a byte of another encoding.
    text = data.decode(json.detect_encoding(data), "backslashreplace")
    # A table pasted from Markdown ends in a fence.
    text = text.rstrip("`\r\n")
    head = list(islice(_LINE.finditer(text), HEAD))
    if not head:
        raise ValueError("the file is empty")
    separator = _separator([line[0] for line in head])
    cells = _cells([line[0] for line in head], separator)
    if rest := text[head[-1].end() :].lstrip("\r\n"):
        if (table := _regular(cells, rest, separator, decimal)) is not None:
            return table
        cells = _cells(_LINE.findall(text), separator)
    return table_of(*below_header(cells), decimal, separator)


def _separator(head: list[str]) -> str:
    """The mark between cells; a space stands for any white space."""
    marks = [mark for mark in "\t;|," if sum(mark in line for line in head) > len(head) / 2]
    # A comma beside another separator is a decimal one.
    marks = marks[:-1] if len(marks) > 1 and marks[-1] == "," else marks
    if len(marks) < 2:
        return marks[0] if marks else " "
    from clevercsv import Detector

    # The later lines, as a title above the header would mislead.
    sample = "\n".join(head[min(len(head) // 2, 20) if len(head) > 3 else 0 :][:50])
    dialect = Detector().detect(sample, delimiters=marks)
    return str(dialect.delimiter) if dialect and dialect.delimiter else marks[0]


def _cells(lines: list[str], separator: str) -> pl.DataFrame:
    """The grid of text in any lines."""
    text = "\n".join(map(_tabbed, lines) if separator == " " else lines)
    mark = "\t" if separator == " " else separator
    rows = list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True))
    width = max(map(len, rows))
    if width * len(rows) > 4 * len(text) + 1000:
        raise ValueError("the rows differ greatly in length, so this is no table")
    columns = zip_longest(*rows, fillvalue="")
    return pl.DataFrame({str(k): list(column) for k, column in enumerate(columns)})


def _regular(
    head: pl.DataFrame, rest: str, separator: str, decimal: str | None
) -> pl.DataFrame | None:
    """The table, if the `rest` of the file is like its `head`, so that Polars can parse it."""
    header, top = below_header(head)
    # Where a comma or a point may mark thousands, the whole column's text decides.
    has_commas = decimal == "," or any(column.str.contains(r"\d,\d").any() for column in top)
    kinds = {
        column.name: pl.String() if has_commas else number_kind(column, name)
        for name, column in zip(header, top, strict=True)
    }
    quoted = '"' in rest
    if quoted and ' "' in rest:
        return None
    try:
        others = pl.read_csv(
            (single_spaced(rest) if separator == " " else rest).encode(),
            has_header=False,
            separator=separator,
            schema=kinds,
            null_values=MISSING,
        )
    except pl.exceptions.PolarsError:
        return None
    if quoted and others.height != rest.count("\n") + 1:
        return None
    body = tidy(pl.concat([top.cast(pl.Schema(kinds)), others]))
    return table_of(header, body, decimal, separator)


def _tabbed(line: str) -> str:
    """A line of words with tabs between them, and without the comment mark of a header."""
    words = _WORD.findall(re.sub(r"^\s*(#+\s*|%+\s+)(?=[^\W\d])", "", line))
    if any(re.fullmatch(NUMBER, word) for word in words):
        return "\t".join(words)
    # In a header, a unit in brackets belongs to the name before it.
    return re.sub(r"\t(?=[(\[])", " ", "\t".join(words))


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
    return table_of(*below_header(pl.DataFrame(exact)), decimal, "")
