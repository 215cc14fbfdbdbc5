"""GBSAOBCForce and the force fields' CustomGBForces on the engine, against the Reference platform."""

import numpy as np
import openmm
import pytest
from openmm import app

import clusterpair
from custom_support import assert_matches_reference, enabled_context, pair_entries
from ensemble_support import Twins, member
from minimizer_support import free_force, minimize, minimizing_context
from solvent_support import METHODS, MODELS, SOLVENT, protein, solvent_of
from step_support import langevin, verlet
from support import (
    TOLERANCE,
    assert_same_bits,
    box_of,
    create_context,
    evaluate,
    on_gpu,
    plain,
    reference_context,
    same_device,
)
from test_queued_steps import count, run, start

NO_CUTOFF, NONPERIODIC, PERIODIC = METHODS
SALT = {"implicitSolventKappa": 1.3 / openmm.unit.nanometer}


def assert_solvent_matches(context, precision="mixed"):
    assert_matches_reference(context, {SOLVENT}, TOLERANCE[precision])


def cases():
    for k, model in enumerate([*MODELS, "builtin"]):
        for shift, precision in enumerate(["mixed", "double", "single"]):
            for turn in range(3):
                case = (model, METHODS[(k + shift + turn) % 3], precision)
                yield case if turn == 0 and (shift == 0 or k > 3) else on_gpu(*case)


@pytest.mark.parametrize(("model", "method", "precision"), list(cases()), ids=str)
def test_models(model, method, precision):
    context = enabled_context(*protein(model, method), precision)
    assert_solvent_matches(context, precision)
    assert_matches_reference(context)


@pytest.mark.parametrize(("model", "method"), [("obc2", NONPERIODIC), on_gpu("gbn2", NO_CUTOFF)], ids=str)
def test_salt(model, method):
    system, positions = protein(model, method, **SALT)
    assert "kappa=1.3" in solvent_of(system).getEnergyTermParameters(0)[0]
    assert_solvent_matches(enabled_context(system, positions))


def test_shares_the_nonbonded_traversal():
    entries = pair_entries(enabled_context(*protein("builtin", PERIODIC)))
    assert len(entries) == 2 and len({entry["traversal"] for entry in entries}) == 1


@pytest.mark.parametrize(("copies", "has_list"), [(1, False), (2, True)])
def test_misses_no_pair_while_a_solute_swells_and_collapses(copies, has_list):
    """A small one is taken without a list. At this cutoff, one missed pair shows in the forces."""
    system, positions = protein("builtin", NONPERIODIC, copies=copies, nonbondedCutoff=0.9)
    context = enabled_context(system, positions, "double")
    random = np.random.default_rng(1)
    for scale in 1, 1.1, 2, 5, 1.02:
        context.setPositions(
            scale * positions + random.normal(0, 0.01, positions.shape) + random.normal(0, 5, 3)
        )
        assert_solvent_matches(context, "double")
    assert (count(context, "list_entries") > 0) == has_list


@pytest.mark.parametrize("settings", [(2.0, 40.0, 0.0), (0.0, 78.0, 5.0)])
def test_builtin_settings_and_spheres_inside_others(settings):
    system, positions = protein("builtin", residue_count=3)
    force = solvent_of(system)
    force.setSoluteDielectric(settings[0])
    force.setSolventDielectric(settings[1])
    force.setSurfaceAreaEnergy(settings[2])
    force.setParticleParameters(4, 0.3, 0.6, 0.9)
    assert_solvent_matches(enabled_context(system, positions, "double"), "double")


@pytest.mark.parametrize("model", ["builtin", "gbn2"])
def test_updates(model):
    """The second sphere is too large for the fit that far pairs take."""
    system, positions = protein(model)
    force = solvent_of(system)
    context = enabled_context(system, positions)
    before = evaluate(context, {SOLVENT}).energy
    for atom, growth in (7, 1.1), (300, 3), (20, 1e-3):
        values = list(map(plain, force.getParticleParameters(atom)))
        values[0] += 0.5
        values[2] *= growth
        force.setParticleParameters(atom, *(values if model == "builtin" else [values]))
        force.updateParametersInContext(context)
        assert_solvent_matches(context)
    assert abs(evaluate(context, {SOLVENT}).energy - before) > 10


def test_energy_alone_and_forces_alone():
    context = enabled_context(*protein())
    both = evaluate(context)
    assert plain(context.getState(energy=True).getPotentialEnergy()) == both.energy
    forces = plain(context.getState(forces=True).getForces(asNumpy=True))
    assert np.abs(forces - both.forces).max() < 0.01
    assert_same_bits(evaluate(context), both)


@pytest.mark.parametrize("method", [NO_CUTOFF, PERIODIC], ids=str)
def test_several_devices(method):
    assert_matches_reference(enabled_context(*protein("gbn2", method), **same_device(2)))


def mts():
    integrator = openmm.MTSLangevinIntegrator(300, 1, 0.002, [(SOLVENT, 1), (0, 2)])
    integrator.setRandomNumberSeed(1)
    return integrator


@pytest.mark.parametrize(
    ("method", "make_integrator"), [(NO_CUTOFF, langevin), (NO_CUTOFF, mts), (PERIODIC, langevin)]
)
def test_queued_steps_and_queries_change_no_bit(method, make_integrator):
    """With timers, every evaluation waits for its verdict, and so has a refresh."""
    sample = protein("gbn2", method, residue_count=8)
    waiting = start(sample, make_integrator(), CLUSTERPAIR_TIMERS="1")
    queued, read = (start(sample, make_integrator()) for _ in range(2))
    expected = run(waiting, [30])
    assert np.array_equal(run(queued, [30]), expected) and count(queued, "unwaited_evaluations") > 20
    for _ in range(3):
        run(read, [10])
        read.getState(energy=True)
        clusterpair.energy_terms(read)
    assert np.array_equal(run(read, []), expected)


def test_barostat_changes_no_bit_when_queued():
    system, positions = protein("gbn2", PERIODIC, residue_count=8)
    barostat = openmm.MonteCarloBarostat(1, 300, 3)
    barostat.setRandomNumberSeed(1)
    system.addForce(barostat)
    # All barostats draw from one stream, which each new Context seeds.
    expected = run(start((system, positions), langevin(), CLUSTERPAIR_TIMERS="1"), [20])
    queued = start((system, positions), langevin())
    assert np.array_equal(run(queued, [20]), expected)
    assert box_of(queued)[0, 0] != 3.6
    assert_solvent_matches(queued)


@pytest.mark.filterwarnings("ignore:.*LCPOForce")
def test_beside_a_surface_term_of_openmms():
    system, positions = protein("builtin", NONPERIODIC, residue_count=8)
    surface = openmm.LCPOForce()
    for atom in range(len(positions)):
        surface.addParticle(0.3 * (atom % 3 == 0), 0.5, -0.2, -0.0003, 0.02)
    system.addForce(surface)
    assert_matches_reference(enabled_context(system, positions))


def test_inside_a_collective_variable():
    system, positions = protein("builtin", residue_count=8)
    bias = openmm.CustomCVForce("0.001*solvation^2")
    bias.addCollectiveVariable("solvation", openmm.XmlSerializer.clone(solvent_of(system)))
    system.addForce(bias)
    context = enabled_context(system, positions)
    assert [entry["kind"] for entry in pair_entries(context)].count("GBSAOBCForce") == 2
    assert_matches_reference(context)


def test_follows_the_reference_trajectory():
    context = start(protein(residue_count=8), verlet(0.001))
    context.getIntegrator().setConstraintTolerance(1e-9)
    reference = reference_context(context)
    reference.setVelocities(context.getState(velocities=True).getVelocities())
    reference.getIntegrator().setConstraintTolerance(1e-9)
    assert np.abs(run(context, [40])[0] - run(reference, [40])[0]).max() < 1e-5


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_recovers_from_a_blow_up(method):
    system, positions = protein("gbn2", method, residue_count=8)
    context = start((system, positions), verlet())
    run(context, [5])
    context.getIntegrator().setStepSize(0.5)
    with pytest.raises(openmm.OpenMMException, match="Particle coordinate is NaN"):
        context.getIntegrator().step(200)
    context.setPositions(positions)
    assert_matches_reference(context)


def test_minimization():
    context = minimizing_context(*protein("builtin", NONPERIODIC, residue_count=4))
    minimize(context)
    assert free_force(reference_context(context)) < 10


@pytest.mark.parametrize("method", [NO_CUTOFF, on_gpu(PERIODIC)], ids=str)
def test_ensemble(method):
    def make(k):
        system, positions = protein("gbn2", method, residue_count=8)
        force = solvent_of(system)
        charge, *rest = force.getParticleParameters(0)
        force.setParticleParameters(0, [charge + k, *rest])
        return member((system, positions), verlet(0.001), k + 1)

    twins = Twins(make)
    twins.step(20)
    twins.step(5)


def test_terms_and_virial():
    system, positions = protein("builtin", residue_count=8)
    force = solvent_of(system)
    context = enabled_context(system, positions)
    expected = evaluate(reference_context(context), {SOLVENT})
    for terms in clusterpair.energy_terms(context), clusterpair.energy_terms(context, force):
        assert plain(terms["custom"]) == pytest.approx(expected.energy, rel=1e-5)
    assert plain(clusterpair.virial(context, force)) == pytest.approx(positions.T @ expected.forces, abs=0.02)


def test_reporter_has_a_column(tmp_path):
    system, positions = protein("builtin", residue_count=8)
    clusterpair.enable()
    simulation = app.Simulation(app.Topology(), system, verlet(), openmm.Platform.getPlatformByName("OpenCL"))
    simulation.context.setPositions(positions)
    simulation.reporters.append(
        clusterpair.EnergyTermsReporter(tmp_path / "terms.csv", 1, solvent_of(system))
    )
    simulation.step(1)
    header, row = (line.split(",") for line in (tmp_path / "terms.csv").read_text().splitlines())
    assert "custom" in header[-1]
    assert float(row[-1]) == pytest.approx(evaluate(simulation.context, {SOLVENT}).energy, rel=1e-5)


@pytest.mark.parametrize("model", ["builtin", "hct"])
def test_queries_that_take_pairs_one_by_one_refuse(model):
    context = enabled_context(*protein(model, PERIODIC, residue_count=3))
    with pytest.raises(openmm.OpenMMException, match=r"implicit solvent.*cannot be split"):
        clusterpair.interaction_energies(context, [[0]], [[9]])
    with pytest.raises(openmm.OpenMMException, match=r"GB.*Force' is implicit solvent"):
        clusterpair.pressure_tensor(context)
    context.getIntegrator().setIntegrationForceGroups({0})
    assert np.isfinite(plain(clusterpair.pressure_tensor(context))).all()


def test_follows_an_accelerated_force():
    system, positions = protein("builtin", residue_count=8)
    assert "follows onto the engine" in clusterpair.accelerate(system)
    (entry,) = pair_entries(create_context(system, positions, "OpenCL"))
    assert (entry["kind"], entry["engine"]) == ("GBSAOBCForce", "clusterpair")


def test_bad_parameters_are_named():
    system, positions = protein("builtin", residue_count=3)
    force = solvent_of(system)
    context = enabled_context(system, positions)
    force.setParticleParameters(5, 0.1, np.nan, 0.8)
    with pytest.raises(openmm.OpenMMException, match="'radius' of particle 5 of 'GBSAOBCForce' is NaN"):
        force.updateParametersInContext(context)
    force.addParticle(0, 0.1, 1)
    with pytest.raises(openmm.OpenMMException, match="number of particles has changed"):
        force.updateParametersInContext(context)


@pytest.mark.parametrize("name", ["AlanineDipeptideImplicit", on_gpu("TolueneImplicit")])
def test_alchemical_solvent_of_openmmtools(name):
    openmmtools = pytest.importorskip("openmmtools")
    sample = getattr(openmmtools.testsystems, name)()
    region = openmmtools.alchemy.AlchemicalRegion(alchemical_atoms=range(6))
    system = openmmtools.alchemy.AbsoluteAlchemicalFactory().create_alchemical_system(sample.system, region)
    assert "lambda_electrostatics" in solvent_of(system).getComputedValueParameters(0)[1]
    solvent_of(system).setForceGroup(SOLVENT)
    context = enabled_context(system, sample.positions)
    states = [{"lambda_electrostatics": value, "lambda_sterics": 0.9} for value in (1, 0.4, 0)]
    (energies,) = plain(clusterpair.Ensemble([context]).energies(states))
    for state, energy in zip(states, energies, strict=True):
        for parameter, value in state.items():
            context.setParameter(parameter, value)
        assert_solvent_matches(context)
        assert energy == pytest.approx(evaluate(context).energy, abs=1e-3)
