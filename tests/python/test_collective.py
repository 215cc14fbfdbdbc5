"""Centroids, RMSDs and collective variables on the engine, against the Reference platform."""

import numpy as np
import openmm
import pytest
from openmm import app

import clusterpair
from custom_step_support import baoab
from host_support import STEPS_TO_REORDER, approach_reordering, atom_order
from step_support import Molecules, integrator_entry, langevin
from support import (
    assert_agree,
    assert_same_bits,
    create_context,
    evaluate,
    on_gpu,
    plain,
    positions_of,
    reference_context,
)
from test_queued_steps import STEPS, hot_gas, run, start
from test_queued_steps import count as count_of

ATOMS = 9000
BOX = [[3, 0, 0], [0.5, 3.25, 0], [-1, 0.75, 3.5]]
KINDS = ("CustomCVForce", "CustomCentroidBondForce", "RMSDForce")


def scattered(count, seed=1):
    """Along a bent line, so that centroids lie apart. Single precision holds the positions exactly."""
    along = np.linspace(0, 1, count)[:, None]
    line = np.hstack([6 * along, 2 * np.sin(9 * along), 2 * np.cos(5 * along)])
    return (line + np.random.default_rng(seed).uniform(0, 1, (count, 3))).astype(np.float32).astype(float)


def system_of(count, forces):
    """Each force is in the group of its number."""
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*BOX)
    for i in range(count):
        system.addParticle(1 + i % 5)
    for group, force in enumerate(forces):
        force.setForceGroup(group)
        system.addForce(force)
    return system


def entries_of(context):
    entries = clusterpair.describe(context, everything=True) + integrator_entry(context)["bonded_forces"]
    return [entry for entry in entries if entry["kind"] in KINDS and entry["index"] is not None]


def context_of(system, positions, precision="mixed", engine="clusterpair"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENMM_CLUSTERPAIR", "1")
        context = create_context(system, positions, "OpenCL", Precision=precision)
    count = sum(type(force).__name__ in KINDS for force in system.getForces())
    assert [entry["engine"] for entry in entries_of(context)] == count * [engine]
    return context


def derivatives_of(context, groups):
    return dict(context.getState(parameterDerivatives=True, groups=groups).getEnergyParameterDerivatives())


def assert_like_reference(context, groups, tolerance=2e-5, reference=None):
    reference = reference or reference_context(context)
    found, expected = evaluate(context, groups), evaluate(reference, groups)
    # The forces of a large RMSD or centroid are so weak that the steps of OpenMM's force buffer show.
    assert_agree(found, expected, tolerance + 2**-30 / np.sqrt(np.mean(expected.forces**2)))
    assert found.energy == pytest.approx(expected.energy, rel=tolerance)
    expected = derivatives_of(reference, groups)
    assert derivatives_of(context, groups) == pytest.approx(expected, rel=tolerance, abs=1e-12)


def with_global(force, name, value):
    force.addGlobalParameter(name, value)
    force.addEnergyParameterDerivative(name)
    return force


def over(expression, **variables):
    force = openmm.CustomCVForce(expression)
    for name, variable in variables.items():
        force.addCollectiveVariable(name, variable)
    return force


def torsion(first):
    force = openmm.CustomTorsionForce("theta")
    force.addTorsion(*range(first, first + 4))
    return force


def springs(count):
    force = with_global(openmm.CustomBondForce("s*k*r"), "s", 0.5)
    force.addPerBondParameter("k")
    for i in range(count):
        force.addBond(i, i + 7, [1 + i % 3])
    return force


def centroids(expression, groups, bonds, periodic=False):
    force = openmm.CustomCentroidBondForce(len(bonds[0]), expression)
    force.addPerBondParameter("k")
    force.setUsesPeriodicBoundaryConditions(periodic)
    for number, atoms in enumerate(groups):
        force.addGroup(atoms, [1 + atom % 3 for atom in atoms] if number % 2 else [])
    for number, bond in enumerate(bonds):
        force.addBond(bond, [2 + number % 4])
    return force


def rmsd(atoms, count=ATOMS):
    turn = np.linalg.qr(np.random.default_rng(3).normal(size=(3, 3)))[0]
    return openmm.RMSDForce(scattered(count, 2) @ (turn * np.linalg.det(turn)) + 4, atoms)


def wavy(*sizes):
    """Periodic values, with the first axis varying fastest."""
    phases = np.meshgrid(
        *(np.resize(np.linspace(0, 2 * np.pi, size)[:-1], size) for size in reversed(sizes)), indexing="ij"
    )
    return (3 + np.cos(sum(phases) + 1)).ravel()


def menagerie():
    """Forces that one work-group computes alone, and forces that take a launch for each stage."""
    mixed = [[5], [900, 2000, 2001], range(3000, 3300), range(4000, ATOMS)]
    shaped = centroids(
        "g*k*(curve(distance(g1, g4)) + angle(g1, g2, g3) + dihedral(g1, g2, g3, g4)^2) + x3/9",
        mixed,
        [[0, 1, 2, 3], [3, 0, 2, 1]],
        periodic=True,
    )
    shaped.addTabulatedFunction("curve", openmm.Continuous1DFunction(wavy(9), 0, 4))
    chain = [range(i, i + 1 + i // 25 % 23) for i in range(0, ATOMS - 25, 25)]
    angles = openmm.HarmonicAngleForce()
    angles.addAngle(3, 4, 5, 0.5, 2)
    field = over("field(a, b, c) + bend", a=torsion(0), b=torsion(9), c=torsion(20), bend=angles)
    field.addTabulatedFunction(
        "field", openmm.Continuous3DFunction(5, 6, 7, wavy(5, 6, 7), *3 * (-np.pi, np.pi), True)
    )
    gap = centroids("k*distance(g1, g2)", mixed, [[1, 2]])
    return [
        with_global(shaped, "g", 1.5),
        centroids("k*distance(g1, g2)^2", chain, [[i, i + 40] for i in range(len(chain) - 40)]),
        centroids("k*distance(g1, g2)", [[1, 2], [700]], [[0, 1]]),
        rmsd(range(10, 400, 3)),
        rmsd([]),
        field,
        with_global(over("h*d*fit + h^2*pull", d=gap, fit=rmsd(range(50)), pull=springs(3)), "h", 2),
        with_global(over("h*sqrt(pull)*fit", pull=springs(5000), fit=rmsd(range(1, ATOMS, 2))), "h", 2),
    ]


@pytest.mark.parametrize(
    ("precision", "tolerance"), [on_gpu("single", 2e-5), ("mixed", 2e-5), ("double", 1e-9)]
)
def test_each_force_matches_reference(precision, tolerance):
    system = system_of(ATOMS, menagerie())
    context = context_of(system, scattered(ATOMS), precision)
    reference = reference_context(context)
    for group in range(system.getNumForces()):
        assert_like_reference(context, {group}, tolerance, reference)
    for each in context, reference:
        each.setParameter("g", -1)
        each.setParameter("h", 3)
        each.setParameter("s", 0.25)
        each.setPeriodicBoxVectors(*1.25 * np.array(BOX))
    assert_like_reference(context, -1, tolerance, reference)
    assert_like_reference(context, {0}, tolerance, reference)
    assert_same_bits(evaluate(context), evaluate(context))
    assert np.array_equal(
        plain(context.getState(forces=True).getForces(asNumpy=True)), evaluate(context).forces
    )
    assert evaluate(context, {20}).energy == 0


def test_updates():
    system = system_of(ATOMS, menagerie())
    context = context_of(system, scattered(ATOMS))
    reference = reference_context(context)
    shaped, _, _, fit, _, field, nest, _ = system.getForces()
    before = [evaluate(context, {group}).energy for group in (0, 3, 5, 6)]
    shaped.setBondParameters(1, [3, 0, 2, 1], [7])
    shaped.getTabulatedFunction(0).setFunctionParameters(2 * wavy(9), 0, 4)
    fit.setParticles(range(100, 8000))
    field.getTabulatedFunction(0).setFunctionParameters(5, 6, 7, wavy(5, 6, 7) ** 2, *3 * (-np.pi, np.pi))
    for each in context, reference:
        for force in shaped, fit, field:
            force.updateParametersInContext(each)
        inner = nest.getInnerContext(each)
        gap, inner_fit, pull = inner.getSystem().getForces()
        gap.setBondParameters(0, [1, 2], [9])
        inner_fit.setParticles(range(30, 90))
        pull.setBondParameters(1, 1, 8, [11])
        for force in gap, inner_fit, pull:
            force.updateParametersInContext(inner)
    for group, energy in zip((0, 3, 5, 6), before, strict=True):
        assert evaluate(context, {group}).energy != pytest.approx(energy, rel=1e-2)
        assert_like_reference(context, {group}, reference=reference)
    shaped.addBond([0, 1, 2, 3], [1])
    with pytest.raises(openmm.OpenMMException, match="number of bonds has changed"):
        shaped.updateParametersInContext(context)


@pytest.mark.parametrize(
    ("reference", "positions", "expected"),
    [
        ([[1, 2, 3]], [[0, 1, 0]], 0),
        ([[0, 0, 0], [1, 0, 0]], [[0, 0, 3], [0, 0, 0]], 1),
        ([[0, 0, 0], [1, 0, 0], [2, 0, 0]], [[2, 0, 0], [1, 0, 0], [0, 0, 0]], 0),
        ([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]], 4 * [[5, 5, 5]], 1),
        (np.vstack([np.eye(3), -np.eye(3)]), np.vstack([-np.eye(3), np.eye(3)]), np.sqrt(4 / 3)),
    ],
    ids=["one atom", "two", "a reversed line", "a point", "a mirror image"],
)
def test_rmsd_where_the_best_rotation_is_not_unique(reference, positions, expected):
    system = system_of(len(positions), [openmm.RMSDForce(np.array(reference, dtype=float))])
    found = evaluate(context_of(system, np.array(positions, dtype=float)))
    assert found.energy == pytest.approx(expected, abs=1e-6)
    assert np.sum(found.forces**2) == pytest.approx(1 / len(positions) if expected else 0, abs=1e-5)


def test_metadynamics_follows_openmm(monkeypatch):
    def run(enabled):
        monkeypatch.setenv("OPENMM_CLUSTERPAIR", str(int(enabled)))
        molecules = Molecules()
        for _ in range(8):
            molecules.add(12)
        variables = [app.BiasVariable(torsion(first), -np.pi, np.pi, 0.5, True) for first in (0, 4)]
        bias = app.Metadynamics(molecules.system, variables, 300, 5, 20, 10)
        platform = openmm.Platform.getPlatformByName("OpenCL")
        simulation = app.Simulation(
            app.Topology(), molecules.system, langevin(), platform, {"Precision": "mixed"}
        )
        simulation.context.setPositions(molecules.positions)
        assert [entry["engine"] for entry in entries_of(simulation.context)] == ["clusterpair"] * enabled
        bias.step(simulation, 60)
        return positions_of(simulation.context), plain(bias.getFreeEnergy())

    (positions, surface), (expected_positions, expected_surface) = run(True), run(False)
    assert np.ptp(expected_surface) > 20
    assert np.abs(surface - expected_surface).max() < 1e-3
    assert np.abs(positions - expected_positions).max() < 1e-5


def test_the_inner_context_has_the_last_evaluations_state_until_it_is_given_another():
    bias = over("pull^2", pull=springs(3))
    context = context_of(system_of(12, [bias]), scattered(12))
    inner = bias.getInnerContext(context)
    context.setParameter("s", 2)
    assert_like_reference(context, -1)  # which passes no derivative through a force that has none
    energy = evaluate(context).energy
    assert evaluate(inner).energy ** 2 == pytest.approx(energy, rel=1e-5)
    evaluate(context)
    inner.setPositions(2 * scattered(12))
    assert evaluate(inner).energy ** 2 == pytest.approx(4 * energy, rel=1e-5)
    assert bias.getCollectiveVariableValues(context)[0] ** 2 == pytest.approx(energy, rel=1e-5)


def test_identical_atoms_may_be_reordered():
    count = 100
    gas, height = openmm.NonbondedForce(), openmm.CustomExternalForce("w*z")
    gas.setNonbondedMethod(gas.CutoffNonPeriodic)
    height.addPerParticleParameter("w")
    for i in range(count):
        gas.addParticle(0, 0.01, 0.01)
        height.addParticle(i, [1])
    bias = over("fit*height/100", fit=rmsd(range(20, 80), count), height=height)
    system = system_of(count, [bias, rmsd(range(60), count), gas])
    context = context_of(system, scattered(count))
    approach_reordering(context)
    context.getIntegrator().step(STEPS_TO_REORDER)
    assert atom_order(context) != list(range(count))
    reference = reference_context(context)
    assert_like_reference(context, {0, 1}, reference=reference)
    for each in context, reference:
        inner = bias.getInnerContext(each)
        changed = inner.getSystem().getForce(1)
        for i in range(count):
            changed.setParticleParameters(i, i, [i % 7])
        changed.updateParametersInContext(inner)
    assert_like_reference(context, {0}, reference=reference)


def test_an_update_of_a_variable_outdates_the_forces_that_a_program_has_kept():
    """It also puts the atoms in another order, in which those would act on the wrong ones."""
    ends = []
    for evaluates_anew in False, True:
        system, positions = hot_gas()
        height = openmm.CustomExternalForce("w*sin(z)")
        height.addPerParticleParameter("w")
        for i in range(len(positions)):
            height.addParticle(i, [0])
        bias = over("height", height=height)
        system.addForce(bias)
        context = start((system, positions), baoab())
        run(context, [3])
        assert atom_order(context) != list(range(len(positions)))
        run(context, [1])  # since reading the order has outdated the forces
        inner = bias.getInnerContext(context)
        changed = inner.getSystem().getForce(0)
        changed.setParticleParameters(7, 7, [5])
        changed.updateParametersInContext(inner)
        if evaluates_anew:
            evaluate(context)
        ends.append(run(context, [1]))
    assert np.abs(ends[0] - ends[1]).max() < 1e-5


def test_a_biased_run_does_not_wait_and_its_halts_change_no_bit():
    def biased():
        system, positions = hot_gas()
        gap = centroids("k*distance(g1, g2)", [range(40), [100, 101]], [[0, 1]])
        system.addForce(over("50*(gap - fit)^2", gap=gap, fit=rmsd(range(60), len(positions))))
        return system, positions

    waiting, ahead = start(biased(), langevin(), CLUSTERPAIR_TIMERS="1"), start(biased(), langevin())
    assert np.array_equal(run(ahead, [STEPS]), run(waiting, [STEPS]))
    assert count_of(ahead, "unwaited_evaluations") > 0.7 * STEPS and count_of(ahead, "halts") > 0


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: over("2*inner", inner=over("cos(phi)", phi=torsion(0))), "'inner' is a CustomCVForce"),
        (lambda: over("cos(phi) + psi", phi=torsion(0)), "Unknown variable in expression: psi"),
    ],
    ids=["a nested variable", "an unknown name"],
)
def test_what_stays_openmms(make, reason):
    context = context_of(system_of(4, [make()]), scattered(4), engine="openmm")
    assert reason in entries_of(context)[0]["reason"]
    assert_like_reference(context, -1)


def test_forces_without_terms_or_variables():
    empty = openmm.CustomCentroidBondForce(2, "distance(g1, g2)")
    forces = [over("7 + a + b", a=springs(0), b=empty), with_global(over("h^2"), "h", 3)]
    system = system_of(4, [*forces, openmm.XmlSerializer.clone(empty)])
    context = context_of(system, scattered(4))
    found = evaluate(context)
    assert found.energy == 16 and not found.forces.any()
    assert derivatives_of(context, -1)["h"] == 6


def test_a_bad_update_of_an_rmsd_changes_nothing():
    force = rmsd([0, 2, 3], 4)
    context = context_of(system_of(4, [force]), scattered(4))
    before = evaluate(context)
    force.setParticles([0, 4])
    with pytest.raises(openmm.OpenMMException, match="particle 4 of 4"):
        force.updateParametersInContext(context)
    assert_same_bits(evaluate(context), before)
