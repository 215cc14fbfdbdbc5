"""The kinds of work that speed.py times. Each is LangevinMiddle dynamics with one thing changed."""

import math
from functools import partial

import openmm

from clusterpair._bench.engines import TEMPERATURE
from clusterpair._bench.systems import Positions
from clusterpair._bench.timing import FRICTION, Trial
from rearrange import nonbonded_force_of
from thermodynamics import BOLTZMANN, plain

STEP_FS = 4
STEP_PS = STEP_FS / 1000


class Dynamics:
    period = 250  # a sample holds whole periods; OpenMM reorders its atoms once in this many steps

    def edit(self, system: openmm.System, positions: Positions) -> None:
        pass

    def create_integrator(self) -> openmm.Integrator:
        return openmm.LangevinMiddleIntegrator(TEMPERATURE, FRICTION, STEP_PS)

    def advance(self, context: openmm.Context, count: int) -> None:
        context.getIntegrator().step(count)

    def sample(self, trial: Trial, seconds: float) -> list[float]:
        return trial.sample(seconds, partial(self.advance, trial.context), self.period)


class Barostat(Dynamics):
    def edit(self, system: openmm.System, positions: Positions) -> None:
        system.addForce(openmm.MonteCarloBarostat(1, TEMPERATURE))


class Bias(Dynamics):
    """Restraints on some of the first atoms, and a potential on a collective variable as in metadynamics."""

    def edit(self, system: openmm.System, positions: Positions) -> None:
        restraints = openmm.CustomExternalForce("50*periodicdistance(x, y, z, a, b, c)^2")
        for name in "abc":
            restraints.addPerParticleParameter(name)
        for atom in range(0, len(positions) // 10, 4):
            restraints.addParticle(atom, positions[atom])
        distance = openmm.CustomBondForce("r")
        distance.addBond(0, 20)
        bias = openmm.CustomCVForce("2*cos(10*distance)")
        bias.addCollectiveVariable("distance", distance)
        system.addForce(restraints)
        system.addForce(bias)


class Baoab(Dynamics):
    """A CustomIntegrator, which constrains after each part as openmmtools' LangevinIntegrator does."""

    def create_integrator(self) -> openmm.Integrator:
        integrator = openmm.CustomIntegrator(STEP_PS)
        integrator.addGlobalVariable("kept", math.exp(-FRICTION * STEP_PS))
        integrator.addGlobalVariable("kT", BOLTZMANN * TEMPERATURE)
        integrator.addPerDofVariable("free", 0)
        integrator.addUpdateContextState()
        kick, thermostat = "v + 0.5*dt*f/m", "kept*v + gaussian*sqrt(kT*(1 - kept^2)/m)"
        for velocity, drifts in (kick, True), (thermostat, True), (kick, False):
            integrator.addComputePerDof("v", velocity)
            integrator.addConstrainVelocities()
            if drifts:
                integrator.addComputePerDof("x", "x + 0.5*dt*v")
                integrator.addComputePerDof("free", "x")
                integrator.addConstrainPositions()
                integrator.addComputePerDof("v", "v + 2*(x - free)/dt")
                integrator.addConstrainVelocities()
        return integrator


class Mts(Dynamics):
    """Two inner steps for each evaluation of the mesh."""

    def edit(self, system: openmm.System, positions: Positions) -> None:
        nonbonded_force_of(system).setReciprocalSpaceForceGroup(1)

    def create_integrator(self) -> openmm.Integrator:
        return openmm.MTSLangevinIntegrator(TEMPERATURE, FRICTION, STEP_PS, [(1, 1), (0, 2)])


class Brownian(Dynamics):
    def create_integrator(self) -> openmm.Integrator:
        return openmm.BrownianIntegrator(TEMPERATURE, 1000, 1e-4)


class NoseHoover(Dynamics):
    def create_integrator(self) -> openmm.Integrator:
        return openmm.NoseHooverIntegrator(TEMPERATURE, FRICTION, STEP_PS)


class Frames(Dynamics):
    """Every step is followed by a read of the state."""

    period = 10

    def read(self, context: openmm.Context) -> None:
        context.getState(positions=True)

    def advance(self, context: openmm.Context, count: int) -> None:
        for _ in range(count):
            context.getIntegrator().step(1)
            self.read(context)


class Energy(Frames):
    def read(self, context: openmm.Context) -> None:
        context.getState(energy=True)


class Checkpoint(Frames):
    def read(self, context: openmm.Context) -> None:
        context.createCheckpoint()


class Resume(Dynamics):
    """A step from a checkpoint."""

    period = 2

    def __init__(self) -> None:
        self.checkpoint = b""

    def advance(self, context: openmm.Context, count: int) -> None:
        self.checkpoint = self.checkpoint or context.createCheckpoint()
        for _ in range(count):
            context.loadCheckpoint(self.checkpoint)
            context.getIntegrator().step(1)


def set_lambdas(context: openmm.Context, value: float) -> None:
    for name in "lambda_sterics", "lambda_charges":
        context.setParameter(name, value)


class Switching(Dynamics):
    """Lambda moves in every step."""

    def advance(self, context: openmm.Context, count: int) -> None:
        for step in range(count):
            set_lambdas(context, 0.9 + 1e-5 * (step % self.period))
            context.getIntegrator().step(1)


class States(Dynamics):
    """In place of a step, an energy at the next of several lambdas."""

    period = 12

    def advance(self, context: openmm.Context, count: int) -> None:
        for state in range(count):
            set_lambdas(context, state % self.period / (self.period - 1))
            context.getState(energy=True)


class Updates(Dynamics):
    """One charge changes every ten steps."""

    period = 50

    def advance(self, context: openmm.Context, count: int) -> None:
        force = nonbonded_force_of(context.getSystem())
        atom = force.getNumParticles() - 1
        charge, sigma, epsilon = map(plain, force.getParticleParameters(atom))
        for update in range(count // 10):
            force.setParticleParameters(atom, charge + 1e-4 * (-1) ** update, sigma, epsilon)
            force.updateParametersInContext(context)
            context.getIntegrator().step(10)


class Rescore(Dynamics):
    """In place of a step, the energy of another frame."""

    period = 4

    def __init__(self) -> None:
        self.frames: list[openmm.State] = []

    def advance(self, context: openmm.Context, count: int) -> None:
        while len(self.frames) < self.period:
            context.getIntegrator().step(200)
            self.frames.append(context.getState(positions=True))
        for frame in range(count):
            context.setState(self.frames[frame % self.period])
            context.getState(energy=True)


KINDS = (
    Dynamics,
    Barostat,
    Bias,
    Baoab,
    Mts,
    Brownian,
    NoseHoover,
    Frames,
    Energy,
    Checkpoint,
    Resume,
    Switching,
    States,
    Updates,
    Rescore,
)
WORK = {kind.__name__.lower(): kind for kind in KINDS}
