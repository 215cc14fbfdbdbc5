"""What a user can send us about a device. It names no user, host or folder."""

import json
import math
import os
import platform
from dataclasses import asdict
from pathlib import Path
from typing import Any

import openmm

from .. import __version__
from .._devices import Device
from .compare import Outcome

VARIABLES = [
    "CLUSTERPAIR_LANES",
    "CLUSTERPAIR_LAUNCHES",
    "CLUSTERPAIR_SELF_CHECK",
    "CLUSTERPAIR_STEP",
    "POCL_WORK_GROUP_METHOD",
]


class Report:
    """It is written at every change, so that a driver that crashes leaves the part before."""

    def __init__(self, path: Path | None, properties: dict[str, str]) -> None:
        self._path = path
        self._content: dict[str, Any] = {}
        self.note(
            verdict="unfinished",
            clusterpair=__version__,
            openmm=openmm.__version__,
            python=platform.python_version(),
            system=platform.platform(),
            variables={name: os.environ[name] for name in VARIABLES if name in os.environ},
            properties=properties,
            relative_errors={},
        )

    def note(self, **entries: object) -> None:
        self._content.update(entries)
        if self._path:
            self._path.write_text(json.dumps(self._content, indent=2) + "\n")

    def note_devices(self, devices: list[Device]) -> None:
        self.note(devices=list(map(asdict, devices)))

    def note_outcome(self, outcome: Outcome) -> None:
        # JSON has no NaN.
        errors = {
            name: error if math.isfinite(error) else str(error) for name, error in outcome.errors.items()
        }
        self.note(relative_errors={**self._content["relative_errors"], outcome.part: errors})
