"""Three ways to name a glyph (a network, an SVM, templates) behind one interface."""
