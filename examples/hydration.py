"""Methanol's hydration free energy, by thermodynamic integration and by MBAR on the same samples.

The charges go to zero through parameter offsets, and then the Lennard-Jones term through a soft core. All
pairs inside methanol are exceptions, which stay as they are, so there is no leg in vacuum. All the windows
run at once, as an Ensemble. The analysis needs pymbar.
"""

import argparse
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit
from scipy.integrate import simpson

import clusterpair

DATA = Path(__file__).parent / "data"
TEMPERATURE = 298.15
KT = 0.008314462618 * TEMPERATURE
KCAL = 4.184
STEP = 0.004
NAMES = ("charges", "sterics")
CHARGE_STATES = 5
# From the whole molecule to none.
STATES = np.array(
    [(value, 1) for value in np.linspace(1, 0, CHARGE_STATES)]
    + [(0, value) for value in np.linspace(1, 0, 13)[1:]]
)
SOFT_CORE = (
    "sterics*4*sqrt(epsilon1*epsilon2)*x*(x - 1); x = 1/(0.5*(1 - sterics) + (2*r/(sigma1 + sigma2))^6)"
)


def build(width: float) -> tuple[openmm.System, unit.Quantity]:
    pdb = app.PDBFile(str(DATA / "methanol.pdb"))
    force_field = app.ForceField(str(DATA / "methanol.xml"), "amber14/tip3p.xml")
    modeller = app.Modeller(pdb.topology, pdb.positions)
    modeller.addSolvent(force_field, boxSize=openmm.Vec3(width, width, width))
    system = force_field.createSystem(
        modeller.topology, app.PME, 1.0, app.HBonds, switchDistance=0.9, hydrogenMass=3 * unit.dalton
    )
    system.addForce(openmm.MonteCarloBarostat(1.01325, TEMPERATURE, 50))
    clusterpair.accelerate(system)
    (force,) = map(
        clusterpair.ClusterPairForce.cast, filter(clusterpair.ClusterPairForce.isinstance, system.getForces())
    )
    solute = range(pdb.topology.getNumAtoms())

    soft_core = openmm.CustomNonbondedForce(SOFT_CORE)
    soft_core.setNonbondedMethod(soft_core.CutoffPeriodic)
    soft_core.setCutoffDistance(1.0)
    soft_core.setUseSwitchingFunction(True)
    soft_core.setSwitchingDistance(0.9)
    soft_core.setUseLongRangeCorrection(True)
    soft_core.addPerParticleParameter("sigma")
    soft_core.addPerParticleParameter("epsilon")
    for atom in range(system.getNumParticles()):
        soft_core.addParticle(force.getParticleParameters(atom)[1:])
    for index in range(force.getNumExceptions()):
        soft_core.addExclusion(*force.getExceptionParameters(index)[:2])
    soft_core.addInteractionGroup(solute, range(len(solute), system.getNumParticles()))
    soft_core.addGlobalParameter("sterics", 1)
    soft_core.addEnergyParameterDerivative("sterics")
    system.addForce(soft_core)

    force.addGlobalParameter("charges", 1)
    force.addEnergyParameterDerivative("charges")
    for atom in solute:
        charge, sigma, _ = force.getParticleParameters(atom)
        force.setParticleParameters(atom, 0, sigma, 0)
        force.addParticleParameterOffset("charges", atom, charge, 0, 0)
    return system, modeller.positions


def create_context(system: openmm.System) -> openmm.Context:
    integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, 1, STEP)
    platform = openmm.Platform.getPlatformByName("OpenCL")
    return openmm.Context(system, integrator, platform, {"Precision": "mixed"})


def simulate(arguments: argparse.Namespace) -> None:
    system, positions = build(arguments.width)
    states = [dict(zip(NAMES, state, strict=True)) for state in STATES]
    windows = [create_context(system) for _ in states]
    windows[0].setPositions(positions)
    openmm.LocalEnergyMinimizer.minimize(windows[0], maxIterations=arguments.minimize)
    positions = windows[0].getState(positions=True).getPositions(asNumpy=True)
    for context, state in zip(windows, states, strict=True):
        context.setPositions(positions)
        context.setVelocitiesToTemperature(TEMPERATURE)
        for name, value in state.items():
            context.setParameter(name, value)

    ensemble = clusterpair.Ensemble(windows)
    ensemble.step(3 * arguments.samples * arguments.interval // 10)
    slopes = np.empty((len(windows), arguments.samples, len(NAMES)))
    energies = np.empty((len(windows), arguments.samples, len(states)))
    for sample in range(arguments.samples):
        ensemble.step(arguments.interval)
        energies[:, sample] = ensemble.energies(states).value_in_unit(unit.kilojoule_per_mole)
        for window, context in enumerate(windows):
            derivatives = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()
            slopes[window, sample] = [derivatives[name] for name in NAMES]
    np.savez(arguments.file, slopes=slopes, energies=energies)
    print("Engine:", clusterpair.describe(windows[0])[0]["engine"])
    print("Windows that share launches:", sum(entry["batch"] is not None for entry in ensemble.describe()))


def analyze(arguments: argparse.Namespace) -> None:
    from pymbar import MBAR, timeseries

    data = np.load(arguments.file)
    # Simpson's weights for each state's two derivatives, from no molecule to the whole.
    weights = np.zeros(STATES.shape)
    for column, leg in enumerate((slice(CHARGE_STATES), slice(CHARGE_STATES - 1, None))):
        weights[leg, column] = -simpson(np.eye(len(STATES[leg])), x=STATES[leg, column])
    terms = np.einsum("wsn,wn->ws", data["slopes"], weights)
    inefficiencies = np.array([timeseries.statistical_inefficiency(series) for series in terms])
    error = np.sqrt(np.sum(inefficiencies * terms.var(axis=1, ddof=1)) / terms.shape[1])
    print(f"TI:   {terms.mean(axis=1).sum() / KCAL:6.2f} +- {error / KCAL:.2f} kcal/mol")

    kept = [
        (window - window[:, own, None])[
            timeseries.subsample_correlated_data(terms[own], g=inefficiencies[own])
        ]
        for own, window in enumerate(data["energies"])
    ]
    result = MBAR(np.concatenate(kept).T / KT, list(map(len, kept))).compute_free_energy_differences()
    value, error = (KT / KCAL * result[key][-1, 0] for key in ("Delta_f", "dDelta_f"))
    print(f"MBAR: {value:6.2f} +- {error:.2f} kcal/mol")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["simulate", "analyze"])
    parser.add_argument("--samples", type=int, default=200, help="in each state")
    parser.add_argument("--interval", type=int, default=125, help="steps of 4 fs between samples")
    parser.add_argument("--minimize", type=int, default=200, help="the most iterations")
    parser.add_argument("--width", type=float, default=2.6, help="of the box, in nm")
    parser.add_argument("--file", default="hydration.npz")
    arguments = parser.parse_args()
    if arguments.only != "analyze":
        simulate(arguments)
    if arguments.only != "simulate":
        analyze(arguments)


if __name__ == "__main__":
    main()
