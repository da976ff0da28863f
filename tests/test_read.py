import json
import shutil

import pytest
from PIL import Image

from numpy_sobel_mlp import InputError, save_model, train_recipe
from numpy_sobel_mlp.read import main
from numpy_sobel_mlp.reader import PICTURES

ZIP, THREE = str(PICTURES / "zip.jpg"), str(PICTURES / "three.jpg")


def test_one_image_prints_bare_lines_and_several_are_named(capsys):
    assert main([ZIP]) == 0
    assert capsys.readouterr().out == "90417\n"
    main([ZIP, THREE])
    assert capsys.readouterr().out == f"{ZIP}: 90417\n{THREE}: 3\n"


def test_a_bad_file_gets_one_line_and_the_rest_are_read(command, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.4")
    Image.new("L", (99, 99), 255).save(tmp_path / "blank.png")
    done = command("read", "scan.pdf", ZIP, "--json", "missing.png", "blank.png")
    assert done.returncode == 2
    pdf, missing = done.stderr.splitlines()
    assert "scan.pdf is a PDF" in pdf
    assert "missing.png" in missing
    read, blank = map(json.loads, done.stdout.splitlines())
    assert (read["file"], read["text"]) == (ZIP, "90417")
    assert [glyph["character"] for glyph in read["glyphs"]] == list("90417")
    assert set(read["glyphs"][0]) == {"character", "confidence", "box", "line"}
    assert blank == {"file": "blank.png", "text": "", "glyphs": []}


def test_a_model_file(few, tmp_path, capsys):
    save_model(train_recipe("svm", few, verbose=False).model, tmp_path / "svm.npz")
    main([THREE, "--model", str(tmp_path / "svm.npz"), "--json"])
    (glyph,) = json.loads(capsys.readouterr().out)["glyphs"]
    assert (glyph["character"], glyph["confidence"]) == ("3", 1)  # it won all nine duels


def test_annotate_keeps_namesakes_apart_and_replaces_nothing(tmp_path):
    Image.new("L", (99, 99), 255).save(tmp_path / "zip.png")
    arguments = [ZIP, str(tmp_path / "zip.png"), "--annotate", str(tmp_path / "out")]
    main(arguments)
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"zip.read.png", "zip.stages.png", "zip-2.read.png", "zip-2.stages.png"}
    colours = Image.open(tmp_path / "out" / "zip.read.png").getcolors(10_000)
    assert any(colour == (0x0B, 0x7A, 0x53) for _, colour in colours)
    with pytest.raises(InputError, match="--overwrite"):
        main(arguments)
    assert main([*arguments, "--overwrite"]) == 0


def test_annotate_never_replaces_an_input(tmp_path):
    other = shutil.copy(THREE, tmp_path / "zip.read.png")
    with pytest.raises(InputError, match="an image to read"):
        main([ZIP, str(other), "--annotate", str(tmp_path), "--overwrite"])
    assert other.read_bytes() == (PICTURES / "three.jpg").read_bytes()
