"""Systems with CustomNonbondedForces, and their comparison with the Reference platform."""

import numpy as np
import openmm
import pytest

import clusterpair
from host_support import plain_copy
from samples import TRICLINIC_BOX, chains_and_ions
from support import TOLERANCE, assert_agree, create_context, plain, reference_context, result_of

Custom = openmm.CustomNonbondedForce
LENNARD_JONES = "4*eps*((sig/r)^12 - (sig/r)^6); sig = (sigma1 + sigma2)/2; eps = sqrt(epsilon1*epsilon2)"
SOFT_CORE = (
    "lambda^power*4*eps*x*(x - 1); x = 1/(0.5*(1 - lambda) + (r/sig)^6);"
    "sig = (sigma1 + sigma2)/2; eps = sqrt(epsilon1*epsilon2)"
)


def sample(method=Custom.CutoffPeriodic, keeps_nonbonded=False):
    """The chains and ions, a copy of their NonbondedForce, and their positions."""
    periodic = method == Custom.CutoffPeriodic
    system, _, positions = chains_and_ions(openmm.NonbondedForce.PME if periodic else method, TRICLINIC_BOX)
    system = plain_copy(system)
    source = openmm.XmlSerializer.clone(system.getForce(0))
    if not keeps_nonbonded:
        system.removeForce(0)
    return system, source, positions


def add_custom(system, source, energy, cutoff=0.9, groups=(), **global_parameters):
    """With the source's method and exclusions, and the parameters q, sigma, epsilon and kind, from 0 to 2."""
    force = Custom(energy)
    force.setNonbondedMethod(min(source.getNonbondedMethod(), Custom.CutoffPeriodic))
    force.setCutoffDistance(cutoff)
    for name in ("q", "sigma", "epsilon", "kind"):
        force.addPerParticleParameter(name)
    for name, value in global_parameters.items():
        force.addGlobalParameter(name.rstrip("_"), value)
    for i in range(source.getNumParticles()):
        force.addParticle([*map(plain, source.getParticleParameters(i)), i % 4 % 3])
    for i in range(source.getNumExceptions()):
        force.addExclusion(*source.getExceptionParameters(i)[:2])
    for first, second in groups:
        force.addInteractionGroup([int(i) for i in first], [int(i) for i in second])
    system.addForce(force)
    return force


def pair_entries(context):
    entries = clusterpair.describe(context, everything=True)
    return [entry for entry in entries if "Nonbonded" in entry["kind"] or "GB" in entry["kind"]]


def enabled_context(system, positions, precision="mixed", integrator=None, **properties):
    """An OpenCL Context in which every pair force is on the engine."""
    clusterpair.enable()
    context = create_context(system, positions, "OpenCL", integrator, Precision=precision, **properties)
    clusterpair.disable()
    assert {entry["engine"] for entry in pair_entries(context)} == {"clusterpair"}
    return context


def results_of(context, groups=-1):
    state = context.getState(energy=True, forces=True, parameterDerivatives=True, groups=groups)
    return result_of(state), dict(state.getEnergyParameterDerivatives())


def assert_matches_reference(context, groups=-1, tolerance=TOLERANCE["single"]):
    (actual, derivatives), (expected, expected_derivatives) = (
        results_of(each, groups) for each in (context, reference_context(context))
    )
    assert np.abs(expected.forces).max() > 0
    assert_agree(actual, expected, tolerance)
    for name, value in expected_derivatives.items():
        assert derivatives.get(name, 0) == pytest.approx(value, rel=tolerance, abs=0)
    assert sum(entry["evaluations"] for entry in pair_entries(context)) > 0


def add_lattice(system, side, spacing, seed):
    """Fills an empty System with a shaken lattice in random order, and returns the positions."""
    random = np.random.default_rng(seed)
    box = side * spacing * np.array([[1, 0, 0], [0.3, 1, 0], [-0.4, 0.45, 1]])
    system.setDefaultPeriodicBoxVectors(*box)
    sites = random.permutation(np.indices(3 * [side]).reshape(3, -1).T) / side @ box
    for _ in sites:
        system.addParticle(20)
    return (sites + random.uniform(-0.2, 0.2, sites.shape) * spacing).astype(np.float32).astype(float)
