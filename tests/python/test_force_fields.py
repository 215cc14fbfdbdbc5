"""The Systems that OpenMM's readers and the usual scripts make, with Lennard-Jones in a custom force."""

import pickle
import random
from functools import partial

import numpy as np
import openmm
import pytest
from openmm import app, unit

import clusterpair
from conversion_support import LORENTZ_BERTHELOT, SWITCH, add_custom_force, charmm_switch, forces_of
from force_field_files import POWER4_PAIRS, read_force_field, read_prmtop, read_psf, read_top
from platform_support import LOAD_MOCK, needs_a_cpu_alone, run
from samples import CUTOFF, RECTANGULAR_BOX, scattered_positions
from support import assert_agree, create_context, engine_context, evaluate, on_gpu, plain

POSITIONS = scattered_positions(RECTANGULAR_BOX, seed=1)


def opls_script(folder, **options):
    system = read_top(folder, 2, special={}, **options)
    add_custom_force(system, "4*e*((s/r)^12-(s/r)^6); s=sqrt(sigma1*sigma2); e=sqrt(epsilon1*epsilon2)")
    return system


def charmm_gui(folder, nbfix, **options):
    """Adds a per-particle force always, and rewrites the table's force if there is one."""
    system = read_psf(folder, **options) if nbfix else read_psf(folder, special={}, **options)
    for table in forces_of(system, openmm.CustomNonbondedForce):
        table.setEnergyFunction(charmm_switch() + "; c12=acoef(type1, type2)^2; c6=bcoef(type1, type2)")
    add_custom_force(system, charmm_switch() + LORENTZ_BERTHELOT)
    return system


READERS = {
    "ForceField": read_force_field,
    "ForceField without NBFIX": partial(read_force_field, special={}),
    "PSF": read_psf,
    "prmtop off-diagonal": read_prmtop,
    "prmtop 12-6-4": partial(read_prmtop, special={}, power4=POWER4_PAIRS),
    "prmtop both": partial(read_prmtop, power4=POWER4_PAIRS),
    "top rule 1": partial(read_top, rule=1, special={}),
    "top rule 3": partial(read_top, rule=3, special={}),
    **{f"top rule {rule} nonbond_params": partial(read_top, rule=rule) for rule in (1, 2, 3)},
}
SCRIPTS = {
    "OPLS": opls_script,
    "vfswitch": partial(charmm_gui, nbfix=False),
    "vfswitch NBFIX": partial(charmm_gui, nbfix=True),
}
SETTINGS = {
    "PME": {"nonbondedMethod": app.PME},
    "switched": {"nonbondedMethod": app.PME, "switchDistance": SWITCH * unit.nanometer},
    "CutoffPeriodic": {"nonbondedMethod": app.CutoffPeriodic},
    "NoCutoff": {"nonbondedMethod": app.NoCutoff},
}
CASES = [
    *((name, settings) for name in READERS for settings in SETTINGS),
    *((name, settings) for name in SCRIPTS for settings in ("PME", "CutoffPeriodic")),
    ("OPLS", "NoCutoff"),
    ("ForceField", "CutoffNonPeriodic"),
    ("ForceField", "Ewald"),
    ("prmtop 12-6-4", "LJPME"),
]


def build(name, settings, folder):
    options = SETTINGS.get(settings) or {"nonbondedMethod": getattr(app, settings)}
    system = (READERS | SCRIPTS)[name](folder, nonbondedCutoff=CUTOFF * unit.nanometer, **options)
    (nonbonded,) = forces_of(system, openmm.NonbondedForce)
    nonbonded.setPMEParameters(3.6, 40, 42, 44)
    nonbonded.setLJPMEParameters(3.0, 24, 25, 28)
    nonbonded.setReciprocalSpaceForceGroup(30)
    assert forces_of(system, openmm.CustomNonbondedForce)
    return system


def assert_all_on_engine(context):
    entries = clusterpair.describe(context, everything=True)
    pairs = [each for each in entries if each["kind"].endswith(("NonbondedForce", "ClusterPairForce"))]
    assert len(pairs) > 1 and {each["engine"] for each in pairs} == {"clusterpair"}


# One case for each kind of expression.
ON_ANY_DEVICE = [
    ("ForceField", "switched"),
    ("prmtop 12-6-4", "PME"),
    ("top rule 3", "PME"),
    ("vfswitch NBFIX", "PME"),
]


@pytest.mark.parametrize(
    ("name", "settings"), [case if case in ON_ANY_DEVICE else on_gpu(*case) for case in CASES]
)
def test_the_engine_gives_the_original_forces(name, settings, tmp_path):
    system = build(name, settings, tmp_path)
    for index, force in reversed(list(enumerate(system.getForces()))):
        if not isinstance(force, openmm.NonbondedForce | openmm.CustomNonbondedForce):
            system.removeForce(index)  # which saves compiling its kernel
    expected = evaluate(create_context(system, POSITIONS, "Reference"))
    clusterpair.enable()
    context = engine_context(system, POSITIONS)
    assert_all_on_engine(context)
    assert_agree(evaluate(context), expected)


@pytest.fixture(scope="module")
def charmm36():
    """Accelerated salt water, its positions, and the result from before the call."""
    force_field = app.ForceField("charmm36/water.xml")
    modeller = app.Modeller(app.Topology(), [])
    random.seed(1)  # which places the ions
    modeller.addSolvent(force_field, boxSize=(2, 2, 2), ionicStrength=1 * unit.molar)
    system = force_field.createSystem(modeller.topology, app.PME, CUTOFF, switchDistance=SWITCH)
    forces_of(system, openmm.NonbondedForce)[0].setPMEParameters(3.6, 32, 32, 32)
    positions = np.array(plain(modeller.positions), np.float32).astype(float)
    expected = evaluate(create_context(system, positions, "Reference"))
    assert "(LennardJones) stays as it is" in clusterpair.accelerate(system)
    return system, positions, expected


def test_accelerated_charmm36_runs_on_the_engine(charmm36):
    system, positions, expected = charmm36
    context = engine_context(system, positions, "double")
    assert_all_on_engine(context)
    assert_agree(evaluate(context), expected, 1e-6)  # OpenMM's bonded kernels hold their parameters as floats


@pytest.mark.parametrize(("platform", "tolerance"), [("Reference", 1e-11), ("CPU", 1e-4)])
def test_accelerated_charmm36_runs_on_the_cpu(charmm36, platform, tolerance):
    system, positions, expected = charmm36
    assert_agree(evaluate(create_context(system, positions, platform)), expected, tolerance)


@needs_a_cpu_alone
@pytest.mark.parametrize("platform", ["CUDA", "HIP"])
def test_accelerated_charmm36_runs_on_another_gpu_platform(charmm36, mock, platform, tmp_path):
    system, positions, expected = charmm36
    (tmp_path / "input").write_bytes(pickle.dumps((system, positions)))
    script = f"""
import clusterpair, pickle
system, positions = pickle.load(open(os.environ["INPUT"], "rb"))
context = openmm.Context(system, openmm.VerletIntegrator(1), Platform.getPlatform("{platform}"))
context.setPositions(positions)
assert any(map(clusterpair.ClusterPairForce.isinstance, system.getForces()))
assert context.getPlatform().getName() == "{platform}"
assert abs(context.getState(energy=True).getPotentialEnergy()._value / {expected.energy} - 1) < 1e-11
"""
    run(LOAD_MOCK + script, MOCK=mock, MOCK_PLATFORM=platform, INPUT=tmp_path / "input")
