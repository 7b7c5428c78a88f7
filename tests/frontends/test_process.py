import subprocess
import sys

import pytest

SCRIPT = """
import atexit, sys
from interp.frontends import process
process.set_up()
import lark, tempfile as early
assert "_hashlib" not in sys.modules
import ast
assert "parse" in dir(ast)
early.tempdir = "elsewhere"
import tempfile
from hashlib import sha256
assert tempfile.gettempdir() == early.gettempdir() == "elsewhere"
atexit.register(print, sha256(b"abc").hexdigest()[:8], end="")
process.end(3)
"""


@pytest.mark.parametrize("library", ["pandas", "matplotlib.figure", "scipy.stats", "pyarrow.compute", "docx"])
def test_libraries_load_in_such_a_process(library):
    script = f"from interp.frontends import process; process.set_up(); import {library}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_deferred_modules_work_and_exit_handlers_run():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (3, "ba7816bf", "")  # FIPS 180's first example
