"""From a picture of writing to its text. Start with page.py, which calls each stage in turn."""

from .page import Glyph, Reading, read_text

__all__ = ["Glyph", "Reading", "read_text"]
