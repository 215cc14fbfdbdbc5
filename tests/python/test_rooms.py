"""The check that the engine's includes run one way."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SRC = "platforms/opencl/src"


def check(root):
    command = [sys.executable, ROOT / ".ci/check_rooms.py", root]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_engine_passes():
    result = check(ROOT)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_folder_without_the_engine_fails(tmp_path):
    result = check(tmp_path)
    assert result.returncode == 1
    assert "has no files" in result.stderr


@pytest.mark.parametrize(
    ("file", "line", "words"),
    [
        (f"{SRC}/model/new.c", '#include "terms/term.h"', "comes after model/"),
        (f"{SRC}/model/new.c", '#include "model/../terms/term.h"', "comes after model/"),
        (f"{SRC}/model/new.c", "#  include <terms/term.h>", "comes after model/"),
        (f"{SRC}/model/new.c", '#include "kernels/terms/layout.h"', "comes after model/"),
        (f"{SRC}/evaluation/new.c", '#include "clusterpair/queries.h"', "comes after evaluation/"),
        (f"{SRC}/atoms/new.c", "{cp_source_atoms_layout, cp_source_mesh_layout}", "comes after atoms/"),
        (f"{SRC}/mesh/new.c", "cp_source_minimizer_layout", "is in dynamics/"),
        ("kernels/list/new.h", '#include "kernels/pairs/layout.h"', "comes after list/"),
        (f"{SRC}/queries/new.c", '#include "evaluation/state.h"', "hidden from queries/"),
        (f"{SRC}/attic/new.c", "", "in no room"),
        ("kernels/new.cl", "", "in no room"),
        (f"{SRC}/dynamics/new.c", '#include "openmm/Vec3.h"', "in no room"),
        (f"{SRC}/dynamics/new.c", "#include <OpenMMCWrapper.h>", "in no room"),
        ("platforms/opencl/include/clusterpair/new.h", "#include <openmm/Vec3.h>", "in no room"),
        ("platforms/opencl/include/clusterpair/new.h", '#include "device/error.h"', "not public"),
    ],
)
def test_a_wrong_use_fails(file, line, words, tmp_path):
    for folder in ["kernels", "platforms"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(line + "\n")
    result = check(tmp_path)
    assert result.returncode == 1
    [complaint] = result.stderr.splitlines()
    assert file in complaint
    assert words in complaint
