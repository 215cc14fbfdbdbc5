"""A NaN or an infinity that no pair uses is ignored. One that a pair uses never gives a number."""

import numpy as np
import openmm
import pytest
from openmm import NonbondedForce as Nonbonded

from custom_support import Custom, enabled_context, pair_entries
from support import assert_agree, create_context, evaluate, plain

POSITIONS = np.array([(0, 0, 0), (0.375, 0, 0), (0, 0.5, 0), (0, 0, 0.4375), (0.375, 0.375, 0.25)])
COUNT = len(POSITIONS)
LAST = COUNT - 1


def system_with(force):
    system = openmm.System()
    for _ in POSITIONS:
        system.addParticle(10)
    force.setCutoffDistance(0.9)
    system.addForce(force)
    return system


def nonbonded(last, exception=(0, 0.3, 0), method=Nonbonded.CutoffPeriodic, alone=False, correction=False,
              direct=True, offset=None, exception_offset=None, spare=0):  # fmt: skip
    """`last` is the last particle, which if `alone` is excluded from all the others."""
    force = Nonbonded()
    force.setNonbondedMethod(method)
    force.setUseDispersionCorrection(correction)
    force.setIncludeDirectSpace(direct)
    force.setPMEParameters(3, 24, 24, 24)
    force.addGlobalParameter("g", 0.5)
    force.addGlobalParameter("spare", spare)
    for i in range(LAST):
        force.addParticle(0.2 * (-1) ** i, 0.3, 0.5)
    force.addParticle(*last)
    force.addException(0, 1, *exception)
    for i in range(LAST if alone else 0):
        force.addException(i, LAST, 0, 1, 0)
    force.addParticleParameterOffset("g", LAST, *offset or (0, 0, 0))
    force.addExceptionParameterOffset("g", 0, *exception_offset or (0, 0, 0))
    return force


# One expression serves all the cases, so that they share their programs.
ENERGY = (
    "a1*a2*(size1 + size2)/r^6 + select(is_on1*is_on2, max(wall1, wall2), 0)/r^6"
    "+ select(mode, other1*other2*step(r - edge), min(table(kind1, kind2), 5))/r^6"
)
PARAMETERS = {"a": 0.1, "size": 0.3, "is_on": 1, "wall": 0.01, "other": 0.1, "kind": 0, "unread": 0}


def custom(
    alone=False, correction=False, groups=(), mode=0, edge=0, spare=0, entry=1, mixed_entry=0.02, **last
):
    """`last` changes the last particle's parameters, and the entries are the table's for kind 1."""
    force = Custom(ENERGY)
    force.setNonbondedMethod(Custom.CutoffPeriodic)
    force.setUseLongRangeCorrection(correction)
    for name in PARAMETERS:
        force.addPerParticleParameter(name)
    for name, value in ("mode", mode), ("edge", edge), ("spare", spare):
        force.addGlobalParameter(name, value)
    force.addTabulatedFunction(
        "table", openmm.Discrete2DFunction(2, 2, [0.01, mixed_entry, mixed_entry, entry])
    )
    for i in range(COUNT):
        force.addParticle(list((PARAMETERS | (last if i == LAST else {})).values()))
    for i in range(LAST if alone else 0):
        force.addExclusion(i, LAST)
    for group in groups:
        force.addInteractionGroup(*group)
    return force


ORDINARY = (0.1, 0.3, 0.5)
WITHOUT_LAST, WITH_LAST = [([0, 1], [1, 2, 3])], [([0, 1], [1, 2, LAST])]
# Each makes a force that has the value x in the named place.
UNUSED = {
    "sigma of a zero epsilon": lambda x: nonbonded((0.1, x, 0), correction=True),
    "sigma of a zero epsilon, with a charge offset": lambda x: nonbonded((0.1, x, 0), offset=(1, 0, 0)),
    "offset of that sigma": lambda x: nonbonded((0.1, 0.3, 0), offset=(0, x, 0)),
    "sigma of an exclusion": lambda x: nonbonded(ORDINARY, (0, x, 0)),
    "sigma of a Coulomb exception": lambda x: nonbonded(ORDINARY, (0.1, x, 0)),
    "particle excluded from all": lambda x: nonbonded((x, x, x), alone=True),
    "Lennard-Jones without direct space": lambda x: nonbonded(
        (0.1, x, x), (x, x, x), Nonbonded.PME, correction=True, direct=False
    ),
    "global without an offset": lambda x: nonbonded(ORDINARY, spare=x),
    "custom: unread parameter and global": lambda x: custom(unread=x, spare=x, correction=True),
    "custom: times a zero": lambda x: custom(a=0, size=x, correction=True),
    "custom: switched off by the particle": lambda x: custom(is_on=0, wall=x, correction=True),
    "custom: switched off by a global": lambda x: custom(other=x, edge=x, correction=True),
    "custom: excluded from all": lambda x: custom(a=x, wall=x, kind=x, alone=True),
    "custom: outside the groups": lambda x: custom(a=x, wall=x, kind=x, groups=WITHOUT_LAST, correction=True),
    "custom: excluded from its group": lambda x: custom(a=x, groups=WITH_LAST, alone=True),
    "custom: entry of an absent kind": lambda x: custom(entry=x, correction=True),
    "custom: entry of a kind with one member": lambda x: custom(entry=x, kind=1),
}
# With the words of the refusal, or None if the energy is NaN.
USED = {
    "sigma": (lambda x: nonbonded((0.1, x, 0.5)), "sigma of particle 4"),
    "sigma with an offset of epsilon": (
        lambda x: nonbonded((0.1, x, 0), offset=(0, 0, 1)), "sigma of particle 4"
    ),
    "exception's sigma with an offset of epsilon": (
        lambda x: nonbonded(ORDINARY, (0, x, 0), exception_offset=(0, 0, 1)), "sigma of exception 0"
    ),
    "epsilon in the correction": (
        lambda x: nonbonded((0, 0.3, x), alone=True, correction=True), "epsilon of particle 4"
    ),
    "charge on the mesh": (
        lambda x: nonbonded((x, 0.3, 0), method=Nonbonded.PME, alone=True), "charge of particle 4"
    ),
    "custom: parameter": (lambda x: custom(size=x), "'size' of particle 4"),
    "custom: in a group": (lambda x: custom(size=x, groups=WITH_LAST), "'size' of particle 4"),
    "custom: in the correction": (lambda x: custom(a=x, alone=True, correction=True), "'a' of particle 4"),
    "custom: under a maximum": (lambda x: custom(wall=x), "'wall' of particle 4"),
    "custom: as a table's index": (lambda x: custom(kind=x), "'kind' of particle 4"),
    "custom: global under a step": (lambda x: custom(mode=1, edge=x), "global parameter 1"),
    "custom: switched on by a global": (lambda x: custom(mode=1, other=x), None),
    "custom: entry under a minimum": (lambda x: custom(kind=1, mixed_entry=x), None),
}  # fmt: skip


def copy_values(source, force, context):
    for i in range(COUNT):
        values = source.getParticleParameters(i)
        force.setParticleParameters(i, *([values] if isinstance(force, Custom) else values))
    if isinstance(force, Custom):
        table = source.getTabulatedFunction(0).getFunctionParameters()
        force.getTabulatedFunction(0).setFunctionParameters(*table)
    else:
        force.setExceptionParameters(0, *source.getExceptionParameters(0))
        force.setParticleParameterOffset(0, *source.getParticleParameterOffset(0))
    force.updateParametersInContext(context)
    for i in range(source.getNumGlobalParameters()):
        context.setParameter(source.getGlobalParameterName(i), source.getGlobalParameterDefaultValue(i))


def context_for(make, value, is_updated):
    """The value is there from the start, or comes with an update."""
    force = make(0.25 if is_updated else value)
    context = enabled_context(system_with(force), POSITIONS)
    if is_updated:
        evaluate(context)
        copy_values(make(value), force, context)
    return context


@pytest.mark.parametrize(("value", "is_updated"), [(np.nan, False), (np.nan, True), (np.inf, False)])
@pytest.mark.parametrize("name", UNUSED)
def test_an_unused_value_is_ignored(name, value, is_updated):
    context = context_for(UNUSED[name], value, is_updated)
    expected = evaluate(create_context(system_with(UNUSED[name](0.25)), POSITIONS, "Reference"))
    assert_agree(evaluate(context), expected, 1e-4)
    assert pair_entries(context)[0]["evaluations"] > 0


@pytest.mark.parametrize("is_updated", [False, True])
@pytest.mark.parametrize("name", USED)
def test_a_used_nan_gives_no_number(name, is_updated):
    make, words = USED[name]

    def read_energy():
        return plain(context_for(make, np.nan, is_updated).getState(energy=True).getPotentialEnergy())

    if words is None:
        assert np.isnan(read_energy())
    else:
        with pytest.raises(openmm.OpenMMException, match=words):
            read_energy()


def test_an_update_that_brings_a_nan_into_use_is_refused():
    for force, last in (
        (nonbonded((0, np.nan, 0)), (0, np.nan, 1)),
        (custom(a=0, size=np.nan), [list((PARAMETERS | {"size": np.nan}).values())]),
    ):
        context = enabled_context(system_with(force), POSITIONS)
        before = evaluate(context)
        force.setParticleParameters(LAST, *last)
        with pytest.raises(openmm.OpenMMException, match="of particle 4"):
            force.updateParametersInContext(context)
        assert_agree(evaluate(context), before, 0)
