"""Ewald's reciprocal part, summed wave by wave until it has converged, in the units of docs/theory.md."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

COULOMB = 138.93545764438
LAST_WEIGHT = 1e-12  # of a wave's Gaussian factor


@dataclass(frozen=True)
class Field:
    """With the self term and the neutralising background."""

    potentials: Array  # at each atom: the energy's slope by its charge
    forces: Array
    energy: float
    virial: Array


def reciprocal_field(positions: Array, charges: Array, box: Array, alpha: float) -> Field:
    inverse, volume = np.linalg.inv(box), np.linalg.det(box)
    reach = np.ceil(np.linalg.norm(box, axis=1) * alpha * np.sqrt(-np.log(LAST_WEIGHT)) / np.pi)
    along_b, along_c = (np.arange(-limit, limit + 1) for limit in reach[1:])
    turns = 2j * np.pi * positions @ inverse
    phase_b, phase_c = np.exp(np.outer(turns[:, 1], along_b)), np.exp(np.outer(turns[:, 2], along_c))
    background = -np.pi * COULOMB * charges.sum() / (volume * alpha**2)
    potentials = background - 2 * COULOMB * alpha / np.sqrt(np.pi) * charges
    slopes, virial = np.zeros_like(positions), background * charges.sum() / 2 * np.eye(3)
    for along_a in range(int(reach[0]) + 1):  # each later sheet of waves stands for its mirror image too
        waves = np.stack(np.broadcast_arrays(along_a, along_b[:, None], along_c), axis=-1) @ inverse.T
        squares = np.sum(waves**2, axis=-1)
        squares[squares == 0] = np.inf
        weights = (2 if along_a else 1) * COULOMB / (np.pi * volume) / squares
        weights *= np.exp(-((np.pi / alpha) ** 2) * squares)
        phase_ab = np.exp(along_a * turns[:, :1]) * phase_b
        structure = (charges[:, None] * phase_ab).T @ phase_c
        amplitudes = weights * structure.conj()
        lines = phase_ab * (phase_c @ amplitudes.T)
        sums = lines.sum(axis=1)
        potentials += sums.real
        by_c = np.sum(phase_ab * (phase_c @ (amplitudes * along_c).T), axis=1)
        slopes -= 2 * np.pi * np.stack([along_a * sums, lines @ along_b, by_c], axis=1).imag
        energies = weights * np.abs(structure) ** 2 / 2
        strains = -2 * energies * ((np.pi / alpha) ** 2 + 1 / squares)
        virial += energies.sum() * np.eye(3) + np.einsum("bc,bci,bcj->ij", strains, waves, waves)
    return Field(potentials, -charges[:, None] * slopes @ inverse.T, float(charges @ potentials / 2), virial)
