"""A real OpenFE protocol, unedited, on the engine. Needs the network."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from environments import CHECKOUT, CONDA, create_with_conda

SCRIPTS = Path(__file__).parent / "openfe"
# With openmmtools 0.25. The solver also allows sets that do not import.
OPENFE = ["openfe=1.9.1", "openff-toolkit=0.18", "numpy=2.3"]


@pytest.mark.exhaustive
def test_solvent_leg_has_stock_energies_at_every_lambda(tmp_path):
    conda = create_with_conda(tmp_path, "python=3.12", "pip", "pocl-cpu=7.1", *OPENFE)
    # OpenFE's package asks for an older OpenMM than the plugin needs, and works with this one.
    conda.run(CONDA, "remove", "--yes", "--force", "--prefix", conda.prefix, "openmm")
    conda.pip("install", "--no-deps", "openmm==8.6.1")
    conda.pip("install", "--no-deps", CHECKOUT)

    command = [conda.python, "-m", "clusterpair", "run", "--redirect", "--require-engine"]
    leg = conda.try_to_run(*command, SCRIPTS / "solvent_leg.py")
    assert leg.returncode == 0, leg.stderr
    line, *others = (line for line in leg.stderr.splitlines() if line.startswith("ClusterPair:"))
    assert others == ["ClusterPair: HybridRepexSampler advances its replicas together."]
    assert "the request for CUDA runs through OpenCL" in line and "mixed precision" in line

    report = json.loads(conda.run(conda.python, SCRIPTS / "compare.py").splitlines()[-1])
    assert report["engines"]["NonbondedForce"] == report["engines"]["CustomNonbondedForce"] == "clusterpair"
    assert set(report["stock_engines"]) == {"openmm"} and report["iterations"] == 10
    stored, expected = np.array(report["stored"]), np.array(report["expected"])
    assert stored.shape == (5, 5)
    assert stored == pytest.approx(expected, rel=1e-5)
    # In kT. The free energy rests on the differences between the states.
    differences = expected - expected[:, :1]
    assert stored - stored[:, :1] == pytest.approx(differences, rel=1e-5, abs=5e-3)
    assert np.abs(differences).max() > 1
    shutil.rmtree(conda.prefix)
