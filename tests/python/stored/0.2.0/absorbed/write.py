"""What wrote this folder. It needs release 0.2.0, whose accelerate absorbed custom Lennard-Jones forces."""

import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import openmm
from openmm import NonbondedForce, app

import clusterpair

FOLDER = Path(__file__).parent
POSITIONS = 0.42 * np.indices((2, 2, 2)).reshape(3, -1).T + np.random.default_rng(1).uniform(0, 0.05, (8, 3))
PLAIN = "c12/r^12-c6/r^6"
MIXED = "; c12=c6*s^6; c6=4*sqrt(epsilon1*epsilon2)*s^6; s=(sigma1+sigma2)/2"
GEOMETRIC = MIXED.replace("(sigma1+sigma2)/2", "sqrt(sigma1*sigma2)")
CHARMM_SWITCH = (
    "select(step(r-0.5), c12*(r^-6-0.8^-6)^2/(1-(5/8)^6)-c6*(r^-3-0.8^-3)^2/(1-(5/8)^3),"
    f"{PLAIN}-c12/0.4^6+c6/0.4^3)"
)


def gromacs_switch():
    terms = []
    for p in (12, 6):
        conditions = [[3 * 0.4**2, 4 * 0.4**3], [6 * 0.4, 12 * 0.4**2]]
        a, b = np.linalg.solve(conditions, [p * 0.9 ** (-p - 1), -p * (p + 1) * 0.9 ** (-p - 2)])
        terms.append(f"c{p}*(1/r^{p}+({a})*t^3+({b})*t^4-({0.9**-p + a * 0.4**3 + b * 0.4**4}))")
    return "-".join(terms) + "; t=max(0, r-0.5)"


def build(method, expression, epsilon=0):
    system, force, custom = openmm.System(), NonbondedForce(), openmm.CustomNonbondedForce(expression)
    system.setDefaultPeriodicBoxVectors(*2.5 * np.eye(3))
    force.setNonbondedMethod(method)
    force.setPMEParameters(3.6, 40, 42, 44)
    custom.setNonbondedMethod(min(method, custom.CutoffPeriodic))
    for name in "sigma", "epsilon", "type":
        custom.addPerParticleParameter(name)
    for i in range(8):
        system.addParticle(10 + i)
        force.addParticle((-1) ** i * 0.1, 0.3, epsilon)
        custom.addParticle([0.3 + 0.04 * (i % 3), 0.9 - 0.2 * (i % 3), i % 3])
    for first, second, product in (0, 1, -0.005), (2, 5, 0):
        force.addException(first, second, product, 1, 0)
        custom.addExclusion(first, second)
    for each in force, custom:
        each.setCutoffDistance(0.9)
        each.setForceGroup(2)
        system.addForce(each)
    return system, force, custom


def originals():
    """Each System, after the words that 0.2.0's report has for it."""
    system, _, custom = build(NonbondedForce.PME, "a(type1, type2)/r^12-b(type1, type2)/r^6")
    for name, scale in ("a", 4e-6), ("b", 2e-3):
        halves = np.random.default_rng(ord(name)).uniform(0.5, 1, (3, 3))
        custom.addTabulatedFunction(
            name, openmm.Discrete2DFunction(3, 3, scale * (halves + halves.T).ravel())
        )
    custom.setUseSwitchingFunction(True)
    custom.setSwitchingDistance(0.5)
    custom.setUseLongRangeCorrection(True)
    one_four = openmm.CustomBondForce("2*((0.35/r)^12-(0.35/r)^6)")
    one_four.addBond(0, 1)
    system.addForce(one_four)
    yield "nbfix", "table of 3 types, potential switch", system

    system, _, custom = build(NonbondedForce.PME, "-0.02*sigma1*sigma2/r^4", epsilon=0.5)
    custom.setUseLongRangeCorrection(True)
    yield "power4", "with an r^-4 term", system

    yield "geometric", "geometric rule", build(NonbondedForce.NoCutoff, PLAIN + GEOMETRIC)[0]

    system, _, custom = build(NonbondedForce.PME, CHARMM_SWITCH + MIXED)
    custom.setCutoffDistance(0.8)
    yield "charmm_switch", "Lorentz-Berthelot rule, CHARMM force switch from 0.5 to 0.8", system

    system, _, _ = build(NonbondedForce.CutoffPeriodic, gromacs_switch() + GEOMETRIC)
    yield "gromacs_switch", "GROMACS force switch", system

    system, _, _ = build(NonbondedForce.CutoffNonPeriodic, f"{PLAIN}-c12/0.9^12+c6/0.9^6{MIXED}")
    yield "shift", "potential shift", system

    yield "zero", "was removed", build(NonbondedForce.PME, "0", epsilon=0.5)[0]
    yield "edited", "geometric rule", build(NonbondedForce.NoCutoff, PLAIN + GEOMETRIC)[0]


def simulation_of(system, platform, **properties):
    platform = openmm.Platform.getPlatformByName(platform)
    simulation = app.Simulation(app.Topology(), system, openmm.VerletIntegrator(0.002), platform, properties)
    simulation.context.setPositions(POSITIONS)
    return simulation


def results_of(system):
    state = simulation_of(system, "Reference").context.getState(energy=True, forces=True)
    units = openmm.unit.md_unit_system
    return {
        "energy": state.getPotentialEnergy().value_in_unit_system(units),
        "forces": state.getForces(asNumpy=True).value_in_unit_system(units).tolist(),
    }


def main():
    warnings.simplefilter("ignore")  # of the edits
    systems, results = {}, {}
    for name, words, system in originals():
        if name == "nbfix":
            (FOLDER / "nbfix_before.xml").write_text(openmm.XmlSerializer.serialize(system))
        custom = system.getForce(1)
        assert words in clusterpair.accelerate(system)
        if name == "edited":
            system.getForce(0).setParticleParameters(3, -0.1, 0.33, 2)
            custom.setEnergyFunction("0")
        (FOLDER / f"{name}.xml").write_text(openmm.XmlSerializer.serialize(system))
        systems[name], results[name] = system, results_of(system)
    (FOLDER / "systems.pickle").write_bytes(pickle.dumps(systems, protocol=4))
    (FOLDER / "results.json").write_text(json.dumps({"positions": POSITIONS.tolist(), **results}) + "\n")
    simulation = simulation_of(systems["nbfix"], "OpenCL", Precision="single")
    simulation.reporters.append(clusterpair.EnergyTermsReporter(FOLDER / "nbfix.csv", 1))
    simulation.step(2)


if __name__ == "__main__":
    main()
