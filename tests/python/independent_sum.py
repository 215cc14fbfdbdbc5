"""NonbondedForce's energy terms and forces, from docs/theory.md's formulas in double precision.

It sums over all pairs and images, and over wave vectors in place of a mesh.
It knows no offsets or extensions.
"""

import itertools
from collections import defaultdict

import numpy as np
from openmm import NonbondedForce
from scipy.integrate import quad
from scipy.special import erf, erfc

from support import Result, plain

COULOMB = 138.93545764438
WAVE_NUMBERS = 18  # converged for the samples' boxes


class IndependentSum:
    def __init__(self, force, positions, box):
        self.force, self.positions, self.box = force, np.asarray(positions), np.asarray(box)
        self.method = force.getNonbondedMethod()
        self.cutoff = plain(force.getCutoffDistance())
        self.volume = np.linalg.det(box)
        self.charge, self.sigma, self.epsilon = np.transpose(
            [list(map(plain, force.getParticleParameters(i))) for i in range(force.getNumParticles())]
        )
        self.grid_factor = 2 * np.sqrt(self.epsilon) * self.sigma**3
        self.alpha = plain(force.getPMEParameters()[0])
        self.dispersion_alpha = plain(force.getLJPMEParameters()[0])
        if self.method == NonbondedForce.Ewald:
            self.alpha = np.sqrt(-np.log(2 * force.getEwaldErrorTolerance())) / self.cutoff
        self.terms = defaultdict(float)
        self.forces = np.zeros_like(self.positions)

        self._add_pairs(excluded=self._add_exceptions())
        if self.method >= NonbondedForce.Ewald:
            self._add_waves()
        corrected = NonbondedForce.CutoffPeriodic <= self.method <= NonbondedForce.PME
        if corrected and force.getUseDispersionCorrection():
            self._add_dispersion_correction()

    @property
    def result(self):
        return Result(sum(self.terms.values()), self.forces)

    def _add(self, term, i, j, delta, potential):
        """The slope comes from a complex step, which is exact to rounding."""
        r = np.linalg.norm(delta, axis=1)
        values = potential(r + 1e-30j)
        pair_forces = -(values.imag / 1e-30 / r)[:, None] * delta
        self.terms[term] += values.real.sum()
        np.add.at(self.forces, i, pair_forces)
        np.add.at(self.forces, j, -pair_forces)

    def _nearest_images(self, i, j):
        delta = self.positions[i] - self.positions[j]
        if self.method < NonbondedForce.CutoffPeriodic:
            return delta
        delta -= np.round(delta @ np.linalg.inv(self.box)) @ self.box
        images = delta[:, None] + np.array(list(itertools.product((-1, 0, 1), repeat=3))) @ self.box
        return images[np.arange(len(delta)), np.linalg.norm(images, axis=2).argmin(axis=1)]

    def _add_exceptions(self):
        rows = [self.force.getExceptionParameters(k) for k in range(self.force.getNumExceptions())]
        i, j = np.transpose([row[:2] for row in rows])
        charge_product, sigma, epsilon = np.transpose([list(map(plain, row[2:])) for row in rows])
        periodic = self.force.getExceptionsUsePeriodicBoundaryConditions()
        pairs = i, j, self._nearest_images(i, j) if periodic else self.positions[i] - self.positions[j]
        self._add("coulomb_14", *pairs, lambda r: COULOMB * charge_product / r)
        self._add("lennard_jones_14", *pairs, lambda r: lennard_jones(r, sigma, epsilon))
        if self.method >= NonbondedForce.Ewald:
            strength = COULOMB * self.charge[i] * self.charge[j]
            self._add("coulomb", *pairs, lambda r: -strength * erf(self.alpha * r) / r)
        if self.method == NonbondedForce.LJPME:
            self._add("lennard_jones", *pairs, lambda r: self._mesh_dispersion(r, i, j))
        return i, j

    def _add_pairs(self, excluded):
        included = np.ones((len(self.charge),) * 2, dtype=bool)
        included[excluded] = included[excluded[::-1]] = False
        i, j = np.nonzero(np.triu(included, 1))
        delta = self._nearest_images(i, j)
        if self.method != NonbondedForce.NoCutoff:
            inside = np.linalg.norm(delta, axis=1) < self.cutoff
            i, j, delta = i[inside], j[inside], delta[inside]
        self._add(
            "coulomb", i, j, delta, lambda r: COULOMB * self.charge[i] * self.charge[j] * self._coulomb(r)
        )
        self._add("lennard_jones", i, j, delta, lambda r: self._lennard_jones(r, i, j))

    def _coulomb(self, r):
        if self.method == NonbondedForce.NoCutoff:
            return 1 / r
        if self.method >= NonbondedForce.Ewald:
            return erfc(self.alpha * r) / r
        dielectric = self.force.getReactionFieldDielectric()
        k = (dielectric - 1) / (2 * dielectric + 1) / self.cutoff**3
        return 1 / r - 1 / self.cutoff + k * (r**2 - self.cutoff**2)

    def _mixed(self, i, j):
        return (self.sigma[i] + self.sigma[j]) / 2, np.sqrt(self.epsilon[i] * self.epsilon[j])

    def _lennard_jones(self, r, i, j):
        if self.method != NonbondedForce.LJPME:
            return lennard_jones(r, *self._mixed(i, j)) * self._switch(r)
        at_r, at_cutoff = (
            lennard_jones(x, *self._mixed(i, j)) + self._mesh_dispersion(x, i, j) for x in (r, self.cutoff)
        )
        return at_r - at_cutoff

    def _switch(self, r):
        if not self.force.getUseSwitchingFunction() or self.method == NonbondedForce.NoCutoff:
            return 1
        start = plain(self.force.getSwitchingDistance())
        x = np.where(np.real(r) > start, (r - start) / (self.cutoff - start), 0)
        return 1 - 10 * x**3 + 15 * x**4 - 6 * x**5

    def _mesh_dispersion(self, r, i, j):
        y = (self.dispersion_alpha * r) ** 2
        return self.grid_factor[i] * self.grid_factor[j] * (1 - np.exp(-y) * (1 + y + y**2 / 2)) / r**6

    def _add_waves(self):
        numbers = np.arange(-WAVE_NUMBERS, WAVE_NUMBERS + 1)
        waves = np.array(list(itertools.product(numbers, repeat=3))) @ np.linalg.inv(self.box).T
        k = np.linalg.norm(waves, axis=1)
        phases = np.exp(2j * np.pi * waves @ self.positions.T)

        def add(term, weights, strengths):
            structure = phases @ strengths
            self.terms[term] += weights @ np.abs(structure) ** 2
            slopes = ((waves.T * weights * structure.conj()) @ phases).imag.T
            self.forces += 4 * np.pi * strengths[:, None] * slopes

        weights = np.exp(-((np.pi * k / self.alpha) ** 2)) / np.where(k > 0, k, np.inf) ** 2
        add("coulomb_reciprocal", COULOMB / (2 * np.pi * self.volume) * weights, self.charge)
        self.terms["coulomb_reciprocal"] -= COULOMB * (
            self.alpha / np.sqrt(np.pi) * np.sum(self.charge**2)
            + np.pi * np.sum(self.charge) ** 2 / (2 * self.volume * self.alpha**2)
        )
        if self.method == NonbondedForce.LJPME:
            b = np.pi * k / self.dispersion_alpha
            weights = (1 - 2 * b**2) * np.exp(-(b**2)) + 2 * np.sqrt(np.pi) * b**3 * erfc(b)
            scale = -(np.pi**1.5) * self.dispersion_alpha**3 / (6 * self.volume)
            add("lennard_jones_reciprocal", scale * weights, self.grid_factor)
            self.terms["lennard_jones_reciprocal"] += (
                self.dispersion_alpha**6 * np.sum(self.grid_factor**2) / 12
            )

    def _add_dispersion_correction(self):
        mixed = self._mixed(*np.triu_indices(len(self.charge)))

        def shell(r):
            return r**2 * lennard_jones(r, *mixed).mean()

        missing = quad(shell, self.cutoff, np.inf, epsabs=0, epsrel=1e-11)[0]
        if self.force.getUseSwitchingFunction():
            start = plain(self.force.getSwitchingDistance())
            missing += quad(lambda r: shell(r) * (1 - self._switch(r)), start, self.cutoff)[0]
        self.terms["dispersion_correction"] = 2 * np.pi * len(self.charge) ** 2 / self.volume * missing


def lennard_jones(r, sigma, epsilon):
    return 4 * epsilon * ((sigma / r) ** 12 - (sigma / r) ** 6)
