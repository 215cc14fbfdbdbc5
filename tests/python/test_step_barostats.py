"""The barostats' moves on the device, with OpenMM's own as the oracle."""

import numpy as np
import openmm
import pytest

import clusterpair
from host_support import assert_matches_stock, moving_system, stock_context
from samples import RECTANGULAR_BOX, TRICLINIC_BOX
from support import box_of, engine_context, on_gpu, plain, positions_of, same_device

PRESSURE = 3000  # bar
MOVES = 45  # enough for the size of the moves to adapt
ANISOTROPIC, MEMBRANE = openmm.MonteCarloAnisotropicBarostat, openmm.MonteCarloMembraneBarostat


def atom_by_atom(barostat):
    barostat.setScaleMoleculesAsRigid(False)
    return barostat


BAROSTATS = {
    "isotropic": lambda: openmm.MonteCarloBarostat(PRESSURE, 300),
    "isotropic, atoms": lambda: atom_by_atom(openmm.MonteCarloBarostat(PRESSURE, 300)),
    "anisotropic": lambda: ANISOTROPIC([PRESSURE, 0, -PRESSURE / 3], 300),
    "anisotropic, y fixed": lambda: ANISOTROPIC([PRESSURE] * 3, 300, True, False, True),
    "membrane": lambda: MEMBRANE(PRESSURE, 4000, 300, MEMBRANE.XYIsotropic, MEMBRANE.ZFree),
    "membrane, z fixed": lambda: MEMBRANE(PRESSURE, 4000, 300, MEMBRANE.XYAnisotropic, MEMBRANE.ZFixed),
    "membrane, volume fixed": lambda: MEMBRANE(0, 4000, 300, MEMBRANE.XYIsotropic, MEMBRANE.ConstantVolume),
    "flexible": lambda: openmm.MonteCarloFlexibleBarostat(PRESSURE, 300),
}


def pressed_system(barostat, box=RECTANGULAR_BOX):
    """Bonds without force make one molecule of 140 atoms and one of 20, so that each size is scaled."""
    system, _, positions = moving_system(box=box)
    for atom in [*range(3, 139, 4), *range(143, 159, 4)]:
        system.getForce(1).addBond(atom, atom + 1, 1, 0)
    barostat.setFrequency(1)
    barostat.setRandomNumberSeed(1)
    system.addForce(barostat)
    return system, positions


def barostat_entry(context):
    (entry,) = [e for e in clusterpair.describe(context, everything=True) if e["kind"].endswith("Barostat")]
    return entry


def boxes_during_moves(context, moves=MOVES):
    history = [box_of(context)]
    for _ in range(moves):
        context.getIntegrator().step(1)
        history.append(box_of(context))
    return np.array(history)


def assert_same_moves(system, positions, precision="single", make_integrator=lambda: None):
    contexts, histories = [], []
    for create in engine_context, stock_context:  # in turn, because all barostats share one random stream
        contexts.append(create(system, positions, precision, make_integrator()))
        histories.append(boxes_during_moves(contexts[-1]))
    assert barostat_entry(contexts[0])["engine"] == "clusterpair"
    accepted = np.diff(histories[0], axis=0).any(axis=(1, 2))
    assert 2 < accepted.sum() < MOVES - 2
    assert np.abs(histories[0] - histories[1]).max() < 1e-12
    assert np.abs(positions_of(contexts[0]) - positions_of(contexts[1])).max() < 1e-4
    assert_matches_stock(*contexts)


@pytest.mark.parametrize("name", BAROSTATS)
def test_same_moves_as_stock(name):
    box = TRICLINIC_BOX if name == "flexible" else RECTANGULAR_BOX
    assert_same_moves(*pressed_system(BAROSTATS[name](), box))


def test_steps_that_are_queued_behind_a_move_get_its_box_on_the_mesh_too():
    system, positions = pressed_system(BAROSTATS["isotropic"]())
    system.getForce(2).setFrequency(4)
    contexts = []
    for create in engine_context, stock_context:
        contexts.append(create(system, positions))
        contexts[-1].getIntegrator().step(MOVES)
    assert clusterpair.describe(contexts[0])[0]["unwaited_evaluations"] > MOVES
    assert np.abs(box_of(contexts[0]) - box_of(contexts[1])).max() < 1e-12
    assert np.abs(positions_of(contexts[0]) - positions_of(contexts[1])).max() < 1e-4


@pytest.mark.parametrize("precision", ["single", on_gpu("mixed"), on_gpu("double")])
def test_integrator_that_keeps_its_forces_gets_new_ones_after_each_move(precision):
    def velocity_verlet():
        integrator = openmm.CustomIntegrator(0.001)
        integrator.setRandomNumberSeed(1)  # which takes the place of the barostat's
        integrator.addUpdateContextState()
        integrator.addComputePerDof("v", "v + dt/2*f/m")
        integrator.addComputePerDof("x", "x + dt*v")
        integrator.addComputePerDof("v", "v + dt/2*f/m")
        return integrator

    assert_same_moves(*pressed_system(BAROSTATS["isotropic"]()), precision, velocity_verlet)


@pytest.mark.parametrize("precision", ["single", "mixed", on_gpu("double")])
def test_rejected_move_changes_no_bit_and_an_accepted_one_keeps_each_molecule_rigid(precision):
    system, positions = pressed_system(BAROSTATS["isotropic"]())
    integrator = openmm.CustomIntegrator(0.001)
    integrator.setRandomNumberSeed(1)
    integrator.addUpdateContextState()
    context = engine_context(system, positions + 1e-9 - 2 * RECTANGULAR_BOX[0], precision, integrator)
    start = context.createCheckpoint()  # of wrapped molecules, and of the barostat's next random number
    outcomes = []
    for pressure in -1e7, 1e7:  # so large that it decides the move
        context.loadCheckpoint(start)
        context.setParameter(openmm.MonteCarloBarostat.Pressure(), pressure)
        before, box = positions_of(context), box_of(context)
        integrator.step(1)
        strain, expected = box_of(context)[0, 0] / box[0, 0] - 1, before.copy()
        for molecule in map(list, context.getMolecules()):
            expected[molecule] += (float(np.float32(1 + strain)) - 1) * before[molecule].mean(axis=0)
        tolerance = 0 if strain == 0 else 2e-6 if precision == "single" else 1e-9
        assert np.abs(positions_of(context) - expected).max() <= tolerance
        outcomes.append(strain == 0)
    assert sorted(outcomes) == [False, True]


def test_frequency_takes_effect_and_the_pressure_can_still_be_measured():
    system, positions = pressed_system(BAROSTATS["isotropic"]())
    ours, stock = engine_context(system, positions), stock_context(system, positions)
    pressures = [plain(c.getSystem().getForce(2).computeCurrentPressure(c)) for c in (ours, stock)]
    assert pressures[0] == pytest.approx(pressures[1], rel=0.02)
    system.getForce(2).setFrequency(0)
    assert not np.diff(boxes_during_moves(ours, 10), axis=0).any()
    system.getForce(2).setFrequency(2)
    changes = np.diff(boxes_during_moves(ours, 20), axis=0).any(axis=(1, 2))
    assert changes[::2].any() and not changes[1::2].any()


def test_move_adds_one_evaluation_and_a_barostat_with_no_free_axis_adds_none():
    for barostat, expected in (
        (BAROSTATS["isotropic"](), 2),
        (ANISOTROPIC([1] * 3, 300, False, False, False), 1),
    ):
        context = engine_context(*pressed_system(barostat))
        context.getIntegrator().step(5)
        assert clusterpair.describe(context)[0]["evaluations"] == 5 * expected


def test_the_switch_and_several_devices_leave_the_moves_to_openmm(monkeypatch):
    system, positions = pressed_system(BAROSTATS["isotropic"]())
    expected = boxes_during_moves(engine_context(system, positions), 10)
    assert "several devices" in barostat_entry(engine_context(system, positions, **same_device(2)))["reason"]
    monkeypatch.setenv("CLUSTERPAIR_STEP", "0")
    context = engine_context(system, positions)
    assert (
        barostat_entry(context)["engine"] == "openmm"
        and "CLUSTERPAIR_STEP" in barostat_entry(context)["reason"]
    )
    assert np.abs(boxes_during_moves(context, 10) - expected).max() < 1e-12
