"""Runs GROMACS on a small box in each flavour, and prints values.h. See docs/internals/testing.md."""

import itertools
import math
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

BOX = np.array([[2.0, 0, 0], [0.625, 2.125, 0], [-0.75, 0.875, 2.25]])
CHAINS, KEPT_FORCES = 24, 12
# One chain of four atoms, each of its own type. Its ends are a 1-4 pair, and its other pairs are excluded.
CHARGES = [0.5, -0.625, 0.375, -0.25]
SIGMAS = [0.25, 0.1875, 0.28125, 0.21875]
EPSILONS = [2.5, 0.75, 1.5, 3.0]
NBFIX = (0, 2, 0.234375, 4.0)
ONE_FOUR = (0.203125, 0.625)
FUDGE_QQ = 0.5
BOND = 0.17  # at shorter distances, GROMACS's LJ-PME term for excluded pairs is mostly rounding error
# As flavour_apply sets them. Odd grids have no Nyquist wave, which the two programs treat differently.
CUTOFF, TWIN_CUTOFF, SWITCH, ALPHA, DISPERSION_ALPHA = 0.875, 0.8125, 0.625, 2.628 / 0.875, 2.4 / 0.875
GRID = (21, 25, 27)
# For the dispersion correction GROMACS rounds both distances to multiples of 0.002 nm.
CORRECTION_CUTOFF, CORRECTION_SWITCH = 0.75, 0.5

NONE, SHIFT = "CP_MODIFIER_NONE", "CP_POTENTIAL_SHIFT"
POTENTIAL_SWITCH, FORCE_SWITCH = "CP_POTENTIAL_SWITCH", "CP_FORCE_SWITCH"
MODIFIERS = {
    NONE: "None",
    SHIFT: "Potential-shift",
    POTENTIAL_SWITCH: "Potential-switch",
    FORCE_SWITCH: "Force-switch",
}
# The members of `flavour` in flavour.h, and the reaction field's dielectric.
CASES = [
    (("PLAIN", SHIFT, "GEOMETRIC", SHIFT, "NO_GRID"), 1),
    (("PLAIN", NONE, "GEOMETRIC", NONE, "NO_GRID"), 1),
    (("FIELD", SHIFT, "TABLE", FORCE_SWITCH, "NO_GRID"), 78.3),
    (("FIELD", SHIFT, "BERTHELOT", SHIFT, "NO_GRID"), math.inf),
    (("EWALD", SHIFT, "BERTHELOT", SHIFT, "NO_GRID"), 1),
    (("EWALD", NONE, "BERTHELOT", POTENTIAL_SWITCH, "NO_GRID"), 1),
    (("TABULATED_TWIN", SHIFT, "BERTHELOT", FORCE_SWITCH, "NO_GRID"), 1),
    (("EWALD", NONE, "BERTHELOT", NONE, "GEOMETRIC_GRID"), 1),
    (("EWALD", SHIFT, "TABLE", SHIFT, "GEOMETRIC_GRID"), 1),
    (("EWALD", SHIFT, "TABLE", SHIFT, "BERTHELOT_GRID"), 1),
]
VIRIAL = [f"Vir-{a}{b}" for a in "XYZ" for b in "XYZ"]


def place_chains():
    """Straight chains that keep their distance, on a lattice of 2^-8 nm that single precision holds."""
    random = np.random.default_rng(1)
    images = np.array(list(itertools.product((-1, 0, 1), repeat=3))) @ BOX
    positions = np.empty((0, 3))
    while len(positions) < 4 * CHAINS:
        bond = random.normal(size=3)
        chain = random.random(3) @ BOX + np.outer(range(4), BOND * bond / np.linalg.norm(bond))
        chain = np.round(chain * 256) / 256
        apart = chain[:, None, None] - positions[None, :, None] + images
        if np.all(np.linalg.norm(apart, axis=-1) > 0.26):
            positions = np.vstack([positions, chain])
    return positions


def coordinates(positions, box):
    def row(values):
        return "".join(f"{value:15.9f}" for value in values)

    edges = row(
        box[a, b] for a, b in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]
    )
    return "\n".join(["TITLE\nchains\nEND\nPOSITIONRED", *map(row, positions), "END\nBOX", edges, "END\n"])


def topology(rule, types=(0, 1, 2, 3)):
    lines = ["[ defaults ]", f"1 {3 if rule == 'GEOMETRIC' else 2} no 1 {FUDGE_QQ}", "[ atomtypes ]"]
    lines += [f"T{t} 12 0 A {SIGMAS[t]} {EPSILONS[t]}" for t in range(4)]
    if rule == "TABLE":
        lines += ["[ nonbond_params ]", "T{} T{} 1 {} {}".format(*NBFIX)]
    lines += ["[ moleculetype ]", "chain 3", "[ atoms ]"]
    lines += [f"{i + 1} T{t} 1 RES A{i} {i + 1} {CHARGES[i]}" for i, t in enumerate(types)]
    lines += ["[ bonds ]", "1 2 5", "2 3 5", "3 4 5", "[ pairs ]", "1 4 1 {} {}".format(*ONE_FOUR)]
    return "\n".join([*lines, "[ system ]", "chains", "[ molecules ]", f"chain {CHAINS}\n"])


def settings(flavour, dielectric):
    electrostatics, coulomb_modifier, _, lj_modifier, grid = flavour
    lj_cutoff = TWIN_CUTOFF if electrostatics.endswith("TWIN") else CUTOFF
    y = (DISPERSION_ALPHA * lj_cutoff) ** 2
    return {
        "nsteps": 0,
        "continuation": "yes",
        "nstfout": 1,
        "verlet-buffer-tolerance": -1,
        "rlist": CUTOFF + 0.02,
        "coulombtype": {"PLAIN": "Cut-off", "FIELD": "Reaction-Field"}.get(electrostatics, "PME"),
        "coulomb-modifier": MODIFIERS[coulomb_modifier],
        "rcoulomb": CUTOFF,
        "epsilon-rf": 0 if dielectric == math.inf else dielectric,
        "ewald-rtol": math.erfc(ALPHA * CUTOFF),
        "pme-order": 5,
        **{f"fourier-n{axis}": size for axis, size in zip("xyz", GRID, strict=True)},
        "vdwtype": "Cut-off" if grid == "NO_GRID" else "PME",
        "vdw-modifier": MODIFIERS[lj_modifier],
        "rvdw": lj_cutoff,
        "rvdw-switch": SWITCH if lj_modifier.endswith("SWITCH") else 0,
        "ewald-rtol-lj": math.exp(-y) * (1 + y + y * y / 2),
        "lj-pme-comb-rule": "Lorentz-Berthelot" if grid == "BERTHELOT_GRID" else "Geometric",
    }


def gmx(folder, command, answers=""):
    arguments = ["gmx", "-quiet", "-nobackup", *command.split()]
    return subprocess.run(
        arguments, cwd=folder, input=answers, stdout=subprocess.PIPE, errors="replace", check=True
    ).stdout


def read_energies(folder, run):
    gmx(folder, f"energy -f {run}.edr -dp -o {run}.xvg", " ".join(map(str, range(1, 100))) + "\n\n")
    lines = (folder / f"{run}.xvg").read_text().splitlines()
    names = [line.split('"')[1] for line in lines if line.startswith("@ s")]
    return dict(zip(names, map(float, lines[-1].split()[1:]), strict=True))


def run_gromacs(options, top, positions, box=BOX):
    """A rerun gives the energies and forces. It leaves out the virial, which a run of no steps gives."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "grompp.mdp").write_text("".join(f"{key} = {value}\n" for key, value in options.items()))
        (folder / "topol.top").write_text(top)
        (folder / "conf.g96").write_text(coordinates(positions, box))
        # It warns that the coordinates have no atom names, and that a table does not follow the grid rule.
        gmx(folder, "grompp -c conf.g96 -maxwarn 2")
        gmx(folder, "mdrun -nt 1 -nb cpu -s topol.tpr -deffnm start")
        gmx(folder, "mdrun -nt 1 -nb cpu -s topol.tpr -deffnm rerun -rerun conf.g96")
        gmx(folder, "traj -f rerun.trr -of forces.xvg -fp -xvg none", "0\n")
        forces = np.loadtxt(folder / "forces.xvg")[1:].reshape(-1, 3)
        return read_energies(folder, "start") | read_energies(folder, "rerun"), forces


def correction_times_volume(modifier, positions):
    """Of one type, since the programs average over the pairs differently. GROMACS adds a constant for
    each atom itself, which two volumes take out."""
    options = settings(("FIELD", SHIFT, "BERTHELOT", modifier, "NO_GRID"), 1)
    options |= {"DispCorr": "AllEner", "rcoulomb": CORRECTION_CUTOFF, "rvdw": CORRECTION_CUTOFF}
    options["rvdw-switch"] = CORRECTION_SWITCH if modifier.endswith("SWITCH") else 0
    top = topology("BERTHELOT", types=(0, 0, 0, 0))
    small, large = (run_gromacs(options, top, positions, BOX * scale)[0]["Disper. corr."] for scale in (1, 2))
    return (small - large) * np.linalg.det(BOX) * 8 / 7


def braces(values):
    if isinstance(values, str):
        return values
    if isinstance(values, int | float):
        return f"{values:.9g}".replace("inf", "INFINITY")
    return "{" + ", ".join(map(braces, values)) + "}"


def case_values(flavour, dielectric, positions):
    energies, forces = run_gromacs(settings(flavour, dielectric), topology(flavour[2]), positions)
    terms = [
        energies["LJ (SR)"] + energies.get("LJ recip.", 0),
        energies["Coulomb (SR)"] + energies.get("Coul. recip.", 0),
        energies["LJ-14"],
        energies["Coulomb-14"],
    ]
    virial = np.reshape([energies[name] for name in VIRIAL], (3, 3))
    return [flavour, dielectric, terms, virial, forces[:KEPT_FORCES]]


def main():
    # The SIMD kernels take the Ewald energy from a fit, which is off by 1e-6 of the self term.
    os.environ["GMX_DISABLE_SIMD_KERNELS"] = "1"
    positions = place_chains()
    about = dict(line.split(":", 1) for line in gmx(".", "--version").splitlines() if ":" in line)
    print(f"/* Made by make_values.py with GROMACS {about['GROMACS version'].strip()},", end=" ")
    print(f"{about['Precision'].strip()} precision, with its plain C kernels. */")
    print(f"enum {{ ATOMS = {len(positions)}, TYPES = 4, KEPT_FORCES = {KEPT_FORCES} }};")
    particles = zip(CHARGES, SIGMAS, EPSILONS, range(4), strict=True)
    run_members = "flavour flavour; double dielectric, terms[4]; vec3 virial[3], forces[KEPT_FORCES];"
    declarations = {
        "cell BOX": [BOX],
        "int GRID[3]": GRID,
        "double CORRECTION_CUTOFF": CORRECTION_CUTOFF,
        "double CORRECTION_SWITCH": CORRECTION_SWITCH,
        "cp_particle CHAIN[TYPES]": particles,
        "cp_exception ONE_FOUR": (0, 3, FUDGE_QQ * CHARGES[0] * CHARGES[3], *ONE_FOUR),
        "struct { int first, second; double sigma, epsilon; } NBFIX": NBFIX,
        "vec3 POSITIONS[ATOMS]": positions,
        f"struct {{ {run_members} }} RUNS[]": [case_values(*case, positions) for case in CASES],
        "struct { cp_modifier modifier; double energy_times_volume; } CORRECTIONS[]": [
            (modifier, correction_times_volume(modifier, positions)) for modifier in MODIFIERS
        ],
    }
    for declaration, values in declarations.items():
        print(f"\nstatic const {declaration} = {braces(values)};")


if __name__ == "__main__":
    main()
