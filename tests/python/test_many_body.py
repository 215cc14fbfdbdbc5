"""All that a CustomGBForce can state, against the Reference platform."""

import numpy as np
import openmm
import pytest

import clusterpair
from custom_support import assert_matches_reference, enabled_context, pair_entries, sample
from solvent_support import Born, add_born
from support import TOLERANCE, evaluate, plain, reference_context
from test_custom_random import BINARY, UNARY, with_sides

OWN, PAIR, ALL_PAIRS = Born.SingleParticle, Born.ParticlePair, Born.ParticlePairNoExclusions
CROWDING = ("a", "g*(1 + sigma2)*exp(-4*r)", PAIR)
PARAMETERS = ["q", "sigma", "epsilon", "kind"]


def random_formula(random, depth, leaves):
    if depth == 0:
        return f"({random.choice(leaves)})"
    forms = UNARY if random.random() < 0.5 else [form for form in BINARY if "r" in leaves or "(r" not in form]
    form = str(random.choice(forms))
    return (
        "(" + form.format(*(random_formula(random, depth - 1, leaves) for _ in range(form.count("{}")))) + ")"
    )


def add_random_force(random, system, source):
    """OpenMM wraps positions into a periodic box only on a GPU, so only other forces read them.

    The forces are of a molecule's size, far above the step of OpenMM's buffer.
    """
    names, is_periodic = ["a", "b", "c"], source.usesPeriodicBoundaryConditions()
    of_pair = [
        "r",
        "r",
        "r^2",
        "0.3/r",
        "r - sigma< - sigma>",
        "g",
        *(p + s for p in PARAMETERS for s in "<>"),
    ]
    of_own = ["g", "h", *PARAMETERS, *([] if is_periodic else "xyz")]
    summand = with_sides(random_formula(random, 3, of_pair), "1", "2")
    values = [("a", f"0.01*(h*r + {summand})", int(random.choice([PAIR, ALL_PAIRS])))]
    for k in 1, 2:
        values.append(
            (names[k], f"sin({names[k - 1]}) + {random_formula(random, 2, of_own + 3 * names[:k])}", OWN)
        )
    terms = [(f"100*(c + {random_formula(random, 3, of_own + 3 * names)})", OWN) for _ in range(2)]
    for kind in PAIR, ALL_PAIRS:
        term = "b<*r + " + random_formula(random, 3, of_pair + 2 * [n + s for n in names for s in "<>"])
        terms.append((f"{with_sides(term, '1', '2')} + {with_sides(term, '2', '1')}", kind))
    return add_born(system, source, values, terms, random.uniform(0.6, 1.1), g=0.8, h=1.3)


@pytest.mark.parametrize("seed", range(18))
def test_random_forces(seed):
    random = np.random.default_rng(seed)
    system, source, positions = sample(seed % 3)
    add_random_force(random, system, source)
    assert_matches_reference(enabled_context(system, positions, "double"), tolerance=TOLERANCE["double"])


@pytest.mark.parametrize("method", [Born.NoCutoff, Born.CutoffPeriodic])
def test_several_forces_in_groups_with_changing_globals(method):
    system, source, positions = sample(method, keeps_nonbonded=True)
    add_born(system, source, [CROWDING], [("100*a^2", OWN), ("q1*q2*(a1 + a2)/r", PAIR)], g=0.8)
    second = add_born(system, source, [(*CROWDING[:2], ALL_PAIRS)], [("h*sqrt(a)", OWN)], 0.6, g=0.8, h=50)
    second.setForceGroup(3)
    context = enabled_context(system, positions)
    for groups, g in (-1, 0.8), ({3}, 1.1), ({0}, 0.3), (-1, 2):
        context.setParameter("g", g)
        assert_matches_reference(context, groups)
    states = [{"g": 0.5, "h": 1}, {"g": 1.5, "h": 1}, {"g": 1.5, "h": 70}]
    (energies,) = plain(clusterpair.Ensemble([context]).energies(states))
    for state, energy in zip(states, energies, strict=True):
        for name, value in state.items():
            context.setParameter(name, value)
        assert energy == pytest.approx(evaluate(context).energy, rel=1e-6)


def test_exclusions_of_its_own():
    system, source, positions = sample(keeps_nonbonded=True)
    force = add_born(system, source, [CROWDING], [("100*a^2", OWN)], g=0.8)
    for atom in range(0, 60, 3):
        force.addExclusion(atom, len(positions) - 1 - atom)
    context = enabled_context(system, positions)
    assert_matches_reference(context)
    assert len({entry["traversal"] for entry in pair_entries(context)}) == 2


def test_tables_and_their_updates():
    system, source, positions = sample(Born.CutoffNonPeriodic)
    values = [("a", "well(r)*weight(kind1, kind2)", PAIR), ("b", "well(0.1*a)", OWN)]
    force = add_born(
        system,
        source,
        values,
        [("b", OWN), ("weight(kind1, kind1)*weight(kind2, kind2)*b1*b2*well(r)", PAIR)],
    )
    well = openmm.Continuous1DFunction(np.cos(np.linspace(0, 1.5, 12)), 0, 0.8)
    weight = openmm.Discrete2DFunction(3, 3, np.linspace(0.1, 0.4, 9))
    force.addTabulatedFunction("well", well)
    force.addTabulatedFunction("weight", weight)
    context = enabled_context(system, positions)
    assert_matches_reference(context)
    force.getTabulatedFunction(1).setFunctionParameters(3, 3, np.linspace(0.3, 0.1, 9))
    force.updateParametersInContext(context)
    assert_matches_reference(context)
    force.getTabulatedFunction(0).setFunctionParameters(np.cos(np.linspace(0, 1.5, 20)), 0, 0.85)
    force.updateParametersInContext(context)
    assert_matches_reference(context)


def test_membrane_and_its_virial():
    system, source, positions = sample(Born.NoCutoff)
    values = [CROWDING, ("b", "a + 1/(1 + exp(3*(abs(z) - 1))) + 0.1*x*y", OWN)]
    add_born(system, source, values, [("b*y", OWN), ("q1*q2*b1*b2/r", PAIR)], g=0.8)
    context = enabled_context(system, positions)
    assert_matches_reference(context)
    moment = np.array(plain(positions)).T @ evaluate(reference_context(context)).forces
    scale = np.abs(moment).max()
    assert plain(clusterpair.virial(context)) == pytest.approx((moment + moment.T) / 2, abs=1e-4 * scale)


@pytest.mark.parametrize(
    "energy",
    [
        "select(step(a1*a2 - r), sqrt(a1*a2 - r + 0.1), 0)",
        "max(0.5, sqrt(abs(q1*q2)*(kind1*kind2*a1*a2 + 0.01)))",
        "1/(1 + a1*a2*exp(120*(r - 0.4)))",
        "a1*a2*tanh(exp(100*r*r - a1 - a2))",
    ],
)
def test_slopes_of_parts_that_do_not_count(energy):
    """Such a part is NaN, or overflows in single precision."""
    system, source, positions = sample(Born.CutoffPeriodic)
    add_born(system, source, [CROWDING], [(energy, PAIR), ("a", OWN)], 1.1, g=0.8)
    assert_matches_reference(enabled_context(system, positions), tolerance=2e-5)


def test_index_arithmetic_is_exact():
    system, source, positions = sample(Born.NoCutoff)
    same = "delta(3*kind1 - 7*kind2 + 4*kind2) + floor(49*(kind1 + kind2)/49)"
    add_born(system, source, [("a", f"({same})*exp(-4*r)", PAIR)], [(f"({same})*a1*a2*exp(-r)", PAIR)])
    assert_matches_reference(enabled_context(system, positions))


def test_sums_past_the_fine_range():
    system, source, positions = sample(Born.NoCutoff)
    add_born(system, source, [("a", "1e8*exp(-4*r)", PAIR)], [("1e-7*a", OWN)])
    add_born(system, source, [("a", "0.1*exp(-4*r)", PAIR)], [("1e6*a", OWN)]).setForceGroup(1)
    context = enabled_context(system, positions)
    assert evaluate(context, {0}).energy == pytest.approx(
        evaluate(reference_context(context), {0}).energy, rel=1e-5
    )
    assert_matches_reference(context, {1})


def test_a_sum_that_is_nan_spoils_the_energy():
    system, source, positions = sample(Born.NoCutoff)
    add_born(system, source, [("a", "sqrt(g - r)", PAIR)], [("a", OWN)], g=100)
    context = enabled_context(system, positions)
    assert_matches_reference(context)
    context.setParameter("g", 1)
    assert np.isnan(plain(context.getState(energy=True).getPotentialEnergy()))


def test_without_computed_values():
    """The Reference platform needs one."""
    results = []
    for values in [], [("a", "0", PAIR)]:
        system, source, positions = sample(Born.NoCutoff)
        add_born(system, source, values, [("q*x", OWN), ("q1*q2/r", PAIR)])
        context = enabled_context(system, positions)
        results.append(evaluate(reference_context(context) if values else context))
    assert results[0].energy == pytest.approx(results[1].energy, rel=1e-5)
    assert results[0].forces == pytest.approx(results[1].forces, abs=1e-4)


@pytest.mark.parametrize(
    ("values", "term", "message"),
    [
        ([("a", "q", OWN)], ("a", OWN), "'a' of 'CustomGBForce' has the wrong type"),
        ([CROWDING, ("b", "r", PAIR)], ("a", OWN), "'b' of 'CustomGBForce' has the wrong type"),
        ([("a", "a2*r", PAIR)], ("a", OWN), "Unknown variable in expression: a2"),
        ([CROWDING], ("a*r", OWN), "Unknown variable in expression: r"),
        ([CROWDING], ("x1*r", PAIR), "Unknown variable in expression: x1"),
    ],
)
def test_refusals(values, term, message):
    system, source, positions = sample(Born.NoCutoff)
    add_born(system, source, values, [term], g=1)
    with pytest.raises(openmm.OpenMMException, match=message):
        enabled_context(system, positions)
