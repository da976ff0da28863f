"""What every command shares: how it parses its arguments, and how it fails."""

import argparse
import io
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from .errors import InputError


class Parser(argparse.ArgumentParser):
    """The arguments of `python -m numpy_sobel_mlp.NAME`."""

    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(prog=f"python -m numpy_sobel_mlp.{name}", description=description)

    def add_output(self) -> None:
        """The options that `files.output_folder` acts on."""
        self.add_argument("--out", metavar="DIR", help="(default: a new folder under runs/)")
        self.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def at_least(least: int) -> Callable[[str], int]:
    """An argument type: a whole number from `least` up."""

    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return number


def complain(error: Exception) -> None:
    """Print a user's mistake, or the system's refusal, as one line."""
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    print("error:", " ".join(message.splitlines()), file=sys.stderr)


def run(main: Callable[[], int | None]) -> NoReturn:
    """Run a command's `main` and exit: with status 2 and no traceback on a user's mistake."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            status = main()
        finally:  # also after --help, which exits by itself
            _flush()
    except BrokenPipeError:  # as in `... | head`
        status = 141
    except (InputError, OSError, FloatingPointError) as error:
        complain(error)
        status = 2
    except MemoryError:
        complain(InputError("out of memory. Close other programs, or use fewer images."))
        status = 2
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        status = 130
    sys.exit(status)


def _flush() -> None:
    """Send what is left of the output now. Python's own last try would fail with a traceback."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise
