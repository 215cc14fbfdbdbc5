"""Forces that are computed on the CPU, beside the engine's pairs and its step."""

import ctypes

import numpy as np
import openmm
import pytest

from platform_support import machine, needs_a_cpu_alone, run
from step_support import Molecules, assert_in_step, both_steps, langevin, step_context, verlet
from support import assert_agree, engines, evaluate, plain, reference_for


def pull(state):
    positions = plain(state.getPositions(asNumpy=True))
    return 5 * np.sum(positions**2), -10 * positions


def python_force(function=pull):
    return openmm.PythonForce(function)


def gas(*added):
    molecules, pairs = Molecules(), openmm.NonbondedForce()
    molecules.system.setDefaultPeriodicBoxVectors(*3 * np.eye(3))
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    for position in np.indices((3, 3, 3)).reshape(3, -1).T:
        molecules.add(20)
        molecules.positions[-1] = 0.45 * position
        pairs.addParticle(0, 0.3, 0.5)
    for force in pairs, openmm.CMMotionRemover(), *added:
        molecules.system.addForce(force)
    return molecules


def leapfrog():
    integrator = openmm.CustomIntegrator(0.002)
    integrator.addUpdateContextState()
    integrator.addComputePerDof("v", "v + dt*f/m")
    integrator.addComputePerDof("x", "x + dt*v")
    return integrator


@pytest.mark.parametrize(("count", "integrator"), [(1, langevin), (2, verlet), (1, leapfrog)])
def test_python_forces_follow_openmms_trajectory(count, integrator):
    """OpenMM may compute a single one on another thread, and several come between the engine's launches."""
    ours, stock = both_steps(gas(*(python_force() for _ in range(count))), integrator)
    assert engines(ours) == {"clusterpair"}
    for _ in range(2):
        assert_in_step(ours, stock, 10)
        assert_agree(evaluate(ours), reference_for(ours))


def test_the_step_goes_on_after_an_error_in_a_python_force():
    failures = []

    def unreliable(state):
        if failures:
            raise failures.pop()
        return pull(state)

    ours, stock = both_steps(gas(python_force(unreliable)), verlet)
    assert_in_step(ours, stock, 5)
    for context in ours, stock:
        failures.append(ValueError("not now"))
        with pytest.raises(openmm.OpenMMException, match="not now"):
            context.getIntegrator().step(1)
    assert_in_step(ours, stock, 5)


@pytest.mark.filterwarnings("ignore:.*Particle coordinate is NaN")  # the force is the first to read them
def test_a_blow_up_beside_a_python_force_ends_the_step():
    molecules = gas(python_force())
    context = step_context(molecules, verlet())
    context.setVelocities(np.full((len(molecules.positions), 3), np.nan))
    with pytest.raises(openmm.OpenMMException, match="Particle coordinate is NaN"):
        context.getIntegrator().step(5)
    context.setPositions(molecules.positions)
    assert_agree(evaluate(context), reference_for(context))


@needs_a_cpu_alone
@pytest.mark.parametrize("name", ["PlumedForce", "SteeringForce"])
def test_compiled_forces_follow_openmms_trajectory(mock, name):
    """The second reads forces and sets velocities between the steps."""
    ctypes.CDLL(mock).add_forces()
    ours, stock = both_steps(gas(openmm.XmlSerializer.deserialize(f'<Force type="{name}"/>')), verlet)
    assert_in_step(ours, stock, 10)


@needs_a_cpu_alone
def test_a_force_on_the_cpu_costs_two_launches(mock, request):
    script = """
from step_support import step_context, verlet
from test_cpu_forces import gas, python_force
take_launch_count = ctypes.CDLL(os.environ["MOCK"]).take_launch_count

def launches(*added):
    integrator = verlet(1e-5)
    context = step_context(gas(*added), integrator)
    integrator.step(3)
    take_launch_count()
    integrator.step(1)
    return take_launch_count()

alone = launches() + 1  # in a step that waits, the bonded launch does not deliver the pair forces
found = [launches(python_force()), launches(mock_force("PlumedForce")), launches(mock_force("SteeringForce"))]
# One gathers the positions, and one adds the forces.
# The last also needs the forces cleared, the drift removed, and its own transfers.
assert found[:2] == [alone + 2, alone + 2] and found[2] <= alone + 6, (alone, found)
"""
    run(f"import sys\nsys.path.append({str(request.path.parent)!r})" + script, **machine(mock, None))
