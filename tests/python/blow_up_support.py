"""Waters that blow up on demand."""

import itertools

import numpy as np
import openmm

from step_support import Molecules

VICTIM = 4  # a hydrogen of the second water
PAIR_GROUP = 3
CLOCK_SPEED = 500  # nm/ps, so that the clock's x counts steps of 2 fs


def explosive_waters(has_pairs=True):
    """Once the last particle's x has passed the parameter `fuse`, a kick breaks the victim's constraints."""
    molecules = Molecules()
    waters = [molecules.add_water() for _ in range(12)]
    clock = molecules.system.addParticle(1e6)
    molecules.positions.append(np.zeros(3))
    kick = openmm.CustomCompoundBondForce(2, "1e7*step(x1 - fuse)*(x2 + y2 + z2)")
    kick.addGlobalParameter("fuse", 1e9)
    kick.addBond([clock, VICTIM])
    molecules.system.addForce(kick)
    if has_pairs:
        pairs = openmm.NonbondedForce()
        pairs.setNonbondedMethod(pairs.CutoffNonPeriodic)
        pairs.setForceGroup(PAIR_GROUP)
        for charge in len(waters) * [-0.1, 0.05, 0.05] + [0]:
            pairs.addParticle(charge, 0.1, 0.1 * (charge != 0))
        for water in waters:
            for pair in itertools.combinations(water, 2):
                pairs.addException(*pair, 0, 1, 0)
        molecules.system.addForce(pairs)
    return molecules


def blow_up(context):
    context.setParameter("fuse", -1e9)


def defuse(context):
    context.setParameter("fuse", 1e9)
