"""Seeded random expressions and interaction groups, against the Reference platform."""

import numpy as np
import openmm
import pytest

from custom_support import Custom, add_custom, add_lattice, assert_matches_reference, enabled_context, sample
from samples import ATOMS
from support import TOLERANCE, on_gpu

# Each keeps a moderate argument moderate, and has a finite slope.
UNARY = [
    "sqrt(1 + {}^2)", "exp(-{}^2)", "log(2 + {}^2)", "sin({})", "cos({})", "sec(0.5*sin({}))",
    "csc(1.5 + sin({}))", "tan(0.5*sin({}))", "cot(1.5 + sin({}))", "asin(0.9*sin({}))",
    "acos(0.9*cos({}))", "atan({})", "sinh(sin({}))", "cosh(sin({}))", "tanh({})", "erf({})", "erfc({})",
    "abs({} - 0.137)", "floor({} + 0.137)", "ceil({} + 0.137)", "step({} - 0.637)",
    "delta(floor({} + 0.137))", "(-{})", "tanh({})^3", "1/(1 + {}^2)", "(1.5 + sin({}))^-2.5",
    "(1.5 + sin({}))^g", "(1.5 + sin({}))^0.37",
]  # fmt: skip
BINARY = [
    "({} + {})", "({} - {})", "({}*{})", "({}/(2 + sin({})))", "min({}, {} + 0.137)", "max({}, {} + 0.137)",
    "atan2({}, 2 + sin({}))", "(2 + sin({}))^cos({})", "select(step(r - 0.637), {}, {})",
]  # fmt: skip
LEAVES = [
    "r",
    "r",
    "r^2",
    "(0.3/r)^3",
    "(0.3/r)^6",
    "r^1.5",
    "g",
    "1.7",
    "q<",
    "q>",
    "sigma<",
    "epsilon>",
    "kind<",
]


def random_term(random, depth):
    if depth == 0:
        return f"({random.choice(LEAVES)})"
    form = str(random.choice(UNARY if random.random() < 0.5 else BINARY))
    return "(" + form.format(*(random_term(random, depth - 1) for _ in range(form.count("{}")))) + ")"


def with_sides(term, first, second):
    return term.replace("<", first).replace(">", second)


def random_set(random, count):
    return random.choice(count, random.choice([1, 3, 40, count // 2, count]), replace=False)


@pytest.mark.parametrize("seed", [*range(3), *map(on_gpu, range(3, 24))])
def test_random_expressions(seed):
    random = np.random.default_rng(seed)
    system, source, positions = sample(seed % 3)
    for index in range(4):
        term = " + ".join(random_term(random, 3) for _ in range(3)) + " + g*r"
        groups = [(random_set(random, ATOMS), random_set(random, ATOMS)) for _ in range(index)]
        # Only between two sets is it defined which particle is the first, since OpenMM swaps like molecules.
        has_sides = groups and all(len(np.intersect1d(*sets)) < 2 for sets in groups)
        energy = with_sides(term, "1", "2") + ("" if has_sides else " + " + with_sides(term, "2", "1"))
        force = add_custom(system, source, energy, random.uniform(0.6, 1.1), groups, g=0.8)
        force.addEnergyParameterDerivative("g")
        force.setUseSwitchingFunction(bool(random.integers(2)))
        force.setSwitchingDistance(0.5)
    assert_matches_reference(enabled_context(system, positions, "double"), tolerance=TOLERANCE["double"])


def lattice_with_groups(random, side, method):
    """The energy is large and of one sign at any distance, so that a single missed pair shows."""
    system = openmm.System()
    positions = add_lattice(system, side, 0.3, random.integers(100))
    count = len(positions)
    force = Custom("a1*(2 - r) + 0.3*a2")
    force.setNonbondedMethod(method)
    force.setCutoffDistance(1.2)
    force.addPerParticleParameter("a")
    for value in random.uniform(1, 2, count):
        force.addParticle([value])
    few = random.choice(count, 30, replace=False)
    most = random.choice(count, count * 9 // 10, replace=False)
    for first, second in (
        (few, most),
        (most, few[:5]),
        (few, few[10:]),
        (random_set(random, 200), range(count)),
    ):
        force.addInteractionGroup([int(i) for i in first], [int(i) for i in second])
    for pair in {tuple(sorted((int(i), int(j)))) for i in few for j in random.choice(count, 40) if i != j}:
        force.addExclusion(*pair)
    system.addForce(force)
    return system, positions


@pytest.mark.parametrize(
    ("seed", "side", "method"),
    [(0, 12, Custom.CutoffPeriodic), (1, 12, Custom.CutoffNonPeriodic), on_gpu(2, 30, Custom.CutoffPeriodic)],
)
def test_random_groups_miss_no_pair_while_atoms_and_box_move(seed, side, method):
    random = np.random.default_rng(seed)
    system, positions = lattice_with_groups(random, side, method)
    box = np.array([vector._value for vector in system.getDefaultPeriodicBoxVectors()])
    context = enabled_context(system, positions, "double")
    drift = random.normal(0, 0.03, positions.shape)
    for _ in range(8):
        assert_matches_reference(context, tolerance=TOLERANCE["double"])
        scale = random.uniform(0.97, 1.03, 3)
        box, positions = box * scale, (positions + drift) * scale
        context.setPeriodicBoxVectors(*box)
        context.setPositions(positions)
