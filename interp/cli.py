"""The `dostat` program."""

import io
import os
import sys
from typing import NoReturn

from interp.frontends import process


def _dispatch(words: list[str]) -> int:
    """The commonest use, a do-file and no options, does not wait for the parser of options to be built."""
    rest = words[1:] if words[:1] == ["run"] else words
    if rest and rest[0].endswith(".do") and not any(word.startswith("-") for word in rest):
        from interp.frontends.runner import run_file

        return run_file(rest[0], rest[1:], keep_going=False)
    from interp.frontends.command_line import dispatch

    return dispatch(words)


def main() -> NoReturn:
    process.set_up()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("--Break--\nr(1);")
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        status = 141
    process.end(status)
