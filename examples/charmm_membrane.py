"""A POPC membrane in salt water with CHARMM36, whose Lennard-Jones term is a CustomNonbondedForce."""

import argparse
import sys
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit

import clusterpair

TEMPERATURE = 303 * unit.kelvin
WATERS_PER_ION_PAIR = 370  # 0.15 molar


def add_salt(modeller: app.Modeller) -> None:
    """Turns some waters into ions, which have pair-specific parameters (NBFIX) with the lipids."""
    waters = [residue for residue in modeller.topology.residues() if residue.name == "HOH"]
    chosen = np.random.default_rng(0).choice(len(waters), 2 * (len(waters) // WATERS_PER_ION_PAIR), False)
    ions = app.Topology()
    chain = ions.addChain()
    for element in len(chosen) // 2 * [app.element.sodium, app.element.chlorine]:
        ions.addAtom(element.symbol, element, ions.addResidue(element.symbol.upper(), chain))
    positions = [modeller.positions[next(waters[i].atoms()).index] for i in chosen]
    modeller.delete([waters[i] for i in chosen])
    modeller.add(ions, unit.Quantity(positions))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--minimize", type=int, default=100, metavar="ITERATIONS")
arguments = parser.parse_args()

pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "POPC.pdb"))  # ships with OpenMM
membrane = app.Modeller(pdb.topology, pdb.positions)
add_salt(membrane)
system = app.ForceField("charmm36.xml", "charmm36/water.xml").createSystem(
    membrane.topology, app.PME, 1.2 * unit.nanometer, app.HBonds, switchDistance=1.0 * unit.nanometer
)
barostat = openmm.MonteCarloMembraneBarostat
system.addForce(barostat(1 * unit.bar, 0, TEMPERATURE, barostat.XYIsotropic, barostat.ZFree))

clusterpair.enable()
integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, 1 / unit.picosecond, 2 * unit.femtosecond)
platform = openmm.Platform.getPlatformByName("OpenCL")
simulation = app.Simulation(membrane.topology, system, integrator, platform)
simulation.context.setPositions(membrane.positions)
if arguments.minimize > 0:
    simulation.minimizeEnergy(maxIterations=arguments.minimize)
simulation.context.setVelocitiesToTemperature(TEMPERATURE)
interval = max(1, arguments.steps // 10)
simulation.reporters.append(
    app.StateDataReporter(sys.stdout, interval, step=True, potentialEnergy=True, temperature=True)
)
simulation.step(arguments.steps)
for entry in clusterpair.describe(simulation.context, everything=True):
    if entry["kind"].endswith("NonbondedForce"):
        print(f"Engine of {entry['name']}: {entry['engine']}")
