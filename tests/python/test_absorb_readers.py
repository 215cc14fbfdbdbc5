"""accelerate on the Systems that OpenMM's readers and the usual scripts make."""

from functools import partial

import openmm
import pytest
from openmm import app, unit

import clusterpair
from absorb_support import (
    LORENTZ_BERTHELOT,
    SWITCH,
    accelerate_and_compare,
    add_custom_force,
    assert_same_physics,
    by_group,
    charmm_switch,
    forces_of,
    is_integrated,
)
from force_field_files import POWER4_PAIRS, read_force_field, read_prmtop, read_psf, read_top
from samples import CUTOFF, RECTANGULAR_BOX, scattered_positions
from support import assert_agree, create_context, engine_context, evaluate, on_gpu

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


TABLE, POWER4, GEOMETRIC = "table of 6 types,", "table of 6 types with an r^-4 term", "geometric rule"
READERS = {
    "ForceField": (read_force_field, TABLE),
    "ForceField without NBFIX": (partial(read_force_field, special={}), "Lorentz-Berthelot rule"),
    "PSF": (read_psf, TABLE),
    "prmtop off-diagonal": (read_prmtop, TABLE),
    "prmtop 12-6-4": (partial(read_prmtop, special={}, power4=POWER4_PAIRS), POWER4),
    "prmtop both": (partial(read_prmtop, power4=POWER4_PAIRS), POWER4),
    "top rule 1": (partial(read_top, rule=1, special={}), GEOMETRIC),
    "top rule 3": (partial(read_top, rule=3, special={}), GEOMETRIC),
    **{f"top rule {rule} nonbond_params": (partial(read_top, rule=rule), TABLE) for rule in (1, 2, 3)},
}
SCRIPTS = {
    "OPLS": (opls_script, GEOMETRIC),
    "vfswitch": (
        partial(charmm_gui, nbfix=False),
        "Lorentz-Berthelot rule, CHARMM force switch from 0.7 to 0.9",
    ),
    "vfswitch NBFIX": (
        partial(charmm_gui, nbfix=True),
        "table of 6 types, CHARMM force switch from 0.7 to 0.9",
    ),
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
]


def build(name, settings, folder):
    read, description = (READERS | SCRIPTS)[name]
    options = SETTINGS.get(settings) or {"nonbondedMethod": getattr(app, settings)}
    system = read(folder, nonbondedCutoff=CUTOFF * unit.nanometer, **options)
    (nonbonded,) = forces_of(system, openmm.NonbondedForce)
    nonbonded.setPMEParameters(3.6, 40, 42, 44)
    nonbonded.setReciprocalSpaceForceGroup(30)
    assert forces_of(system, openmm.CustomNonbondedForce)
    return system, description


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_every_group_stays_the_same_there_and_back(name, settings, tmp_path):
    system, description = build(name, settings, tmp_path)
    original, integrated = by_group(system, POSITIONS), is_integrated(system)
    assert description in accelerate_and_compare(system, POSITIONS)
    assert not forces_of(system, openmm.CustomNonbondedForce)

    clusterpair.restore(system)
    assert "ClusterPair" not in openmm.XmlSerializer.serialize(system)
    assert_same_physics(by_group(system, POSITIONS), original, integrated or is_integrated(system))
    clusterpair.accelerate(system)
    assert not forces_of(system, openmm.CustomNonbondedForce)


# One case for each kernel that they lead to.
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
    system, _ = build(name, settings, tmp_path)
    for index, force in reversed(list(enumerate(system.getForces()))):
        if not isinstance(force, openmm.NonbondedForce | openmm.CustomNonbondedForce):
            system.removeForce(index)  # which saves compiling its kernel
    expected = evaluate(create_context(system, POSITIONS, "Reference"))
    clusterpair.accelerate(system)
    assert system.getNumForces() == 1
    assert_agree(evaluate(engine_context(system, POSITIONS)), expected)


def test_charmm36_salt_water():
    force_field = app.ForceField("charmm36/water.xml")
    modeller = app.Modeller(app.Topology(), [])
    modeller.addSolvent(force_field, boxSize=(2, 2, 2), ionicStrength=1 * unit.molar)
    system = force_field.createSystem(modeller.topology, app.PME, CUTOFF, switchDistance=SWITCH)
    report = accelerate_and_compare(system, modeller.positions)
    assert "(LennardJones) was absorbed" in report and "table of 4 types, potential switch" in report


def test_a_12_6_4_term_beside_ljpme_is_left(tmp_path):
    system = read_prmtop(tmp_path, {}, POWER4_PAIRS, nonbondedMethod=app.LJPME, nonbondedCutoff=CUTOFF)
    assert "uses LJPME" in accelerate_and_compare(system, POSITIONS)
    assert len(forces_of(system, openmm.CustomNonbondedForce)) == 1
