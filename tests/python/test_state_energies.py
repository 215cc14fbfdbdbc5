"""Ensemble.energies, and the replicas' for the samplers."""

import numpy as np
import openmm
import pytest
from openmm import unit

import clusterpair
from clusterpair._replicas import Replicas
from custom_support import SOFT_CORE, add_custom, enabled_context, pair_entries, sample
from samples import ATOMS, add_bonds, among_inert_atoms
from support import create_context, on_gpu, plain, positions_of

# The charges go first, and then the soft core. Neither changes in every state.
STATES = [
    {"charges": 1, "lambda": 1},
    {"charges": 0.5, "lambda": 1, "inner": 3},
    {"charges": 0, "lambda": 1, "MonteCarloTemperature": 350 * unit.kelvin},
    {"charges": 0, "lambda": 0.6, "outer": 0.5},
    {"charges": 0, "lambda": 0.2, "wall": 40},
    {},
]
SOLUTE = range(4)


def restraint(energy, **parameters):
    force = openmm.CustomBondForce(energy)
    for name, value in parameters.items():
        force.addGlobalParameter(name.rstrip("_"), value)
    for atom in SOLUTE:
        force.addBond(atom, ATOMS - 1 - atom)
    return force


def alchemical():
    """Every kind of force, with globals and without. The second soft core keeps its own."""
    system, source, positions = sample(keeps_nonbonded=True)
    nonbonded = system.getForce(0)
    nonbonded.addGlobalParameter("charges", 0.8)
    for atom in SOLUTE:
        charge, sigma, _ = nonbonded.getParticleParameters(atom)
        nonbonded.setParticleParameters(atom, 0, sigma, 0)
        nonbonded.addParticleParameterOffset("charges", atom, charge, 0, 0.1)
    nonbonded.addExceptionParameterOffset("charges", 0, 0.05, 0, 0)
    nonbonded.setReciprocalSpaceForceGroup(5)
    groups = [(SOLUTE, range(len(SOLUTE), ATOMS))]
    for name in ("lambda", "other"):
        energy = SOFT_CORE.replace("lambda", name)
        force = add_custom(system, source, energy, groups=groups, power=2, **{name: 0.9})
        force.setUseLongRangeCorrection(True)
        force.setForceGroup(2)
    add_bonds(system)
    biased = openmm.CustomCVForce("outer*stretch")
    biased.addGlobalParameter("outer", 1.5)
    biased.addCollectiveVariable("stretch", restraint("inner*r", inner=2))
    fixed = openmm.CustomCVForce("3*stretch")
    fixed.addCollectiveVariable("stretch", restraint("r"))
    for force in (
        restraint("lambda*r^2", lambda_=0.9),
        restraint("wall*r", wall=5),
        restraint("7*r"),
        biased,
        fixed,
    ):
        force.setForceGroup(3)
        system.addForce(force)
    system.addForce(openmm.MonteCarloBarostat(1, 300, 0))
    return system, positions


def context_of(system, positions, seed=0, precision="mixed"):
    shaken = positions + np.random.default_rng(seed).normal(0, 0.002, positions.shape)
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.0005)
    integrator.setRandomNumberSeed(seed + 1)
    return enabled_context(system, shaken, precision, integrator)


def one_by_one(context, states, groups=-1):
    own, energies = dict(context.getParameters()), []
    for state in [*states, {}]:
        for name, value in (own | state).items():
            context.setParameter(name, value)
        energies.append(plain(context.getState(energy=True, groups=groups).getPotentialEnergy()))
    return np.array(energies[:-1])


def energies_of(contexts, states, groups=-1):
    return clusterpair.Ensemble(contexts).energies(states, groups).value_in_unit(unit.kilojoule_per_mole)


def assert_close(found, expected, tolerance=2e-6):
    """The differences between states are far smaller than the energies, and must agree too."""
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())
    np.testing.assert_allclose(np.diff(found), np.diff(expected), rtol=1e-3, atol=2e-3)


def evaluations_in(context, action):
    before = [entry["evaluations"] for entry in pair_entries(context)]
    action()
    return [entry["evaluations"] - old for entry, old in zip(pair_entries(context), before, strict=True)]


@pytest.mark.parametrize("precision", ["mixed", on_gpu("single"), on_gpu("double")])
def test_a_context_gives_what_get_state_and_reference_give(precision):
    system, positions = alchemical()
    context = context_of(system, positions, precision=precision)
    context.setParameter("wall", 11)
    parameters = dict(context.getParameters())
    found = energies_of([context], STATES)[0]
    assert dict(context.getParameters()) == parameters
    assert len(set(found)) == len(STATES)
    assert_close(found, one_by_one(context, STATES))
    reference = create_context(system, positions_of(context), "Reference")
    reference.setParameter("wall", 11)
    assert_close(found, one_by_one(reference, STATES), 1e-5)
    for groups in ({5}, {1, 3}, 1 << 3, {7}):
        assert_close(energies_of([context], STATES, groups)[0], one_by_one(context, STATES, groups))


@pytest.mark.gpu
def test_a_system_with_further_queues_gives_the_same():
    system, _, positions = sample(keeps_nonbonded=True)
    force = system.getForce(0)
    force.addGlobalParameter("charges", 0)
    force.addParticleParameterOffset("charges", 0, 1, 0, 0.2)
    context = context_of(system, among_inert_atoms(system, force, positions))
    states = [{"charges": value} for value in np.linspace(0, 1, 40)]
    assert_close(energies_of([context], states)[0], one_by_one(context, states))


def test_each_force_is_evaluated_once_for_each_value_of_its_globals():
    context = context_of(*alchemical())
    assert evaluations_in(context, lambda: energies_of([context], STATES)) == [4, 4, 1]
    temperatures = [{"MonteCarloTemperature": 300 + k} for k in range(12)]
    assert evaluations_in(context, lambda: energies_of([context], temperatures)) == [1, 1, 1]
    assert evaluations_in(context, lambda: energies_of([context], STATES, {1, 3})) == [0, 0, 0]


@pytest.mark.parametrize("count", [1, 2])
def test_later_steps_keep_their_bits(count):
    def run(asks):
        members = [context_of(*alchemical(), seed) for seed in range(count)]
        ensemble = clusterpair.Ensemble(members)
        for _ in range(3):
            ensemble.step(5)
            start = positions_of(members[0])
            members[0].setPositions(start + 1)  # beyond the lists, and back
            if asks:
                ensemble.energies(STATES)
            members[0].setPositions(start)
            if asks:
                ensemble.energies(STATES)
                with pytest.raises(openmm.OpenMMException, match="neither can be negative"):
                    ensemble.energies([{"lambda": 0.1}, {"charges": -1}])
        ensemble.step(5)
        return [positions_of(member) for member in members]

    assert np.array_equal(run(True), run(False))


def test_corrections_follow_an_update():
    system, positions = alchemical()
    context, force = context_of(system, positions), system.getForce(1)
    energies_of([context], STATES)
    charge, sigma, epsilon, kind = force.getParticleParameters(0)
    force.setParticleParameters(0, [charge, 1.2 * sigma, 9 * epsilon, kind])
    force.updateParametersInContext(context)
    assert_close(energies_of([context], STATES)[0], one_by_one(context, STATES))


@pytest.mark.filterwarnings("ignore:.*CustomHbondForce")
def test_members_of_every_kind_give_their_own():
    """Two share a batch, one has a force that stays OpenMM's, and one is on another platform."""
    system, positions = alchemical()
    members = [context_of(system, positions, seed) for seed in range(2)]
    with_foreign_force, _ = alchemical()
    bonds = openmm.CustomHbondForce("lambda*distance(d1, a1)")
    bonds.addGlobalParameter("lambda", 0.9)
    bonds.addDonor(0, -1, -1)
    bonds.addAcceptor(9, -1, -1)
    with_foreign_force.addForce(bonds)
    members += [context_of(with_foreign_force, positions), create_context(system, positions, "Reference")]
    for k, member in enumerate(members):
        member.setParameter("wall", 10 * k)
    ensemble = clusterpair.Ensemble(members)
    assert [entry["batch"] for entry in ensemble.describe()] == [0, 0, None, None]
    parameters = [dict(member.getParameters()) for member in members]
    found = plain(ensemble.energies(STATES))
    assert [dict(member.getParameters()) for member in members] == parameters
    for row, member in zip(found, members, strict=True):
        assert_close(row, one_by_one(member, STATES))
    assert plain(ensemble.energies([])).shape == (4, 0)

    members[0].setPositions(np.full_like(positions, np.nan))
    again = plain(ensemble.energies(STATES))
    assert np.isnan(again[0]).all()
    assert_close(again[1:], found[1:])


def test_replicas_give_their_energies_as_they_stand():
    system, positions = alchemical()
    context = context_of(system, positions)
    replicas = Replicas(context, 3)
    for k in range(2):
        context.setParameter("wall", 2000 * k)
        replicas.load(k)
    assert replicas.step(10) == [None] * 3
    context.setParameter("wall", 7)
    found = replicas.energies(STATES)
    assert np.isnan(found[2]).all() and abs(found[0, 0] - found[1, 0]) > 0.1
    for k in range(2):
        replicas.store(k)
        context.setParameter("wall", 7)
        assert_close(found[k], one_by_one(context, STATES))


def test_a_blown_up_context_gives_nan_and_one_without_positions_an_error():
    system, positions = alchemical()
    context = context_of(system, positions)
    context.setPositions(np.full_like(positions, np.nan))
    with pytest.warns(RuntimeWarning, match="NaN"):
        assert np.isnan(energies_of([context], STATES)).all()
    clusterpair.enable()
    empty = openmm.Context(
        system, openmm.VerletIntegrator(0.001), context.getPlatform(), {"Precision": "mixed"}
    )
    with pytest.raises(openmm.OpenMMException, match=r"positions have not been set.*member 0"):
        energies_of([empty], STATES)
    assert empty.getParameter("charges") == 0.8


@pytest.mark.parametrize(
    ("states", "groups", "error", "words"),
    [
        ([{}, {"lamda": 1}], -1, openmm.OpenMMException, "state 1 sets 'lamda', but member 0 .* no such"),
        (
            [{"lambda": 0}, {"wall": np.inf}],
            -1,
            openmm.OpenMMException,
            "'wall' to inf, but it must be finite",
        ),
        ([{"wall": "1"}], -1, TypeError, "not a number"),
        ([{1: 1}], -1, TypeError, "not the name of a parameter"),
        ([0.5], -1, TypeError, "state 0 is a float"),
        ({"wall": 1}, -1, TypeError, "expected a list"),
        ([{}], {32}, ValueError, "from 0 to 31"),
        ([{}], [1], TypeError, "a set or a mask"),
    ],
)
def test_bad_states_are_refused(states, groups, error, words):
    context = create_context(*alchemical(), "Reference")
    with pytest.raises(error, match=words):
        energies_of([context], states, groups)
    assert context.getParameter("lambda") == 0.9
