"""Loads the plugin, and calls its C API."""

import ctypes
import operator
import os
import warnings
from pathlib import Path
from typing import Any

import openmm

PACKAGE_DIR = Path(__file__).resolve().parent

# With PoCL's default method the engine's forces are wrong, and OpenMM's own minimizer crashes.
os.environ.setdefault("POCL_WORK_GROUP_METHOD", "cbs")


def _load() -> ctypes.CDLL:
    loader = ctypes.CDLL(str(PACKAGE_DIR / "libOpenMMClusterPairPlugin.so"))
    loader.clusterpair_load.restype = ctypes.c_char_p
    if refusal := loader.clusterpair_load():
        raise ImportError(refusal.decode(errors="replace"), name=__package__)
    loaded = ctypes.CDLL("libOpenMMClusterPair.so")  # the copy that the loader has just opened
    loaded.OpenMM_ClusterPair_getLastError.restype = ctypes.c_char_p
    loaded.OpenMM_ClusterPair_getVersion.restype = ctypes.c_char_p
    return loaded


def _warn(text: bytes) -> bool:
    """Gives False in place of an exception, which cannot pass through the library."""
    try:
        warnings.warn(text.decode(errors="replace"), RuntimeWarning, stacklevel=3)
    except RuntimeWarning:
        return False
    return True


_WARNING_HANDLER = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_char_p)(_warn)
library = _load()
library.clusterpair_set_warning_handler(_WARNING_HANDLER)
VERSION: str = library.OpenMM_ClusterPair_getVersion().decode()


def call(function: str, *arguments: Any) -> None:
    """Call a C function that returns a status. The arguments must be ctypes objects."""
    if getattr(library, function)(*arguments) != 0:
        raise openmm.OpenMMException(library.OpenMM_ClusterPair_getLastError().decode(errors="replace"))


def call_for_text(function: str, *arguments: Any) -> str:
    """Call a C function whose last parameter receives a string."""
    text = ctypes.c_char_p()
    call(function, *arguments, ctypes.byref(text))
    return (text.value or b"").decode(errors="replace")


def handle(wrapper: Any, expected: type) -> ctypes.c_void_p:
    """The address of the C++ object behind one of OpenMM's Python objects."""
    if not isinstance(wrapper, expected):
        raise TypeError(f"expected an OpenMM {expected.__name__}, not {type(wrapper).__name__}")
    return ctypes.c_void_p(int(wrapper.this))  # type: ignore[attr-defined]


def c_int(value: int) -> ctypes.c_int:
    """A C int that refuses what ctypes would silently wrap around."""
    converted = ctypes.c_int(operator.index(value))
    if converted.value != value:
        raise OverflowError(f"{value} does not fit in a C int")
    return converted
