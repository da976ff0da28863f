"""How the bundled models are made: write lines, photograph them, and learn from the marks."""
