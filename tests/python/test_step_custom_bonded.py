"""Custom bonded forces, CMAP and Ryckaert-Bellemans torsions on the engine, against Reference."""

import numpy as np
import openmm
import pytest

from host_support import STEPS_TO_REORDER, approach_reordering, atom_order, moving_system
from step_support import integrator_entry, langevin
from support import (
    assert_agree,
    assert_same_bits,
    create_context,
    engine_context,
    evaluate,
    on_gpu,
    plain,
    positions_of,
    reference_context,
    reference_for,
)
from test_queued_steps import STEPS, count, hot_gas, run, start

ATOMS, TERMS = 60, 150
BOX = np.array([[1.5, 0, 0], [0.25, 1.25, 0], [-0.5, 0.375, 1.75]])
# OpenMM's kernels, and so the engine, hold a map's coefficients as floats in every precision.
MAP_TOLERANCE = 1e-6


@pytest.fixture(autouse=True)
def use_engine(monkeypatch):
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")


def exact(values):
    """Single precision holds these exactly."""
    return np.float32(values).astype(float).tolist()


def system_of(forces, atoms=ATOMS):
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*BOX)
    for _ in range(atoms):
        system.addParticle(12)
    for group, force in enumerate(forces):
        force.setForceGroup(group % 32)
        system.addForce(force)
    return system


def context_for(system, positions, precision="double", integrator=None):
    context = create_context(system, positions, "OpenCL", integrator, Precision=precision)
    engines = [entry["engine"] for entry in integrator_entry(context)["bonded_forces"]]
    assert engines == ["clusterpair"] * system.getNumForces()
    return context


def with_names(force, add_parameter):
    for name in "ab":
        getattr(force, add_parameter)(name)
    force.addGlobalParameter("g", 0.75)
    force.addGlobalParameter("h", 1.5)
    if not isinstance(force, openmm.CustomExternalForce):
        force.addEnergyParameterDerivative("h")
        force.addEnergyParameterDerivative("g")
    return force


def every_kind(periodic=False):
    """Each force has a group of its own."""
    random = np.random.default_rng(2)
    compound = openmm.CustomCompoundBondForce(
        5,
        "a*g*(distance(p1, p5) - b)^2 + h*cos(angle(p2, p1, p3))*wave(dihedral(p1, p2, p3, p4))"
        " + grid(1, b)*z5^2 + pointdistance(x1, y1, z1, (x2 + x3)/2, g*y2, distance(p3, p4))"
        " + sin(pointangle(x1, y1, z1, a, b, h, x4, y4, z4))"
        "*cos(pointdihedral(x1, y1, z1, 0, 0, 0, x2, y2, g, x5, y5, z5))",
    )
    compound.addTabulatedFunction(
        "wave", openmm.Continuous1DFunction([1, 3, -2, 0.5, 1], -np.pi, np.pi, True)
    )
    compound.addTabulatedFunction("grid", openmm.Discrete2DFunction(2, 3, [1, 2, 3, 4, 5, 6]))
    distance = "periodicdistance(x, y, z, a, b, g)" if periodic else "sqrt((x - a)^2 + (y - b)^2)"
    forces = {
        "bond": with_names(
            openmm.CustomBondForce("g*a*(1 - exp(-h*(r - b)))^2 + 0.3*r^g"), "addPerBondParameter"
        ),
        "angle": with_names(
            openmm.CustomAngleForce("a*g^2*(cos(theta) - b)^2 + theta/h"), "addPerAngleParameter"
        ),
        "torsion": with_names(
            openmm.CustomTorsionForce("a*h*min(d, 6.25 - d)^2 + g*theta; d = abs(theta - b)"),
            "addPerTorsionParameter",
        ),
        "external": with_names(
            openmm.CustomExternalForce(f"h*max(0, {distance} - 0.5)^2 + g*z"), "addPerParticleParameter"
        ),
        "compound": with_names(compound, "addPerBondParameter"),
        "rb": openmm.RBTorsionForce(),
        "cmap": openmm.CMAPTorsionForce(),
    }
    for size in 6, 9:
        forces["cmap"].addMap(size, random.uniform(1, 9, size * size))
    for i in range(TERMS):
        atoms, values = random.choice(ATOMS, 5, replace=False).tolist(), exact(random.uniform(0.5, 2, 6))
        forces["bond"].addBond(*atoms[:2], values[:2])
        forces["angle"].addAngle(*atoms[:3], values[:2])
        forces["torsion"].addTorsion(*atoms[:4], values[:2])
        forces["external"].addParticle(atoms[0], values[:2])
        forces["compound"].addBond(atoms, values[:2])
        forces["rb"].addTorsion(*atoms[:4], *values)
        forces["cmap"].addTorsion(i % 2, *atoms[:4], *atoms[1:])
    for name, force in forces.items():
        if name != "external":
            force.setUsesPeriodicBoundaryConditions(periodic)
    return system_of(forces.values()), forces, np.array(exact(random.uniform(0, 2, (ATOMS, 3))))


def derivatives_of(context, groups=-1):
    return dict(context.getState(parameterDerivatives=True, groups=groups).getEnergyParameterDerivatives())


def assert_each_group_agrees(context, tolerance):
    reference = reference_context(context)
    for force in context.getSystem().getForces():
        groups = {force.getForceGroup()}
        own = max(tolerance, MAP_TOLERANCE) if isinstance(force, openmm.CMAPTorsionForce) else tolerance
        assert_agree(evaluate(context, groups), evaluate(reference, groups), own)
        assert derivatives_of(context, groups) == pytest.approx(derivatives_of(reference, groups), rel=own)


@pytest.mark.parametrize(
    ("precision", "periodic", "tolerance"),
    [("double", False, 1e-9), ("double", True, 1e-9), on_gpu("mixed", True, 1e-5), ("single", False, 1e-5)],
)
def test_each_kind_matches_reference(precision, periodic, tolerance):
    system, _, positions = every_kind(periodic)
    context = context_for(system, positions, precision)
    assert_each_group_agrees(context, tolerance)
    assert_same_bits(evaluate(context), evaluate(context_for(system, positions, precision)))
    context.setParameter("g", 1.25)
    context.setPeriodicBoxVectors(*(1.25 * BOX))
    assert_each_group_agrees(context, tolerance)


def test_updates_of_terms_tables_and_maps():
    system, forces, positions = every_kind()
    context = context_for(system, positions)
    for index in 3, 140:
        values = [0.25, index / 128]
        forces["bond"].setBondParameters(index, *forces["bond"].getBondParameters(index)[:2], values)
        forces["angle"].setAngleParameters(index, *forces["angle"].getAngleParameters(index)[:3], values)
        forces["torsion"].setTorsionParameters(
            index, *forces["torsion"].getTorsionParameters(index)[:4], values
        )
        forces["external"].setParticleParameters(
            index, forces["external"].getParticleParameters(index)[0], values
        )
        forces["compound"].setBondParameters(index, forces["compound"].getBondParameters(index)[0], values)
        forces["compound"].getTabulatedFunction(1).setFunctionParameters(2, 3, np.arange(6) * index)
        forces["rb"].setTorsionParameters(index, *forces["rb"].getTorsionParameters(index)[:4], *3 * values)
        forces["cmap"].setTorsionParameters(
            index, 1 - index % 2, *forces["cmap"].getTorsionParameters(index)[1:]
        )
        forces["cmap"].setMapParameters(0, 6, 2 + np.sin(index * np.arange(36)))
        for force in forces.values():
            force.updateParametersInContext(context)
            force.updateParametersInContext(context)  # with nothing changed
        assert_each_group_agrees(context, 1e-9)


def test_a_refused_update_changes_nothing():
    system, forces, positions = every_kind()
    context = context_for(system, positions)
    before = evaluate(context)
    forces["bond"].addBond(0, 1, [1, 1])
    forces["external"].addParticle(0, [1, 1])
    forces["angle"].setAngleParameters(4, 0, 1, 2, [1])
    forces["cmap"].setMapParameters(1, 4, np.zeros(16))
    forces["compound"].addTabulatedFunction("more", openmm.Discrete1DFunction([1]))
    for name, cause in {
        "bond": "number of bonds has changed",
        "external": "number of particles has changed",
        "angle": "term 4 of 'CustomAngleForce' has 3 particles and 1 parameters",
        "cmap": "size of a map has changed",
        "compound": "number of tabulated functions has changed",
    }.items():
        with pytest.raises(openmm.OpenMMException, match=cause):
            forces[name].updateParametersInContext(context)
    assert_same_bits(evaluate(context), before)


def test_an_integrator_switches_a_global_and_reads_the_derivative():
    system, _, positions = every_kind()
    results = []
    for platform in "OpenCL", "Reference":
        integrator = openmm.CustomIntegrator(0.001)
        integrator.addGlobalVariable("work", 0)
        integrator.addComputeGlobal("g", "g + 0.0625")
        integrator.addComputeGlobal("work", "work + deriv(energy, g)")
        integrator.addComputePerDof("v", "v + dt*f/m")
        integrator.addComputePerDof("x", "x + dt*v")
        if platform == "OpenCL":
            context = context_for(system, positions, integrator=integrator)
        else:
            context = create_context(system, positions, platform, integrator)
        integrator.step(8)
        results.append((integrator.getGlobalVariable(0), positions_of(context) - positions))
    assert results[0][0] == pytest.approx(results[1][0], rel=1e-8)
    np.testing.assert_allclose(results[0][1], results[1][1], rtol=0, atol=1e-8)


def test_halts_change_no_bit_of_custom_terms():
    system, positions = hot_gas()
    restraints = openmm.CustomExternalForce("k*periodicdistance(x, y, z, 1, 1, 1)^2")
    restraints.addGlobalParameter("k", 1)
    for atom in range(0, len(positions), 3):
        restraints.addParticle(atom, [])
    system.addForce(restraints)
    waiting, ahead = (start((system, positions), langevin(), CLUSTERPAIR_TIMERS=timers) for timers in "10")
    for k in 1, 20:
        for context in waiting, ahead:
            context.setParameter("k", k)
        assert np.array_equal(run(ahead, [STEPS // 2]), run(waiting, [STEPS // 2]))
    assert count(waiting, "halts") == 0 < count(ahead, "halts")


def test_molecules_with_different_restraints_keep_their_places():
    system, _, positions = moving_system()
    restraints = openmm.CustomExternalForce("k*periodicdistance(x, y, z, 1, 1, 1)^2")
    restraints.addPerParticleParameter("k")
    for atom in range(len(positions)):
        restraints.addParticle(atom, [1])
    restraints.setForceGroup(7)
    system.addForce(restraints)
    context = engine_context(system, positions, "mixed")
    assert atom_order(context)[0] != 0
    restraints.setParticleParameters(0, 0, [50])
    restraints.updateParametersInContext(context)
    approach_reordering(context)
    context.getIntegrator().step(STEPS_TO_REORDER)
    assert atom_order(context)[0] == 0
    assert_agree(evaluate(context, {7}), reference_for(context, {7}))


def test_undefined_directions_give_no_force():
    restraint = openmm.CustomExternalForce("5*periodicdistance(x, y, z, 0, 0, 0)")
    restraint.addParticle(0, [])
    bond, angle = openmm.CustomBondForce("sqrt(r)"), openmm.CustomAngleForce("theta")
    bond.addBond(0, 1, [])
    angle.addAngle(1, 2, 3, [])
    torsion = openmm.CustomTorsionForce("theta + 1")
    torsion.addTorsion(1, 2, 3, 4, [])
    positions = [(0, 0, 0), (0, 0, 0), (0.25, 0, 0), (0.5, 0, 0), (0.5, 0.25, 0)]
    result = evaluate(context_for(system_of([restraint, bond, angle, torsion], 5), positions, "mixed"))
    assert result.energy == pytest.approx(np.pi + 1) and not result.forces.any()


def test_hundreds_of_small_forces_and_of_empty_ones():
    random = np.random.default_rng(3)
    forces = []
    for i in range(300):
        force = openmm.CustomBondForce(f"{i + 3.5}*scale{i % 7}*(r - {0.25 + i / 512})^2")
        force.addGlobalParameter(f"scale{i % 7}", 1)
        force.addBond(*random.choice(ATOMS, 2, replace=False).tolist(), [])
        forces += [force, openmm.CustomTorsionForce("theta")]
    context = context_for(system_of(forces), random.uniform(0, 2, (ATOMS, 3)))
    for scale in 1, 3:
        context.setParameter("scale2", scale)
        assert_agree(evaluate(context), reference_for(context), 1e-9)
    assert plain(context.getState(energy=True, groups={1}).getPotentialEnergy()) == 0


@pytest.mark.parametrize(
    ("force", "term", "cause"),
    [
        (openmm.CustomBondForce("r*theta"), ("addBond", 0, 1), "Unknown variable in expression: theta"),
        (openmm.CustomExternalForce("x1"), ("addParticle", 0), "Unknown variable in expression: x1"),
        (openmm.CustomCompoundBondForce(2, "distance(p1, p3)"), ("addBond", [0, 1]), "Unknown particle 'p3'"),
        (
            openmm.CustomAngleForce("periodicdistance(0, 0, 0, 1, 1, 1)"),
            ("addAngle", 0, 1, 2),
            "unknown function",
        ),
    ],
)
def test_an_unknown_name_is_refused_as_openmm_does(force, term, cause):
    getattr(force, term[0])(*term[1:], [])
    with pytest.raises(openmm.OpenMMException, match=cause):
        create_context(system_of([force], 3), np.eye(3), "OpenCL")
