"""CustomIntegrators, and a System for them."""

import numpy as np
import openmm
import pytest

from step_support import Molecules
from support import plain


def small_shapes():
    """Solved inside the fused launches. Group 0 has the springs, and group 1 a field with a parameter."""
    molecules = Molecules()
    for _ in range(25):
        molecules.add_small_shapes()
    return in_a_field(molecules)


def in_a_field(molecules):
    field = openmm.CustomExternalForce("strength*sin(9*x + 5*y)")
    field.addGlobalParameter("strength", 20)
    field.setForceGroup(1)
    for atom in range(len(molecules.positions)):
        field.addParticle(atom)
    molecules.system.addForce(field)
    molecules.system.addForce(openmm.CMMotionRemover())
    return molecules


def prepared(integrator):
    integrator.setRandomNumberSeed(7)
    integrator.setConstraintTolerance(1e-8)
    return integrator


def multiple_steps():
    return prepared(openmm.MTSLangevinIntegrator(300, 20, 0.003, [(1, 1), (0, 2)]))


def custom(*steps, variables=(), **globals_):
    """A step is a (target, expression), or a method's name with its arguments."""
    integrator = prepared(openmm.CustomIntegrator(0.002))
    for name, value in globals_.items():
        integrator.addGlobalVariable(name, value)
    for name in variables:
        integrator.addPerDofVariable(name, 0.25)
    for first, *rest in steps:
        if hasattr(integrator, first):
            getattr(integrator, first)(*rest)
        elif first in ("x", "v", *variables):
            integrator.addComputePerDof(first, *rest)
        else:
            integrator.addComputeGlobal(first, *rest)
    return integrator


KICK = ("v", "v + dt*f/m")
DRIFT = [("old", "x"), ("x", "x + dt*v"), ("addConstrainPositions",), ("v", "(x - old)/dt")]


def leapfrog(*more, variables=(), **globals_):
    return custom(KICK, *DRIFT, *more, variables=["old", *variables], **globals_)


def baoab():
    steps = {
        "V": [("v", "v + dt/2*f/m")],
        "R": [("x", "x + dt/2*v"), ("old", "x"), ("addConstrainPositions",), ("v", "v + (x - old)/(dt/2)")],
        "O": [("v", "a*v + scale*sqrt((1 - a^2)*kT/m)*gaussian")],
    }
    parts = [step for part in "VRORV" for step in (*steps[part], ("addConstrainVelocities",))]
    return custom(("addUpdateContextState",), *parts, variables=["old", "scale"], a=0.96, kT=2.5)


def assert_same_variables(ours, stock, tolerance=1e-5):
    first, second = ours.getIntegrator(), stock.getIntegrator()
    for i in range(first.getNumGlobalVariables()):
        assert first.getGlobalVariable(i) == pytest.approx(
            second.getGlobalVariable(i), rel=tolerance, abs=0.01
        )
    for i in range(first.getNumPerDofVariables()):
        assert (
            np.abs(np.subtract(first.getPerDofVariable(i), second.getPerDofVariable(i))).max()
            < 100 * tolerance
        )
    energies = [plain(context.getState(energy=True).getKineticEnergy()) for context in (ours, stock)]
    assert energies[0] == pytest.approx(energies[1], rel=tolerance)
