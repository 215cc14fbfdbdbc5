"""The samplers' small System, and what their adapters do and say."""

import numpy as np
import openmm

import clusterpair
from clusterpair._replicas import Replicas
from clusterpair._samplers import hooks
from samples import CHAINS, add_bonds, chains_and_ions
from support import create_context, evaluate

TOGETHER = "advances its replicas together"
ENERGY_TOLERANCE = 0.02  # kJ/mol; the states differ by more than 1


def alchemical_sample():
    """`lambda_electrostatics` scales the charge of one ion."""
    system, force, positions = chains_and_ions()
    add_bonds(system)
    force.addGlobalParameter("lambda_electrostatics", 1)
    force.setParticleParameters(4 * CHAINS, 0, 0.33, 0.5)
    force.addParticleParameterOffset("lambda_electrostatics", 4 * CHAINS, 1, 0, 0)
    clusterpair.restore(system)
    return system, positions


def reference_energies(system, positions, box, states):
    """A state is a value of lambda_electrostatics, and a set of force groups or -1."""
    context = create_context(system, positions, "Reference")
    context.setPeriodicBoxVectors(*box)
    energies = []
    for value, groups in states:
        context.setParameter("lambda_electrostatics", value)
        energies.append(evaluate(context, groups).energy)
    return np.array(energies)


def opencl():
    return openmm.Platform.getPlatformByName("OpenCL")


class Witness:
    """What reached the engine's replicas, and what the user was told."""

    def __init__(self, monkeypatch, capsys):
        monkeypatch.setattr(hooks, "_told", set())
        monkeypatch.setattr(hooks, "_adapted", set())
        self.batches, self.energy_calls, self.capsys, self.loads = [], 0, capsys, 0
        load, step = Replicas.load, Replicas.step
        energies = {kind: kind.energies for kind in (Replicas, clusterpair.Ensemble)}

        def counted_load(replicas, k, stepping=True):
            self.loads += stepping
            load(replicas, k, stepping)

        def counted_step(replicas, steps):
            self.batches.append((self.loads, steps))
            self.loads = 0
            return step(replicas, steps)

        def counted_energies(source, *arguments):
            self.energy_calls += 1
            return energies[type(source)](source, *arguments)

        monkeypatch.setattr(Replicas, "load", counted_load)
        monkeypatch.setattr(Replicas, "step", counted_step)
        for kind in energies:
            monkeypatch.setattr(kind, "energies", counted_energies)

    def lines(self):
        told = self.capsys.readouterr().err.splitlines()
        return [line.removeprefix("ClusterPair: ")[:-1] for line in told if line.startswith("ClusterPair: ")]
