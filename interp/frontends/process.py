"""Sets up and ends a process that is dostat's alone. The Python interface leaves its host's as it is."""

import atexit
import gc
import os
import sys
import threading
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

# They only attach docstrings, which no do-file can read, and take a tenth of numpy's import.
_NUMPY_DOCUMENTATION = ("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars")
# numpy, scipy and lark import these for work that a do-file seldom asks of them.
_SELDOM_USED = (
    "ast",
    "getpass",
    "hashlib",
    "ipaddress",
    "linecache",
    "pkgutil",
    "platform",
    "shutil",
    "subprocess",
    "sysconfig",
    "tempfile",
    "tokenize",
)
_loading = threading.Lock()


class _Deferred(ModuleType):
    """Stands in for a module until something in it is used. `import` would wake importlib's LazyLoader."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_loaded(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_loaded(self), name, value)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """For dir(), vars() and `import *`."""
        return vars(_loaded(self))


def _loaded(stand_in: _Deferred) -> ModuleType:
    with _loading:
        if sys.modules.get(stand_in.__name__) is stand_in:
            del sys.modules[stand_in.__name__]
    return import_module(stand_in.__name__)


def set_up() -> None:
    """Call it before numpy is imported."""
    # Work is spread over threads by block; BLAS's own pool would only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    for name in _NUMPY_DOCUMENTATION:
        sys.modules.setdefault(name, ModuleType(name))
    for name in _SELDOM_USED:
        sys.modules.setdefault(name, _Deferred(name))


def end(status: int) -> NoReturn:
    """Exit handlers run, but objects are not freed one by one, which is a twentieth of a short run."""
    if threading.active_count() > 1:
        sys.exit(status)
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
