"""scikit-build-core's backend, which here asks for OpenMM only if the user has none to build against."""

import os
import subprocess
import sys
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import build_sdist, build_wheel, get_requires_for_build_sdist

__all__ = ["build_sdist", "build_wheel", "get_requires_for_build_sdist", "get_requires_for_build_wheel"]


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    # -E looks past pip's isolated build environment, at the packages that the user has.
    probe = subprocess.run([sys.executable, "-E", "-c", "import openmm"], capture_output=True, check=False)
    has_openmm = probe.returncode == 0 or "OPENMM_DIR" in os.environ
    # The same requirement as the package's, so the installer picks the same release for both.
    return [*build.get_requires_for_build_wheel(config_settings), *([] if has_openmm else ["openmm>=8.5"])]
