"""From a picture of writing to its text. Start with page.py, which calls each stage in turn."""

from pathlib import Path

from .page import Glyph, Reading, read_text

PICTURES = Path(__file__).parent / "pictures"  # samples, made by training/samples.py

__all__ = ["PICTURES", "Glyph", "Reading", "read_text"]
