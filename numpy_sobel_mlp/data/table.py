"""CSV files: a row for each image, with a label and 784 pixels."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..nn import Array
from .dataset import Part, check_count

PIXELS = 784
MAX_LINE = 100_000  # characters; a row of long decimals has about 20,000
LABEL_TITLE = re.compile(r"labels?|class(es)?|target|y|digit|letter|char(acter)?|category")
ROW_NUMBER_TITLE = re.compile(r"|unnamed: 0|index|(image|row)?_?id")
PADDING = ' \t\r\n,;|"'

Row = tuple[int, str]  # a line's number in the file, and its text


def read_csv(path: Path) -> Part:
    """Read a table with or without a header. Titles above it and blank rows are skipped."""
    try:
        rows = _rows(path)
        first = next((row for row in rows if not _is_title(row[1])), None)
        if first is None:
            raise InputError(f"{path.name} has no row with a label and {PIXELS} pixels.")
        table = Table(path.name, max(",;\t| ", key=lambda d: _weight(first[1], d)))
        if not table.read_header(table.cells(first[1])):
            rows = itertools.chain([first], rows)
        blocks: list[tuple[Array, Array]] = []
        while block := list(itertools.islice(rows, 1000)):
            blocks.append(table.parse(block))
            check_count(1000 * len(blocks), path.name)
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    if not blocks:
        raise InputError(f"{path.name} has a header but no images.")
    pixels, codes = (np.concatenate(arrays) for arrays in zip(*blocks, strict=True))
    if table.label == 0 and len(table.names) == 1 and np.ptp(pixels[:, -1]) > 0:
        raise InputError(
            f"{path.name} has the same value all down its first column, where the label goes. "
            "If the label is last, add a header row that calls that column 'label'."
        )
    return Part(path.name, pixels, np.array(list(table.names))[codes])


def _rows(path: Path) -> Iterator[Row]:
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise InputError(f"{path.name}, row {number} is over {MAX_LINE:,} characters long.")
            if line.strip(PADDING):
                yield number, line.rstrip("\n")


def _is_title(line: str) -> bool:
    """A row of pixels, even a cut one, has many numbers, and a header has many cells."""
    cells = re.split(r'[,;\t| "]+', line.strip(PADDING))
    return len(cells) < PIXELS // 2 and sum(map(_is_number, cells)) < 20


def _weight(line: str, delimiter: str) -> tuple[bool, int]:
    """Of the characters that occur often enough, commas and spaces may be part of a cell."""
    return line.count(delimiter) >= max(map(line.count, ",;\t| ")) / 3, " ,|\t;".index(delimiter)


@dataclass
class Table:
    """Which column is which, and the labels seen so far."""

    name: str
    delimiter: str
    width: int = PIXELS + 1
    label: int = 0
    skipped: int = 0  # 1 if the first column numbers the rows
    names: dict[str, int] = field(default_factory=dict)

    def cells(self, line: str) -> list[str]:
        (cells,) = csv.reader([self.trim(line)], delimiter=self.delimiter, skipinitialspace=True)
        return [cell.strip() for cell in cells]

    def trim(self, line: str) -> str:
        line = line.strip(" ").rstrip(self.delimiter)
        decimal_commas = self.delimiter != "," and "," in line
        return re.sub(r",(?=\d)", ".", line) if decimal_commas else line

    def read_header(self, cells: list[str]) -> bool:
        """Learn the layout from the first row. Returns whether that row is a header."""
        middle = cells[2:-1]
        counts_up = all(cell.isdecimal() for cell in middle) and len(set(middle)) > 256
        is_header = counts_up or sum(map(_is_number, middle)) < len(middle) / 2
        if is_header:
            titles = [cell.lower() for cell in cells]
            self.skipped = int(bool(ROW_NUMBER_TITLE.fullmatch(titles[0])))
            self.width += self.skipped
            named = [i for i, title in enumerate(titles) if LABEL_TITLE.fullmatch(title)]
            # Pixels' titles are numbered, so a last title with no digit is the label's.
            last = not re.search(r"\d", titles[-1]) and re.search(r"\d", titles[self.skipped])
            self.label = named[0] if named else len(titles) - 1 if last else self.skipped
        if len(cells) == self.width - 1:
            raise InputError(
                f"{self.name} has no label column, or lacks a pixel: each row needs a label and "
                f"{PIXELS} pixels. (Kaggle's test.csv has no labels; use its train.csv.)"
            )
        if len(cells) != self.width:
            raise InputError(
                f"{self.name} has {len(cells)} columns, not {self.width} (a label and {PIXELS} "
                "pixels). For other sizes, use a folder of pictures with a subfolder per class."
            )
        return is_header

    def parse(self, rows: list[Row]) -> tuple[Array, Array]:
        """The pixels and label codes of some rows."""
        lines = [self.trim(line) for _, line in rows]
        whole = not "".join(lines).encode().translate(None, b"0123456789,;\t| ")
        words: dict[int | str, Any] = {0: len} if self.skipped else {}  # any number will do
        try:
            values: Array = np.loadtxt(
                lines,
                np.int32 if whole else np.float32,  # whole numbers parse three times faster
                comments=None,
                delimiter=self.delimiter.strip(" ") or None,
                quotechar='"',
                converters=words | {self.label: self.code},
                ndmin=2,
                encoding=None,
            )
        except ValueError:
            values = np.empty((0, 0))
        if values.shape != (len(rows), self.width):  # spaces before quotes, or a real fault
            values = np.array([self.parse_slowly(*row) for row in rows], np.float32)
        pixels = np.delete(values, [self.label, *range(self.skipped)], axis=1)
        bad = ~((pixels >= 0) & (pixels <= 255)).all(axis=1)
        if bad.any():
            self.parse_slowly(*rows[bad.argmax()])
        return pixels.astype(np.uint8 if whole else np.float32), values[:, self.label].astype(int)

    def code(self, label: str) -> int:
        label = label.strip()
        if not label or '"' in label[:-1]:
            raise ValueError(label)
        return self.names.setdefault(label, len(self.names))

    def parse_slowly(self, number: int, line: str) -> list[float]:
        """One row, cell by cell, so that a fault can be named."""
        where, cells = f"{self.name}, row {number}", self.cells(line)
        if len(cells) != self.width:
            raise InputError(
                f"{where} has {len(cells)} columns; the others have {self.width} (a label and "
                f"{PIXELS} pixels). Was the download cut short?"
            )
        if not cells[self.label]:
            raise InputError(f"{where} has no label. Fill it in, or delete the row.")
        cells[self.label] = str(self.names.setdefault(cells[self.label], len(self.names)))
        for column, cell in enumerate(cells[self.skipped :], self.skipped):
            if column != self.label and not (_is_number(cell) and 0 <= float(cell) <= 255):
                raise InputError(
                    f"{where}, column {column + 1} is {cell[:20]!r}. "
                    "Pixels must be numbers from 0 to 255, or from 0 to 1."
                )
        return [0.0] * self.skipped + [float(cell) for cell in cells[self.skipped :]]


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
