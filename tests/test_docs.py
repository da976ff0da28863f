"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.slow
def test_the_api_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {}
    for block in blocks("docs/api.md", "python"):
        exec(block, scope)
    assert max(scope["history"].history["val_accuracy"]) > 0.9
    assert scope["run"].metrics["pieces"] == ["MyReLU"]


@pytest.mark.slow
def test_the_command_examples(command):
    lines = blocks("docs/commands.md", "sh")
    assert len(lines) == 3
    for line in lines:
        done = command(*shlex.split(line.removeprefix("python -m numpy_sobel_mlp.")))
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
