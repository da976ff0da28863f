import numpy as np
import pytest

from numpy_sobel_mlp import InputError, load_dataset

TITLES = [f"pixel{i}" for i in range(784)]
HEADER = ["label", *TITLES]


@pytest.fixture
def rows(sample):
    table = np.c_[sample.labels[:12], sample.images[:12].reshape(12, -1)]
    return table.astype(str).tolist()


def text(rows, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


def fractions(rows, point="."):
    return [[row[0], *(f"{int(c) / 255:.4f}".replace(".", point) for c in row[1:])] for row in rows]


def load(tmp_path, content):
    (tmp_path / "digits.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_dataset(tmp_path / "digits.csv")


SPELLINGS = {
    "plain": text,
    "header": lambda rows: text([HEADER, *rows]),
    "numbered header": lambda rows: text([list(map(str, range(785))), *rows]),
    "1x1 header": lambda rows: text(
        [["Label", *(f"{i // 28}x{i % 28}" for i in range(784))], *rows]
    ),
    "semicolons": lambda rows: text([HEADER, *rows], ";"),
    "tabs": lambda rows: text(rows, "\t"),
    "spaces": lambda rows: text(rows, " "),
    "comma and space": lambda rows: text([HEADER, *rows], ", "),
    "BOM and CRLF": lambda rows: "\ufeff" + text(rows, end="\r\n"),
    "title": lambda rows: "My digits, 2026\n\n" + text([HEADER, *rows]),
    "padded title": lambda rows: text([["Digits", *[""] * 784], [""] * 785, *rows]),
    "blank rows": lambda rows: text(rows, end="\n\n") + ",,,\n",
    "trailing commas": lambda rows: text([HEADER, *rows], end=",\n"),
    "no last newline": lambda rows: text(rows).strip(),
    "quoted": lambda rows: text([[f'"{cell}"' for cell in row] for row in [HEADER, *rows]]),
    "quoted and spaced": lambda rows: text([[f'"{c}"' for c in row] for row in rows], ", "),
    "label last": lambda rows: text([row[1:] + row[:1] for row in [HEADER, *rows]]),
    "Ziffer last": lambda rows: text([r[1:] + r[:1] for r in [["Ziffer", *TITLES], *rows]]),
    "pandas index": lambda rows: text([["", *HEADER], *([str(i), *r] for i, r in enumerate(rows))]),
    "columns reversed": lambda rows: text([row[::-1] for row in [HEADER, *rows]]),
    "notes column": lambda rows: text([[*HEADER, "notes"], [*rows[0], "faint"], *rows[1:]]),
    "x before y": lambda rows: text([["y", *(f"x{i % 28}y{i // 28}" for i in range(784))], *rows]),
    "fractions": lambda rows: text(fractions(rows)),
    "decimal commas": lambda rows: text(fractions(rows, ","), ";"),
    "savetxt": lambda rows: text([[f"{int(cell):.18e}" for cell in row] for row in rows]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_data(tmp_path, sample, rows, spelling):
    data = load(tmp_path, SPELLINGS[spelling](rows))
    np.testing.assert_array_equal(data.images, sample.images[:12])
    assert [data.classes[label] for label in data.labels] == [row[0] for row in rows]


@pytest.mark.parametrize("delimiter", ",;")
def test_names_as_labels_do_not_make_the_first_row_a_header(tmp_path, rows, delimiter):
    names = ["A", "é", "#", "a,b"] * 3
    rows = [[f'"{name}"', *row[1:]] for name, row in zip(names, rows, strict=True)]
    data = load(tmp_path, text(rows, delimiter))
    assert [data.classes[label] for label in data.labels] == names


def test_a_file_of_many_blocks(tmp_path, sample):
    table = np.c_[sample.labels[:2100], sample.images[:2100].reshape(-1, 784)]
    data = load(tmp_path, text(table.astype(str).tolist()))
    np.testing.assert_array_equal(data.images, sample.images[:2100])
    np.testing.assert_array_equal(data.labels, sample.labels[:2100])


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("nan", "'nan'"),
        ("", "''"),
        ("256", "'256'"),
        ("-1", "'-1'"),
        ("1" * 12, "'1+'"),
        ("x", "'x'"),
    ],
)
def test_a_bad_pixel_is_located(tmp_path, rows, cell, words):
    rows[4][99] = cell
    with pytest.raises(InputError, match=f"digits.csv, row 6, column 100 is {words}"):
        load(tmp_path, text([HEADER, *rows]))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda rows: text([*rows[:7], rows[7][:-1], *rows[8:]]), "row 8 has 784 columns"),
        (lambda rows: text([*rows, rows[0][:9]]), "row 13 has 9 columns"),
        (lambda rows: text([rows[0][:99], *rows]), "has 99 columns"),
        (lambda rows: text([*rows[:2], ["", *rows[2][1:]]]), "row 3 has no label"),
        (lambda rows: text([row[1:] for row in rows]), "no label column"),
        (lambda rows: text([row[1:] for row in [HEADER, *rows]]), "no label column"),
        (lambda rows: text([["id", *TITLES], *rows]), "no label column"),
        (lambda rows: text([row[1:] + row[:1] for row in rows]), "If the label is last"),
        (lambda rows: text([HEADER]), "no images"),
        (lambda rows: text([["a", "b", *TITLES]]), "is the label 'a' or 'b'"),
        (lambda rows: "", "no row"),
        (lambda rows: text(rows).encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, rows, content, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, content(rows))
