"""Time and memory beside peers, in the same run. Each module's `rows()` yields table rows."""
