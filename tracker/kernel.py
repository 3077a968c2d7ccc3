"""The one way in which loops are compiled."""

import pickletools
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_INSTALLATION = f"_{int(Path(__file__).stat().st_mtime):x}"
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # Everything that lets loops vectorise, but not the promise that there are no infinities.
    "fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    The cache misses edits to a callee or a constant in another file. So kernels that call each other share
    a file, and each installation has its own cache: touching this file starts a new one.
    """
    function.__qualname__ += _INSTALLATION
    try:
        compiled = njit(cache=True, **_OPTIONS)(function)
        if compiled is not function:  # as it is with NUMBA_DISABLE_JIT
            _discard_damaged(cast(Any, compiled).stats.cache_path)
        return cast(Function, compiled)
    except (RuntimeError, OSError):  # there is no cache that we can write to, or mend
        return cast(Function, njit(**_OPTIONS)(function))


def subkernel(function: Function) -> Function:
    """A function that only kernels call. Having no way in from Python, it compiles much faster."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, njit(**options)(function))


def is_compiled(function: Callable[..., Any]) -> bool:
    """Whether an earlier run left machine code for a kernel, so that its first call will be quick."""
    folder = cast(Any, function).stats.cache_path
    return folder is not None and any(Path(folder).glob(f"*.{function.__qualname__}-*.nbi"))


@cache
def _discard_damaged(folder: str) -> None:
    """numba makes a missing cache file again, but raises for ever on one that a power cut left unfinished."""
    for path in Path(folder).glob(f"*{_INSTALLATION}-*.nb[ic]"):
        if not _is_whole(path):
            path.unlink(missing_ok=True)


def _is_whole(path: Path) -> bool:
    """An index is two pickles, and machine code one. Loading them would import what is being imported."""
    try:
        with path.open("rb") as file:
            for _ in range(2 if path.suffix == ".nbi" else 1):
                for _ in pickletools.genops(file):
                    pass
    except (OSError, ValueError):
        return False
    return True
