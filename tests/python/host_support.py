"""Systems and comparisons for the tests that run the engine beside the rest of OpenMM."""

import numpy as np
import openmm
import pytest
from openmm import app

from clusterpair import ClusterPairForce, accelerate
from samples import add_bonds, chains_and_ions
from support import assert_agree, create_context, engine_context, engines, evaluate, plain, positions_of

# Both sides round, and each wraps the atoms in its own way.
STOCK_TOLERANCE = 3e-5
# kJ/mol. A total that happens to be near zero is still a sum of terms of this size.
ENERGY_SCALE = 1000
# The engine lets OpenMM reorder the atoms when the step count reaches a multiple of this.
REORDER_PERIOD = 5000
STEPS_TO_REORDER = 255


def moving_system(method=ClusterPairForce.PME, **options):
    """The nonbonded force is in group 0 and the bonds are in group 1."""
    system, force, positions = chains_and_ions(method, **options)
    add_bonds(system)
    return system, force, positions


def engine_simulation(**options):
    system, _, positions = moving_system(**options)
    platform = openmm.Platform.getPlatformByName("OpenCL")
    simulation = app.Simulation(app.Topology(), system, openmm.VerletIntegrator(0.001), platform)
    simulation.context.setPositions(positions)
    assert engines(simulation.context) == {"clusterpair"}
    return simulation


def water_box(method=app.PME):
    """Over 3,000 atoms, from where OpenMM's forces use its neighbour list on a GPU."""
    force_field = app.ForceField("amber14/tip3p.xml")
    modeller = app.Modeller(app.Topology(), [])
    modeller.addSolvent(force_field, boxSize=openmm.Vec3(3.4, 3.4, 3.4))
    system = force_field.createSystem(modeller.topology, method, 0.9, removeCMMotion=False)
    accelerate(system)
    (force,) = map(ClusterPairForce.cast, filter(ClusterPairForce.isinstance, system.getForces()))
    force.setPMEParameters(3.2, 32, 32, 32)
    return system, force, np.array(plain(modeller.positions))


def plain_copy(system):
    """The System with OpenMM's NonbondedForce in place of each ClusterPairForce, even a nested one."""
    xml = openmm.XmlSerializer.serialize(system)
    return openmm.XmlSerializer.deserialize(xml.replace('type="ClusterPairForce"', 'type="NonbondedForce"'))


def stock_context(system, positions, precision="single", integrator=None):
    context = create_context(plain_copy(system), positions, "OpenCL", integrator, Precision=precision)
    assert engines(context) == {"openmm"}
    return context


def both_contexts(system, positions, make_integrator=lambda: None, precision="single", **properties):
    """The engine's Context and OpenMM's, with the same velocities."""
    ours = engine_context(system, positions, precision, make_integrator(), **properties)
    stock = stock_context(system, positions, precision, make_integrator())
    for context in ours, stock:
        context.setVelocitiesToTemperature(300, 1)
    return ours, stock


def assert_results_agree(actual, expected, tolerance=STOCK_TOLERANCE):
    assert actual.energy == pytest.approx(expected.energy, rel=tolerance, abs=tolerance * ENERGY_SCALE)
    assert_agree(actual._replace(energy=expected.energy), expected, tolerance)


def assert_matches_stock(ours, stock, groups=-1):
    """Puts `stock` in the state of `ours`, and compares their energies and forces."""
    state = ours.getState(positions=True, parameters=True)
    stock.setPeriodicBoxVectors(*state.getPeriodicBoxVectors())
    stock.setPositions(state.getPositions())
    for name, value in state.getParameters().items():
        stock.setParameter(name, value)
    assert_results_agree(evaluate(ours, groups), evaluate(stock, groups))


def assert_same_motion(ours, stock, steps=30):
    """Both take the steps, and must end in the same place with the same forces."""
    start = positions_of(stock)
    for context in ours, stock:
        context.getIntegrator().step(steps)
    assert np.abs(positions_of(stock) - start).max() > 0.01
    assert np.abs(positions_of(ours) - positions_of(stock)).max() < 1e-4
    assert_matches_stock(ours, stock)


def atom_order(context):
    """The atom in each of OpenMM's slots. Only a checkpoint shows it, just before the padding's indices."""
    atoms = context.getSystem().getNumParticles()
    padding = np.arange(atoms, atoms + -atoms % 32, dtype=np.int32)
    checkpoint = context.createCheckpoint()
    end = checkpoint.index(padding.tobytes())
    order = np.frombuffer(checkpoint[end - 4 * atoms : end], dtype=np.int32).tolist()
    assert sorted(order) == list(range(atoms))
    return order


def approach_reordering(context):
    """Makes OpenMM reorder within STEPS_TO_REORDER steps."""
    context.setStepCount(REORDER_PERIOD - STEPS_TO_REORDER + 3)


def excluded_pairs(force):
    return [force.getExceptionParameters(index)[:2] for index in range(force.getNumExceptions())]


def charges_of(force):
    return [plain(force.getParticleParameters(index)[0]) for index in range(force.getNumParticles())]


def ellipsoids(count):
    """A pair force that stays OpenMM's, and sums torques in a buffer of its own."""
    force = openmm.GayBerneForce()
    for atom in range(count):
        if atom % 3 == 0 and atom + 1 < count:
            force.addParticle(0.05, 0.5, atom + 1, -1, 0.06, 0.04, 0.04, 1, 0.8, 0.8)
        else:
            force.addParticle(0.05, 0.5, -1, -1, 0.05, 0.05, 0.05, 1, 1, 1)
    return force
