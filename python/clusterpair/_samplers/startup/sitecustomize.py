"""`run` puts this folder on PYTHONPATH, to reach the samplers of programs that never import ClusterPair."""

import importlib.util
import os
import sys

FOLDER = os.path.dirname(__file__)  # noqa: PTH120, because pathlib is slow to import


def request_adapters() -> None:
    """Under its own name, so that the package finds it loaded, but without the package and OpenMM."""
    name = "clusterpair._samplers.hooks"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, FOLDER + "/../hooks.py")
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    sys.modules[name].request("run")


if sys.version_info >= (3, 10):  # noqa: UP036, because the program may start any Python
    request_adapters()

# Give way to the sitecustomize that this one hides. Python expects an ImportError if there is none.
sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
del sys.modules["sitecustomize"]
importlib.import_module("sitecustomize")
