"""Extensions away from the engine: on other platforms, in the minimizer, and after restore."""

import os
import subprocess
import sys

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce as Force
from conversion_support import (
    LORENTZ_BERTHELOT,
    PLAIN,
    SWITCH,
    add_custom_force,
    assert_same_physics,
    by_group,
    charmm_switch,
    is_integrated,
    plain_sample,
)
from samples import ATOMS, CUTOFF, TRICLINIC_BOX, add_bonds, chains_and_ions
from support import assert_agree, create_context, engine_context, evaluate, on_gpu, positions_of

CPU_TOLERANCE = 1e-4  # that platform works in single precision, and interpolates erfc
TABLE, POWER4 = {"CombinationRule": Force.TypeTable}, {"CombinationRule": Force.TypeTable, "power4": True}
GEOMETRIC, SHORT = {"CombinationRule": Force.Geometric}, {"LJCutoffDistance": 0.8}
OFFSETS = {"offsets": True}
FLAVOURS = {
    "table, potential switch": (Force.PME, TABLE | {"UseSwitchingFunction": True}),
    "r^-4, force switch": (Force.PME, POWER4 | {"LJModifier": Force.ForceSwitch}),
    "CHARMM switch, short": (Force.PME, SHORT | {"LJModifier": Force.CharmmForceSwitch}),
    "shifts": (Force.PME, {"LJModifier": Force.PotentialShift, "CoulombModifier": Force.PotentialShift}),
    "tabulated": (Force.PME, {"EwaldEvaluation": Force.Tabulated}),
    "geometric, offsets": (Force.PME, GEOMETRIC | OFFSETS),
    "short potential switch": (Force.Ewald, SHORT | {"LJModifier": Force.PotentialSwitch}),
    "GROMACS reaction field": (
        Force.CutoffPeriodic,
        GEOMETRIC | OFFSETS | {"ExclusionsUseReactionField": True, "LJModifier": Force.ForceSwitch},
    ),
    "plain cutoff": (
        Force.CutoffNonPeriodic,
        {"CutoffElectrostatics": Force.PlainCutoff, "CoulombModifier": Force.NoModifier},
    ),
    "no cutoff": (Force.NoCutoff, POWER4),
    "LJPME, table": (Force.LJPME, TABLE | SHORT),
    "LJPME, unshifted, offsets": (Force.LJPME, OFFSETS | {"LJModifier": Force.NoModifier}),
    "LJPME, Lorentz-Berthelot grid": (Force.LJPME, {"LJPMEGridRule": Force.LorentzBerthelotGrid}),
}


def set_table(force, power4=False, seed=0):
    halves = np.random.default_rng(seed).uniform(0.5, 1, (3, 5, 5))
    c12, c6, c4 = (halves + halves.transpose(0, 2, 1)) * np.array([1e-7, 5e-4, 5e-3])[:, None, None]
    force.setTypeTable(c12, c6, c4 if power4 else None)
    force.setParticleTypes(np.arange(ATOMS) % 5)


def add_offsets(force):
    force.addGlobalParameter("t", 0.3)  # a name that the expressions use too
    force.addParticleParameterOffset("t", 1, 0.2, 0.02, 0.1)
    force.addParticleParameterOffset("t", ATOMS - 1, -1, -0.05, 0.4)
    force.addExceptionParameterOffset("t", 0, 0.1, 0, 0)


def build(flavour):
    method, options = FLAVOURS[flavour]
    box = {} if method == Force.Ewald else {"box": TRICLINIC_BOX}
    system, force, positions = chains_and_ions(method, **box)
    force.setSwitchingDistance(SWITCH)
    force.setForceGroup(2)
    force.setReciprocalSpaceForceGroup(5)
    for name in options.keys() - {"power4", "offsets"}:
        getattr(force, f"set{name}")(options[name])
    if force.getCombinationRule() == Force.TypeTable:
        set_table(force, "power4" in options)
    if "offsets" in options:
        add_offsets(force)
    return system, force, positions


def move_away_from_defaults(context):
    for name in context.getParameters():
        context.setParameter(name, 0.8)
    context.setPeriodicBoxVectors(*(1.01 * edge for edge in context.getState().getPeriodicBoxVectors()))
    return context


def gromacs_switch():
    """The cubic and quartic come from the two conditions at the cutoff, not from the library's formula."""
    width, terms = CUTOFF - SWITCH, []
    for p in (12, 6):
        conditions = [[3 * width**2, 4 * width**3], [6 * width, 12 * width**2]]
        a, b = np.linalg.solve(conditions, [p * CUTOFF ** (-p - 1), -p * (p + 1) * CUTOFF ** (-p - 2)])
        terms.append(f"c{p}*(1/r^{p}+({a})*t^3+({b})*t^4-({CUTOFF**-p + a * width**3 + b * width**4}))")
    return "-".join(terms) + f"; t=max(0, r-{SWITCH})"


EXPRESSIONS = {
    "geometric": (GEOMETRIC, "4*sqrt(epsilon1*epsilon2)*g*(g-1); g=(sigma1*sigma2/r^2)^3"),
    "short": (SHORT, f"step(0.8-r)*({PLAIN})"),
    "shift": ({"LJModifier": Force.PotentialShift}, f"{PLAIN}-c12/{CUTOFF}^12+c6/{CUTOFF}^6"),
    "potential switch": (
        {"LJModifier": Force.PotentialSwitch},
        f"({PLAIN})*(1-10*x^3+15*x^4-6*x^5); x=max(0, (r-{SWITCH})/({CUTOFF}-{SWITCH}))",
    ),
    "force switch": ({"LJModifier": Force.ForceSwitch}, gromacs_switch()),
    "CHARMM switch": (SHORT | {"LJModifier": Force.CharmmForceSwitch}, charmm_switch(SWITCH, 0.8)),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_an_option_equals_the_custom_force_that_a_script_would_write(name):
    options, expression = EXPRESSIONS[name]
    system, force, positions = chains_and_ions()
    force.setUseDispersionCorrection(False)
    force.setSwitchingDistance(SWITCH)
    for option, value in options.items():
        getattr(force, f"set{option}")(value)
    stock, _, _ = plain_sample()
    add_custom_force(stock, expression + LORENTZ_BERTHELOT)
    assert_same_physics(by_group(system, positions), by_group(stock, positions))


ON_ANY_DEVICE = ["table, potential switch", "GROMACS reaction field", "LJPME, Lorentz-Berthelot grid"]


@pytest.mark.parametrize("flavour", [name if name in ON_ANY_DEVICE else on_gpu(name) for name in FLAVOURS])
def test_reference_agrees_with_the_engine(flavour):
    system, _, positions = build(flavour)
    engine = move_away_from_defaults(engine_context(system, positions))
    reference = move_away_from_defaults(create_context(system, positions, "Reference"))
    for groups in ({2}, {5}, {2, 5}):
        assert_agree(evaluate(engine, groups), evaluate(reference, groups))


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_cpu_and_restored_forces_agree_with_reference(flavour):
    system, _, positions = build(flavour)
    expected = by_group(system, positions)
    cpu = create_context(system, positions, "CPU")
    assert clusterpair.describe(cpu)[0]["engine"] == "openmm"
    assert_agree(evaluate(cpu), evaluate(create_context(system, positions, "Reference")), CPU_TOLERANCE)

    assert "is now a NonbondedForce" in clusterpair.restore(system)
    assert system.getForce(0).getName() == "NonbondedForce"
    assert not any(map(Force.isinstance, system.getForces()))
    assert_same_physics(by_group(system, positions), expected, is_integrated(system))


def test_without_direct_space_only_the_meshes_remain():
    system, force, positions = build("LJPME, table")
    expected = by_group(system, positions)[5]
    force.setIncludeDirectSpace(False)
    assert_agree(evaluate(create_context(system, positions, "Reference")), expected, 1e-11)
    clusterpair.restore(system)
    assert_agree(evaluate(create_context(system, positions, "Reference")), expected, 1e-11)


def test_a_restored_system_needs_no_plugin():
    system, _, positions = build("r^-4, force switch")
    expected = evaluate(create_context(system, positions, "Reference")).energy
    clusterpair.restore(system)
    script = (
        "import sys, openmm as mm;"
        "system = mm.XmlSerializer.deserialize(sys.stdin.read());"
        "context = mm.Context(system, mm.VerletIntegrator(1), mm.Platform.getPlatformByName('Reference'));"
        f"context.setPositions({positions.tolist()});"
        "print(context.getState(energy=True).getPotentialEnergy() / mm.unit.kilojoule_per_mole)"
    )
    xml, environment = openmm.XmlSerializer.serialize(system), os.environ | {"OPENMM_PLUGIN_DIR": os.devnull}
    output = subprocess.check_output([sys.executable, "-c", script], input=xml, text=True, env=environment)
    assert float(output) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("platform", ["Reference", "CPU"])
def test_an_update_takes_parameters_and_leaves_settings(platform):
    system, force, positions = build("table, potential switch")
    context = create_context(system, positions, platform)
    before = evaluate(context)
    set_table(force, power4=True, seed=1)
    force.setParticleType(0, 3)
    force.setParticleParameters(0, 0.1, 1, 0)
    expected = evaluate(create_context(system, positions, platform))
    assert abs(expected.energy - before.energy) > 1
    force.setCutoffDistance(0.8)
    force.setLJModifier(Force.PotentialShift)
    force.updateParametersInContext(context)
    assert_agree(evaluate(context), expected)

    force.setTypeTable(np.ones((6, 6)), np.ones((6, 6)))
    with pytest.raises(openmm.OpenMMException, match="number of types has changed from 5 to 6"):
        force.updateParametersInContext(context)
    assert_agree(evaluate(context), expected)


def test_mesh_parameters_can_be_asked_for():
    system, force, positions = build("LJPME, table")
    context = create_context(system, positions, "Reference")
    assert force.getPMEParametersInContext(context) == [3.6, 40, 42, 44]
    assert force.getLJPMEParametersInContext(context) == [3.0, 24, 25, 28]


@pytest.mark.parametrize("flavour", [name for name in FLAVOURS if "offsets" in FLAVOURS[name][1]])
def test_offsets_follow_their_parameter(flavour):
    system, _, positions = build(flavour)
    cpu, reference = (create_context(system, positions, platform) for platform in ("CPU", "Reference"))
    assert_agree(evaluate(cpu), evaluate(reference), CPU_TOLERANCE)
    expected = evaluate(move_away_from_defaults(reference))
    assert_agree(evaluate(move_away_from_defaults(cpu)), expected, CPU_TOLERANCE)
    clusterpair.restore(system)
    restored = move_away_from_defaults(create_context(system, positions, "Reference"))
    assert_agree(evaluate(restored), expected, 1e-11)


def test_restore_refuses_what_openmm_cannot_express():
    system, force, positions = build("LJPME, Lorentz-Berthelot grid")
    add_offsets(force)
    context = move_away_from_defaults(create_context(system, positions, "Reference"))
    assert_agree(evaluate(context), evaluate(move_away_from_defaults(engine_context(system, positions))))
    with pytest.raises(openmm.OpenMMException, match="Lorentz-Berthelot LJPME grid with offsets"):
        clusterpair.restore(system)

    system, force, positions = build("geometric, offsets")
    expected = evaluate(create_context(system, positions, "Reference"))
    force.addGlobalParameter("a+b", 0)
    force.addParticleParameterOffset("a+b", 0, 0, 0, 1)
    assert_agree(evaluate(create_context(system, positions, "Reference")), expected, 1e-11)
    with pytest.raises(openmm.OpenMMException, match=r"global parameter named 'a\+b'"):
        clusterpair.restore(system)


@pytest.mark.gpu
def test_cuda_refuses_extensions_and_runs_the_restored_system():
    if "CUDA" not in [
        openmm.Platform.getPlatform(i).getName() for i in range(openmm.Platform.getNumPlatforms())
    ]:
        pytest.skip("needs the CUDA platform")
    system, force, positions = build("r^-4, force switch")
    mesh = [3.6, 40, 42, 45]  # CUDA rounds a size with a prime factor over 7, such as the usual 44
    force.setPMEParameters(*mesh)
    expected = evaluate(create_context(system, positions, "Reference"))
    with pytest.raises(openmm.OpenMMException, match=r"cannot run on the CUDA platform.*restore"):
        create_context(system, positions, "CUDA")
    clusterpair.restore(system)
    cuda = create_context(system, positions, "CUDA", Precision="double")
    assert system.getForce(0).getPMEParametersInContext(cuda) == mesh
    assert_agree(evaluate(cuda), expected)


# OpenMM's minimizer moves to the CPU. From the closer clash it stops early once, with its own forces too.
@pytest.mark.parametrize(("step", "distance", "rounds"), [("0", 0.02, 1), ("0", 0.002, 2), ("1", 0.002, 1)])
def test_minimizing_from_a_clash(step, distance, rounds, monkeypatch):
    monkeypatch.setenv("CLUSTERPAIR_STEP", step)
    system, force, positions = build("table, potential switch")
    add_bonds(system)
    without_clash = evaluate(create_context(system, positions, "Reference"))
    positions[-1] = positions[-3] + [distance, 0, 0]
    start = evaluate(create_context(system, positions, "Reference"))
    assert force.usesExtensions() and np.abs(start.forces).max() > 2**31  # past the device's fixed point
    context = engine_context(system, positions)
    for _ in range(rounds):
        openmm.LocalEnergyMinimizer.minimize(context, maxIterations=100)
    end = evaluate(create_context(system, positions_of(context), "Reference"))
    assert end.energy < without_clash.energy
    assert np.linalg.norm(np.subtract(*positions_of(context)[[-1, -3]])) > 0.2
    assert evaluate(context).energy == pytest.approx(end.energy, rel=1e-4)
