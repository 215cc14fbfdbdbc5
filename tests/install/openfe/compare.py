"""Computes again, with OpenMM's own kernels, the energies that solvent_leg.py has stored. Prints JSON."""

import copy
import json
from pathlib import Path

import openmm
from openmmtools import multistate, states

import clusterpair

(storage,) = Path.cwd().rglob("simulation.nc")
reporter = multistate.MultiStateReporter(str(storage), "r", checkpoint_storage="checkpoint.chk")
last = reporter.read_last_iteration()
lambdas, _ = reporter.read_thermodynamic_states()
opencl = openmm.Platform.getPlatformByName("OpenCL")

clusterpair.enable()
probe = openmm.Context(lambdas[0].system, openmm.VerletIntegrator(1), opencl)
entries = clusterpair.describe(probe, everything=True)
clusterpair.disable()

# The engine may take a finer grid than OpenMM would.
(mesh,) = (entry["coulomb_mesh"] for entry in entries if entry["kind"] == "NonbondedForce")
assert mesh["curvature"] == 0, "the box must be small enough to keep OpenMM's splines"
system = copy.deepcopy(lambdas[0].system)
for force in system.getForces():
    if isinstance(force, openmm.NonbondedForce):
        force.setPMEParameters(mesh["alpha"], *mesh["size"])
stock = openmm.Context(system, openmm.VerletIntegrator(1), opencl, {"Precision": "double"})

expected = []
for replica in reporter.read_sampler_states(last):
    replica.apply_to_context(stock)
    expected.append(list(map(float, states.ThermodynamicState.reduced_potential_at_states(stock, lambdas))))

report = {
    "iterations": last,
    "engines": {entry["kind"]: entry["engine"] for entry in entries},
    "stock_engines": [entry["engine"] for entry in clusterpair.describe(stock, everything=True)],
    "stored": reporter.read_energies(last)[0].tolist(),
    "expected": expected,
}
print(json.dumps(report))
