"""Find the beat times in a table, as people and their programs save it."""

import csv
import re
import unicodedata
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
_DAMAGED = re.compile(r"nan|inf|#?n/a|#[a-z/0]+[!?]")  # what a spreadsheet leaves of a broken formula
_EMPTY = re.compile(r"[\s,;|\"':-]*|\s*(\\|```).*")
_TIME = re.compile(r"\b(time(stamp)?s?|sec(ond)?s?|onsets?|start|s|t|ms|milliseconds?)\b")
_NOT_A_MOMENT = re.compile(r"\b(end|duration|length|interval|signature|frames?|samples?|ticks?)\b")
_COUNT = re.compile(r"\b(bars?|measures?|count|index|number|no|nr|frames?|samples?|ticks?|bpm|tempo)\b")
_MILLISECONDS = re.compile(r"\b(ms|milliseconds?)\b")
_NAME_THE_COLUMN = "head the column of seconds with `time`"


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def times_in_table(text: str) -> list[float]:
    """Seconds from the column that the header names, or else from the first. Raises ValueError if unclear."""
    titles, rows = _read_rows(unicodedata.normalize("NFKC", text).lower())
    if not rows:
        if any(re.search(r"\d", " ".join(title.cells)) for title in titles):
            raise ValueError(f"no line holds seconds; line {titles[-1].line} is {titles[-1].cell(0)[:40]!r}")
        return []
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    header = titles[-1].cells if titles and len(titles[-1].cells) == width else [""] * width
    names = [re.sub(r"[\W_]+", " ", name) for name in header]
    column = _time_column(names, [[row.cell(index) for row in rows] for index in range(width)])
    for row in rows:
        if not _NUMBER.fullmatch(row.cell(column)):
            raise ValueError(f"line {row.line} has {row.cell(column)[:40]!r} where the seconds should be")
    unit = 1000 if _MILLISECONDS.search(names[column]) else 1
    return [_number(row.cell(column)) / unit for row in rows]


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))


def _read_rows(text: str) -> tuple[list[Row], list[Row]]:
    """The titles, of which the last may be a header, and the rows below them."""
    lines = {n: line for n, line in enumerate(text.splitlines(), 1) if not _EMPTY.fullmatch(line)}
    comments = {n for n, line in lines.items() if line.lstrip()[0] == "#" and not _DAMAGED.match(line)}
    separator = _separator([line for n, line in lines.items() if n not in comments])
    titles: list[Row] = []
    rows: list[Row] = []
    for n, line in lines.items():
        row = Row(n, _cells(line.lstrip("# ") if n in comments else line, separator))
        has_number = any(_NUMBER.fullmatch(cell) or _DAMAGED.fullmatch(cell) for cell in row.cells)
        if n in comments or not (rows or has_number):
            titles += [] if rows else [row]
        elif len(rows) < 5 and not has_number and _TIME.search(line) and all(map(_has_words, rows)):
            titles, rows = [row], []  # what came before the header was a title with a number in it
        else:
            rows.append(row)
    if len(rows) > 2 and _has_words(rows[0]) and not any(map(_has_words, rows[1:])):
        is_title = _NUMBER.fullmatch(rows[0].cell(0)) or len(rows[0].cells) != len(rows[1].cells)
        rows = rows[1:] if is_title else rows
    return titles, rows


def _has_words(row: Row) -> bool:
    return any(re.search(r"[^\W\d]{2}", cell) for cell in row.cells)


def _separator(lines: list[str]) -> str:
    numeric = [line.strip().replace('"', "") for line in lines if re.match(r"[\s\"'|]*[-+.]?\d", line)]
    for separator in "\t;|":
        if 2 * sum(separator in line for line in lines) > len(lines):
            return separator
    if not any("," in line for line in numeric or lines):
        return " "
    if numeric and all(re.fullmatch(r"(\d+(,\d+)?|[^\d,.]+)( +[^ ,.]+(,\d+)?)*", line) for line in numeric):
        if any(line.count(",") == 1 and _TIME.search(line) for line in lines[:1]):
            return ","
        if all(re.fullmatch(r"\d+,\d", line) for line in numeric):
            raise ValueError(f"{numeric[0]!r} may be one number or two columns; use a decimal point")
        return " "  # the commas are decimal
    return ","


def _cells(line: str, separator: str) -> list[str]:
    line = re.sub(r"\s+(?=[(\[])", "_", line.strip(" |"))  # a unit belongs to its name: "time (s)"
    if separator == " ":
        line = " ".join(line.split())
    return [cell.strip(" '") for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _time_column(names: list[str], columns: list[list[str]]) -> int:
    numeric = {
        index: numbers
        for index, cells in enumerate(columns)
        if 2 * len(numbers := [_number(cell) for cell in cells if _NUMBER.fullmatch(cell)]) >= len(cells)
    }
    rising = [i for i, values in numeric.items() if not _counts(values) and values == sorted(set(values))]
    named = [i for i in numeric if _TIME.search(names[i]) and not _NOT_A_MOMENT.search(names[i])]
    named = [i for i in named if not _counts(numeric[i]) or not rising]
    if len(named) > 1 and named[0]:
        raise ValueError(f"columns {named[0] + 1} and {named[1] + 1} are both named as times; keep one")
    if named:
        return named[0]
    first = numeric.get(0, [])
    whole_seconds = first == sorted(set(first)) and all(value.is_integer() for value in first)
    headed_as_count = _COUNT.search(names[0]) and (len(names) > 1 or whole_seconds)
    if headed_as_count or (_counts(first) and (rising or "beat" in names[0] or not whole_seconds)):
        raise ValueError(f"its first column counts beats or bars, not seconds; {_NAME_THE_COLUMN}")
    return 0


def _counts(values: list[float]) -> bool:
    """Whether they run as 1 2 3 4 5, 1 2 3 4 1, 1 1 1 1 2 or 1.3 1.4 2.1 do."""
    if len(values) < 3:
        return False
    if all(value.is_integer() for value in values):
        return all(after - before in (0, 1) or after in (0, 1) for before, after in pairwise(values))
    tenths = [round(10 * value, 6) for value in values]
    steps = [(after == before + 1, after == before // 10 * 10 + 11) for before, after in pairwise(tenths)]
    return all(map(any, steps)) and any(next_beat for next_beat, _ in steps)
