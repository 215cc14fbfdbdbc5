"""What the tests of accelerate, restore and force fields share."""

import numpy as np
import openmm
import pytest

import clusterpair
from samples import CUTOFF, chains_and_ions
from support import create_context, evaluate, plain

SWITCH = 0.7
LORENTZ_BERTHELOT = "; c12=c6*s^6; c6=4*sqrt(epsilon1*epsilon2)*s^6; s=(sigma1+sigma2)/2"
PLAIN = "c12/r^12-c6/r^6"


def charmm_switch(start=SWITCH, end=CUTOFF):
    """The shape of CHARMM-GUI's vfswitch: three steps, and distances as six-digit literals."""
    return (
        "step(on-r)*inner + step(r-on)*step(off-r)*outer - step(r-on)*step(on-r)*outer;"
        "inner = c12*u6*u6 - c6*u6 + c6/(on*off)^3 - c12/(on*off)^6;"
        "outer = c12*off^6/(off^6-on^6)*d6*d6 - c6*off^3/(off^3-on^3)*d3*d3;"
        f"d3 = sqrt(u2)*u2-1/off^3; d6 = u6-1/off^6; u6 = u2*u2*u2; u2 = 1.0/(r*r); on={start:f}; off={end:f}"
    )


def forces_of(system, kind):
    return [force for force in system.getForces() if isinstance(force, kind)]


def add_custom_force(system, expression):
    """A custom force with the NonbondedForce's sigma, epsilon and settings, as users' scripts make one."""
    (nonbonded,) = forces_of(system, openmm.NonbondedForce)
    custom = openmm.CustomNonbondedForce(expression)
    custom.addPerParticleParameter("sigma")
    custom.addPerParticleParameter("epsilon")
    custom.setNonbondedMethod(min(nonbonded.getNonbondedMethod(), custom.CutoffPeriodic))
    custom.setCutoffDistance(nonbonded.getCutoffDistance())
    custom.setForceGroup(nonbonded.getForceGroup())
    for i in range(nonbonded.getNumParticles()):
        charge, sigma, epsilon = map(plain, nonbonded.getParticleParameters(i))
        custom.addParticle([sigma, epsilon])
        nonbonded.setParticleParameters(i, charge, sigma, 0)
    for i in range(nonbonded.getNumExceptions()):
        custom.addExclusion(*nonbonded.getExceptionParameters(i)[:2])
    system.addForce(custom)
    return custom


def plain_sample(method=openmm.NonbondedForce.PME):
    """The samples' System with OpenMM's own NonbondedForce."""
    system, force, positions = chains_and_ions(method)
    clusterpair.restore(system)
    return system, force, positions


def by_group(system, positions, platform="Reference"):
    """The result of each force group that is in use."""
    groups = {force.getForceGroup() for force in system.getForces()}
    groups |= {force.getReciprocalSpaceForceGroup() for force in forces_of(system, openmm.NonbondedForce)}
    context = create_context(system, positions, platform)
    return {group: evaluate(context, {group}) for group in groups - {-1}}


def assert_same_physics(actual, expected, integrated=False):
    """To round-off. OpenMM integrates a custom force's long-range correction to 1e-5 of some 50 kJ/mol."""
    assert actual.keys() == expected.keys()
    for group, (energy, forces) in expected.items():
        assert np.abs(actual[group].forces - forces).max() <= 1e-11 * np.abs(forces).max()
        assert actual[group].energy == pytest.approx(energy, rel=1e-11, abs=5e-4 if integrated else 1e-9)


def is_integrated(system):
    customs = forces_of(system, openmm.CustomNonbondedForce)
    return any(force.getUseLongRangeCorrection() for force in customs)
