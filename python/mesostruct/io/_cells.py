"""The table in a grid of text cells: its header, its rows, and the types of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

import polars as pl

from ._names import KEYS, is_known, plain

Row: TypeAlias = Sequence[str | None]

NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"
MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL"]
_IMAGEJ_SUMMARY = ["Mean", "SD", "Min", "Max"]

# Lines in which to look for the header and the separator.
HEAD = 200


def single_spaced(text: str) -> str:
    """Lines with one space between their words, and none before them."""
    if any(odd in text for odd in ("  ", "\t", "\n ", " \n", " \r")) or text != text.strip(" "):
        return "\n".join(" ".join(line.split()) for line in text.splitlines())
    return text


def tidy(cells: pl.DataFrame) -> pl.DataFrame:
    """Without padding and empty rows, and with null for what is empty or NaN."""
    cells = cells.with_columns(
        pl.col(pl.String).str.strip_chars().str.replace("−", "-", literal=True).replace("", None),
        pl.col(pl.Float64).fill_nan(None),
    )
    texts, others = pl.col(pl.String), pl.exclude(pl.String)
    return cells.filter(pl.any_horizontal(~texts.is_in(MISSING), others.is_not_null()))


def below_header(cells: pl.DataFrame) -> tuple[list[str], pl.DataFrame]:
    """The name above each column of a grid of text, if any, and the rows of values."""
    cells = tidy(cells)
    top, first = _header(cells.head(HEAD).rows())
    header = [(name or "").lstrip("#").strip() for name in cells.row(top)]
    return header, cells[first:]


def number_kind(text: pl.Series, name: str) -> pl.DataType:
    """The type that holds this column as it is spelled. A key is decided on all its rows."""
    if text.count() and plain(name) not in KEYS:
        for kind in (pl.Int64(), pl.Float64()):
            if text.cast(kind, strict=False).count() == text.count():
                return kind
    return pl.String()


def table_of(
    header: list[str], body: pl.DataFrame, decimal: str | None, separator: str
) -> pl.DataFrame:
    """The columns that have names, as numbers where they can be."""
    if len(body) > 4 and any(column.tail(4).to_list() == _IMAGEJ_SUMMARY for column in body):
        body = body[:-4]
    used = [column.count() > 0 for column in body]
    # An index has no name, and comes first. Between spaces, its empty cell does not show.
    if separator == " " and not header[-1] and not body[:, -1].has_nulls() and _counts(body[:, 0]):
        header = ["", *header[:-1]]
    unnamed = [k + 1 for k, name in enumerate(header) if used[k] and not name and any(used[:k])]
    if unnamed:
        raise ValueError(
            f"column {unnamed[0]} has values but no name, as when a comma is both the separator "
            "and the decimal mark"
        )
    if separator == " " and sum(map(bool, header)) > sum(used):
        raise ValueError(
            f"the header has {sum(map(bool, header))} names for {sum(used)} columns of values: "
            "take the spaces out of the names, or separate the columns by tabs"
        )
    if repeated := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise ValueError(f"the header has {repeated[0]!r} twice")
    columns = [column.alias(name) for name, column in zip(header, body, strict=True) if name]
    texts = {column.name: column for column in columns if column.dtype == pl.String}
    commas = any(text.str.contains(r"^[+-]?\d*,\d+$").any() for text in texts.values())
    typed = {name: _typed(text, decimal, separator, commas) for name, text in texts.items()}
    return pl.DataFrame([typed.get(column.name, column) for column in columns])


def _counts(column: pl.Series) -> bool:
    """Whether a column numbers its rows, from 0 or from 1."""
    steps = column.cast(pl.Int64, strict=False) - pl.int_range(len(column), eager=True)
    return len(column) > 1 and steps.unique().to_list() in ([0], [1])


def _header(head: Sequence[Row]) -> tuple[int, int]:
    """The row that names the columns, and the first row of values."""
    numbers = [sum(map(_is_number, row)) for row in head]
    if not any(numbers):
        # Only a list of edges is all text.
        for k, row in enumerate(head[:-1]):
            if {"u", "v"} <= {plain(cell or "") for cell in row}:
                return k, k + 1
        raise ValueError("no row of numbers was found: check the separator, and the header")
    usual = Counter(count for count in numbers if count).most_common(1)[0][0]
    full = next(
        k
        for k, count in enumerate(numbers)
        if (count > usual / 2 and ((k and not numbers[k - 1]) or (k == 0 and all(numbers))))
        or count >= usual
    )
    if not (texts := [k for k in range(full) if not numbers[k]]):
        raise ValueError(
            "the file has no header: add a first row that names the columns, such as x, y, radius"
        )
    used = [any(column) for column in zip(*head[full:], strict=True)]
    top = max(texts, key=lambda k: _fitness(head[k], used))
    # Units or notes may follow the header, and the first rows of values may have empty cells.
    return top, next(
        k for k in range(top + 1, full + 1) if numbers[k] and _fits(head[k], head[full])
    )


def _is_number(cell: str | None) -> bool:
    return bool(cell and re.fullmatch(NUMBER, cell))


def _fits(row: Row, full: Row) -> bool:
    """Whether `row` has no text where the `full` row has a number."""
    cells = (cell for cell, model in zip(row, full, strict=True) if _is_number(model))
    return all(_is_number(cell) or (cell or "") in MISSING for cell in cells)


def _fitness(row: Row, used: Sequence[bool]) -> tuple[int, ...]:
    """How much a row of text looks like the header of the columns that are `used`."""
    named = sum(bool(cell) and own for cell, own in zip(row, used, strict=True))
    return named, sum(map(is_known, filter(None, row))), named - sum(map(bool, row))


def _typed(text: pl.Series, decimal: str | None, separator: str, commas: bool) -> pl.Series:
    """Numbers, if all of `text` is. `commas` says that the file has some between digits."""
    if text.count() and text.str.contains(r"^(0|-?[1-9][0-9]{0,17})$").all():
        return text.cast(pl.Int64)
    given = text = text.replace(MISSING, [None] * len(MISSING))
    if (spaced := text.str.contains(r"^[+-]?\d{1,3}([\s']\d{3})+([.,]\d*)?$")).any():
        text = text.str.replace_all(r"[\s']", "").zip_with(spaced, text)
    marked = text.filter(text.str.contains(",", literal=True))
    doubts = [(",", "comma", marked)] * (separator != ";")
    # In a workbook, which has no separator, a number with a point is already a number.
    if commas and separator:
        doubts.append((".", "point", text.filter(text.str.contains(r"^[^,]*\.[^,]*$"))))
    for mark, word, cells in doubts:
        grouped = rf"^[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+$"
        if decimal is None and len(cells) and cells.str.contains(grouped).all():
            raise ValueError(
                f"column {text.name!r} has {cells[0]!r}, where the {word} may mark thousands or "
                'decimals: pass decimal="." or ","'
            )
    if decimal == "," or (decimal is None and len(marked) and marked.str.contains(",[^.]*$").all()):
        digits = text.str.replace_all(".", "", literal=True)
        digits = digits if decimal and separator else digits.zip_with(text.str.contains(","), text)
        digits = digits.str.replace(",", ".")
    else:
        digits = text.str.replace_all(",", "", literal=True) if len(marked) else text
    for kind in (pl.Int64, pl.Float64)[not text.count() :]:
        if (numbers := digits.cast(kind, strict=False)).null_count() == text.null_count():
            # Samples 1.1 and 1.10 are two.
            merged = plain(text.name) in KEYS and numbers.n_unique() < given.n_unique()
            return given if merged else numbers
    return given
