"""The one exception for a mistake that the user can put right."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the way out."""
