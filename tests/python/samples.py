"""One small seeded System for most tests, because OpenMM compiles its kernels anew for every atom count."""

import itertools

import numpy as np
import openmm

from clusterpair import ClusterPairForce

CUTOFF = 0.9
RECTANGULAR_BOX = np.diag([2.4, 2.5, 2.6])
TRICLINIC_BOX = np.array([[2.4, 0, 0], [0.6, 2.5, 0], [-0.5, 0.7, 2.6]])
BOND_LENGTH = 0.11
CHAINS, IONS = 57, 7
ATOMS = 4 * CHAINS + IONS
_CHAIN_SHAPE = np.array([[-1, -1, -0.5], [0, -1, -0.5], [0, 0, -0.5], [0, 0, 0.5]]) * BOND_LENGTH
_CHAIN_ATOMS = [(0.4, 0.25, 0.3), (-0.5, 0.3, 0.6), (0.35, 0.28, 0.4), (-0.25, 0.2, 0.2)]


def chains_and_ions(method=ClusterPairForce.PME, box=RECTANGULAR_BOX, seed=1):
    """Identical four-atom chains with 1-4 exceptions, then ions that leave a net charge.

    Returns the System, its only force, and positions that single precision holds exactly.
    """
    force = ClusterPairForce()
    force.setNonbondedMethod(method)
    force.setCutoffDistance(CUTOFF)
    # Explicit meshes, so that the engine and the Reference platform use the same.
    force.setPMEParameters(3.6, 40, 42, 44)
    force.setLJPMEParameters(3.0, 24, 25, 28)
    for parameters in CHAINS * _CHAIN_ATOMS + [((-1) ** i, 0.33, 0.5) for i in range(IONS)]:
        force.addParticle(*parameters)
    force.createExceptionsFromBonds(chain_bonds(), 0.8, 0.5)
    system = openmm.System()
    for _ in range(ATOMS):
        system.addParticle(14)
    system.setDefaultPeriodicBoxVectors(*box)
    system.addForce(force)
    return system, force, scattered_positions(box, seed)


def among_inert_atoms(system, force, positions, count=70_000):
    """Makes the System large enough for a GPU's further queues, and returns all the positions."""
    system.setDefaultPeriodicBoxVectors(*np.diag([9.0, 9, 9]))
    for _ in range(count):
        system.addParticle(1)
        force.addParticle(0, 1, 0)
    return np.concatenate([positions, np.random.default_rng(0).uniform(0, 9, (count, 3))])


def chain_bonds():
    return [(4 * chain + i, 4 * chain + i + 1) for chain in range(CHAINS) for i in range(3)]


def add_bonds(system):
    """Holds every pair of a chain's atoms at its distance, so that the System can move."""
    bonds = openmm.HarmonicBondForce()
    for chain, (i, j) in itertools.product(range(CHAINS), itertools.combinations(range(4), 2)):
        bonds.addBond(4 * chain + i, 4 * chain + j, np.linalg.norm(_CHAIN_SHAPE[i] - _CHAIN_SHAPE[j]), 1e5)
    bonds.setForceGroup(1)
    system.addForce(bonds)


def scattered_positions(box, seed):
    """Molecules turned at random, on a shaken lattice that some of them stick out of."""
    random = np.random.default_rng(seed)
    sites = random.permutation(list(itertools.product(range(4), repeat=3))) / 4 @ box
    sites += random.uniform(-0.04, 0.04, sites.shape)
    chains = [site + _CHAIN_SHAPE @ np.linalg.qr(random.normal(size=(3, 3)))[0] for site in sites[:CHAINS]]
    return np.concatenate([*chains, sites[CHAINS:]]).astype(np.float32).astype(np.float64)
