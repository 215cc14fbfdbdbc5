"""Expressions whose parts come near the ends of single precision's range, against the Reference platform."""

import numpy as np
import openmm
import pytest

import clusterpair
from custom_support import Custom, enabled_context, results_of
from support import create_context, on_gpu, plain

GAUSSIANS = "exp(-32*r^2)/(exp(-32*r^2) + exp(-32*(r - 0.01)^2))"
# An energy, and the distances that it is tried at. The global g is 1, and tiny is 1e-39.
CASES = [
    (GAUSSIANS, [0.5, 1.2, 1.6, 1.68]),
    ("tanh(4/r^12)", [1e-4, 1e-3, 0.1, 0.9, 1.2]),
    ("erf(g/r^12) + atan(g/r^12) + exp(-g/r^12)", [1e-4, 1e-3, 0.02, 1.1]),
    ("1/(1 + exp(200*g*(r - 0.5)))", [0.5, 0.8, 0.93, 0.94, 1.5]),
    ("-log(exp(-80*g*r) + exp(-70*(r + 0.1)))", [0.5, 1, 1.1]),
    ("log(exp(80*g*r) + exp(70*(r + 0.1)))", [0.5, 1, 1.1]),
    ("log(cosh(80*r)) + log(sinh(80*g*r))", [0.01, 1.1]),
    ("exp(-60*r)/exp(-89*g)*exp(-29*r)", [1, 1.01]),
    ("tiny*1e10*r^2/(tiny*r)*1e-10", [0.7, 1.3]),
    ("(1e-11*exp(50*r))*(1e-11*exp(50*g*r))*1e-21", [1, 1.02]),
    ("1e-25*(1e-25*exp(80*r))*1e15", [1, 1.02]),
    ("(exp(-500*r)*r^-12)*exp(-500*g*r)*1e31", [0.1, 0.101]),
    ("(0.02*g/r)^24 + (0.02/r)^50", [0.02, 0.025]),
    ("atan2(exp(-60*r), exp(-61*g*r)) + atan2(exp(60*r), exp(61*r))", [1, 1.4]),
    ("(exp(-70*r) + exp(-71*r))^(-0.5*g)*exp(-35*r)", [1, 1.2]),
    ("sqrt(exp(-80*r) + exp(-81*g*r))/exp(-40*r)", [0.5, 1.05]),
]


@pytest.mark.parametrize("precision", ["single", on_gpu("double")])
def test_each_pair_has_the_references_force(precision):
    """One program holds them all. A pair's particles lie along x, and their parameter picks its energy."""
    energy = " + ".join(f"select(case1 - {k}, 0, {text})" for k, (text, _) in enumerate(CASES))
    system, force = openmm.System(), Custom(energy)
    force.addPerParticleParameter("case")
    force.addGlobalParameter("g", 1)
    force.addGlobalParameter("tiny", 1e-39)
    force.addEnergyParameterDerivative("g")
    pairs = [(k, distance) for k, (_, distances) in enumerate(CASES) for distance in distances]
    for k, _ in pairs:
        for _ in range(2):
            system.addParticle(1)
            last = force.addParticle([k])
        force.addInteractionGroup([last - 1], [last])
    system.addForce(force)
    positions = np.array([(x, 0, 0) for _, distance in pairs for x in (0, distance)], np.float32).astype(
        float
    )

    actual, derivatives = results_of(enabled_context(system, positions, precision))
    expected, expected_derivatives = results_of(create_context(system, positions, "Reference"))
    wrong = [
        (CASES[k][0], distance, found, right)
        for (k, distance), found, right in zip(
            pairs, actual.forces[1::2, 0], expected.forces[1::2, 0], strict=True
        )
        # Terms of about 100 cancel in several of the slopes.
        if found != pytest.approx(right, rel=1e-4, abs=1e-3)
    ]
    assert not wrong
    assert actual.energy == pytest.approx(expected.energy, rel=1e-5)
    assert derivatives["g"] == pytest.approx(expected_derivatives["g"], rel=1e-4)


def test_an_integrator_divides_numbers_whose_inverses_overflow():
    system, integrator = openmm.System(), openmm.CustomIntegrator(0.001)
    force = Custom("r")
    for _ in range(2):
        system.addParticle(4)
        force.addParticle([])
    system.addForce(force)
    integrator.addGlobalVariable("tiny", 1e-310)
    for name, formula in ("small", "tiny*(1 + x)"), ("ratio", "3*small/small^1/m + small/tiny + tiny/small"):
        integrator.addPerDofVariable(name, 0)
        integrator.addComputePerDof(name, formula)
    context = enabled_context(system, [(0, 0, 0), (1, 0, 0)], "double", integrator)
    integrator.step(1)
    assert plain(integrator.getPerDofVariableByName("ratio"))[1][0] == pytest.approx(0.75 + 2 + 0.5, rel=1e-9)
    assert clusterpair.describe(context, everything=True)[-1]["engine"] == "clusterpair"
