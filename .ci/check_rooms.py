"""Checks that the engine's rooms use only earlier ones, and nothing of OpenMM.

Usage: check_rooms.py ROOT
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The folders of the engine's src/ and of kernels/. Each may use itself and those before it.
ROOMS = [
    *("device", "model", "formula"),
    *("atoms", "list", "terms", "pairs", "mesh", "bonded", "collective"),
    *("evaluation", "dynamics", "queries", "simulation", "replicas", "self_check"),
]
# A public header belongs to the room of its name, or to the one given here. The others serve every room.
PUBLIC_HEADERS = dict.fromkeys(
    ["barostat", "coordinates", "host", "integrator", "minimizer", "program", "simulation"], "dynamics"
)
# Headers that a later room must do without. The queries have evaluation/view.h.
HIDDEN = {"queries": ["evaluation/state.h"]}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.*?)[>"]')
# C's, POSIX's and OpenCL's. None of OpenMM's has such a name.
SYSTEM_HEADER = re.compile(r"(CL/|sys/)?[a-z0-9_]+\.h")


def room_of_header(header: str) -> str:
    folder, _, rest = header.removeprefix("kernels/").partition("/")
    if folder != "clusterpair":
        return folder
    name = Path(rest).stem
    return PUBLIC_HEADERS.get(name, name if name in ROOMS else ROOMS[0])


def uses(line: str, sources: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each header or kernel source that the line names, and its room."""
    if match := INCLUDE.match(line):
        header = posixpath.normpath(match[2])
        if header != "kernel_sources.h" and not (match[1] == "<" and SYSTEM_HEADER.fullmatch(header)):
            yield header, room_of_header(header)
    for name in re.findall(r"\bcp_source_\w+", line):
        yield name, sources.get(name, "")


def complaints(path: Path, room: str | None, sources: dict[str, str]) -> Iterator[str]:
    """A file without a room is a public header, and may use only its like."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        for name, used in uses(line, sources):
            if used not in ROOMS:
                yield f"{path}:{number}: {name} is in no room of the engine"
            elif room is None:
                if not name.startswith("clusterpair/"):
                    yield f"{path}:{number}: {name} is not public"
            elif ROOMS.index(used) > ROOMS.index(room):
                yield f"{path}:{number}: {name} is in {used}/, which comes after {room}/"
            elif name in HIDDEN.get(room, []):
                yield f"{path}:{number}: {name} is hidden from {room}/"


def check(root: Path) -> Iterator[str]:
    engine, kernels = root / "platforms/opencl", root / "kernels"
    folders = [kernels, engine / "src", engine / "include"]
    files = {folder: sorted(path for path in folder.rglob("*") if path.is_file()) for folder in folders}
    # As EmbedKernels.cmake names them.
    sources = {
        f"cp_source_{path.parent.name}_{path.stem}": path.relative_to(kernels).parts[0]
        for path in files[kernels]
    }
    for folder, paths in files.items():
        if not paths:
            yield f"{folder} has no files"
        for path in paths:
            room = None if folder.name == "include" else path.relative_to(folder).parts[0]
            if room is None or room in ROOMS:
                yield from complaints(path, room, sources)
            else:
                yield f"{path} is in no room of the engine"


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]))) or 0)
