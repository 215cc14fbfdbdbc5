"""The samples' chains and ions in each force field's own files, read by OpenMM's own readers.

The parameters are invented. Every reader takes a folder to write in, and `createSystem`'s options.
"""

import io
import itertools

import numpy as np
from openmm import app

from samples import ATOMS, CHAINS, IONS, RECTANGULAR_BOX, chain_bonds

KCAL = 4.184
NAMES = ["C1", "N2", "C3", "O4", "NA", "CL"]  # of the atoms, and of their types
ELEMENTS = ["C", "N", "C", "O", "Na", "Cl"]
CHARGE = np.array([0.4, -0.5, 0.35, -0.25, 1, -1])
SIGMA = np.array([0.25, 0.3, 0.28, 0.2, 0.26, 0.4])
EPSILON = np.array([0.3, 0.6, 0.4, 0.2, 0.25, 0.5])
# Sigma and epsilon of the pairs that follow no rule. The last is also a 1-4 pair.
SPECIAL_PAIRS = {(4, 5): (0.35, 0.7), (3, 4): (0.29, 0.1), (0, 3): (0.24, 0.45)}
POWER4_PAIRS = {(3, 4): 0.05, (4, 5): 0.02}  # kJ nm^4/mol

RESIDUES = CHAINS * [("CHN", [0, 1, 2, 3])] + [(NAMES[4 + i % 2], [4 + i % 2]) for i in range(IONS)]
TYPES = np.concatenate([types for _, types in RESIDUES])
ANGLES = [range(4 * chain + i, 4 * chain + i + 3) for chain in range(CHAINS) for i in range(2)]
TORSIONS = [range(4 * chain, 4 * chain + 4) for chain in range(CHAINS)]


def _write(path, lines):
    path.write_text("\n".join(lines) + "\n")
    return str(path)


def read_force_field(_folder, special=SPECIAL_PAIRS, **options):
    """A <LennardJonesForce>, as in charmm36.xml."""
    templates = [
        f'<Residue name="{residue}">'
        + "".join(f'<Atom name="{NAMES[t]}" type="{NAMES[t]}"/>' for t in types)
        + "".join(f'<Bond from="{i}" to="{i + 1}"/>' for i in range(len(types) - 1))
        + "</Residue>"
        for residue, types in dict(RESIDUES).items()
    ]
    lines = [
        "<ForceField><AtomTypes>",
        *(
            f'<Type name="{name}" class="{name}" element="{element}" mass="14"/>'
            for name, element in zip(NAMES, ELEMENTS, strict=True)
        ),
        "</AtomTypes><Residues>",
        *templates,
        '</Residues><NonbondedForce coulomb14scale="1" lj14scale="1">',
        *(
            f'<Atom type="{name}" charge="{CHARGE[t]}" sigma="1" epsilon="0"/>'
            for t, name in enumerate(NAMES)
        ),
        '</NonbondedForce><LennardJonesForce lj14scale="0.5">',
        *(f'<Atom type="{name}" sigma="{SIGMA[t]}" epsilon="{EPSILON[t]}"/>' for t, name in enumerate(NAMES)),
        *(
            f'<NBFixPair type1="{NAMES[a]}" type2="{NAMES[b]}" sigma="{sigma}" epsilon="{epsilon}"/>'
            for (a, b), (sigma, epsilon) in special.items()
        ),
        "</LennardJonesForce></ForceField>",
    ]
    topology = app.Topology()
    topology.setPeriodicBoxVectors(RECTANGULAR_BOX)
    chain, atoms = topology.addChain(), []
    for name, types in RESIDUES:
        residue = topology.addResidue(name, chain)
        atoms += [topology.addAtom(NAMES[t], app.Element.getBySymbol(ELEMENTS[t]), residue) for t in types]
    for i, j in chain_bonds():
        topology.addBond(atoms[i], atoms[j])
    return app.ForceField(io.StringIO("\n".join(lines))).createSystem(topology, **options)


def read_psf(folder, special=SPECIAL_PAIRS, **options):
    angstrom_rmin = 10 * 2 ** (1 / 6)
    parameters = [
        "* invented\n*\nATOMS",
        *(f"MASS {t + 1} {name} 14.0 {ELEMENTS[t]}" for t, name in enumerate(NAMES)),
        "BONDS\nC1 N2 300 1.1\nN2 C3 300 1.1\nC3 O4 300 1.1",
        "ANGLES\nC1 N2 C3 50 100\nN2 C3 O4 50 100",
        "DIHEDRALS\nC1 N2 C3 O4 0.2 3 0",
        "NONBONDED nbxmod 5 e14fac 1.0",
        *(f"{n} 0 {-EPSILON[t] / KCAL:.5f} {SIGMA[t] * angstrom_rmin / 2:.5f}" for t, n in enumerate(NAMES)),
        "NBFIX",
        *(
            f"{NAMES[a]} {NAMES[b]} {-epsilon / KCAL:.5f} {sigma * angstrom_rmin:.5f}"
            for (a, b), (sigma, epsilon) in special.items()
        ),
        "END",
    ]
    atoms = [(number, name, t) for number, (name, types) in enumerate(RESIDUES, 1) for t in types]

    def section(title, groups):
        return [f"{len(groups):8} !{title}", *("".join(f"{i + 1:8}" for i in group) for group in groups), ""]

    structure = [
        "PSF\n\n       1 !NTITLE\n* invented\n",
        f"{ATOMS:8} !NATOM",
        *(
            f"{i:8} SYS {number} {residue} {NAMES[t]} {NAMES[t]} {CHARGE[t]} 14.0 0"
            for i, (number, residue, t) in enumerate(atoms, 1)
        ),
        "",
        *section("NBOND: bonds", chain_bonds()),
        *section("NTHETA: angles", ANGLES),
        *section("NPHI: dihedrals", TORSIONS),
    ]
    psf = app.CharmmPsfFile(_write(folder / "sample.psf", structure))
    psf.setBox(*RECTANGULAR_BOX.diagonal())
    return psf.createSystem(app.CharmmParameterSet(_write(folder / "sample.prm", parameters)), **options)


def _prmtop_section(flag, values):
    layout, per_line, pattern = {
        "U": ("20a4", 20, "{:4}"),
        "i": ("10I8", 10, "{:8}"),
        "f": ("5E16.8", 5, "{:16.8E}"),
    }[np.asarray(values).dtype.kind]
    rows = (values[start : start + per_line] for start in range(0, len(values), per_line))
    return [f"%FLAG {flag}", f"%FORMAT({layout})", *("".join(map(pattern.format, row)) for row in rows)]


def read_prmtop(folder, special=SPECIAL_PAIRS, power4=None, **options):
    count = len(NAMES)
    pairs = [(a, b) for b in range(count) for a in range(b + 1)]
    mixed = [((SIGMA[a] + SIGMA[b]) / 2, np.sqrt(EPSILON[a] * EPSILON[b])) for a, b in pairs]
    sigma, epsilon = np.transpose([special.get(*entry) for entry in zip(pairs, mixed, strict=True)])
    later_neighbours = [range(i + 2, i // 4 * 4 + 5) if i < 4 * CHAINS else [] for i in range(ATOMS)]
    excluded = [list(neighbours) or [0] for neighbours in later_neighbours]

    def terms(groups):
        return [value for group in groups for value in (*(3 * i for i in group), 1)]

    sections = {
        "POINTERS": [ATOMS, count, *25 * [0], 1, 0, 0, 0],  # the 1 asks for a box
        "ATOM_NAME": [NAMES[t] for t in TYPES],
        "CHARGE": CHARGE[TYPES] * 18.2223,
        "MASS": ATOMS * [14.0],
        "ATOM_TYPE_INDEX": TYPES + 1,
        "NUMBER_EXCLUDED_ATOMS": list(map(len, excluded)),
        "EXCLUDED_ATOMS_LIST": np.concatenate(excluded),
        "NONBONDED_PARM_INDEX": [
            pairs.index(tuple(sorted(pair))) + 1 for pair in itertools.product(range(count), repeat=2)
        ],
        "RESIDUE_LABEL": [name for name, _ in RESIDUES],
        "RESIDUE_POINTER": np.cumsum([1, *(len(types) for _, types in RESIDUES[:-1])]),
        "BOND_FORCE_CONSTANT": [300.0],
        "BOND_EQUIL_VALUE": [1.1],
        "ANGLE_FORCE_CONSTANT": [50.0],
        "ANGLE_EQUIL_VALUE": [1.7],
        "DIHEDRAL_FORCE_CONSTANT": [0.2],
        "DIHEDRAL_PERIODICITY": [3.0],
        "DIHEDRAL_PHASE": [0.0],
        "LENNARD_JONES_ACOEF": 4 * epsilon / KCAL * (10 * sigma) ** 12,
        "LENNARD_JONES_BCOEF": 4 * epsilon / KCAL * (10 * sigma) ** 6,
        "BONDS_WITHOUT_HYDROGEN": terms(chain_bonds()),
        "ANGLES_WITHOUT_HYDROGEN": terms(ANGLES),
        "DIHEDRALS_WITHOUT_HYDROGEN": terms(TORSIONS),
        **{f"{kind}_INC_HYDROGEN": [] for kind in ("BONDS", "ANGLES", "DIHEDRALS")},
        "HBOND_ACOEF": [],
        "HBOND_BCOEF": [],
        "BOX_DIMENSIONS": [90, *(10 * RECTANGULAR_BOX.diagonal())],
    }
    if power4:
        sections["LENNARD_JONES_CCOEF"] = [power4.get(pair, 0) / KCAL * 1e4 for pair in pairs]
    lines = [line for flag, values in sections.items() for line in _prmtop_section(flag, values)]
    prmtop = app.AmberPrmtopFile(_write(folder / "sample.prmtop", ["%VERSION invented", *lines]))
    return prmtop.createSystem(**options)


def read_top(folder, rule, special=SPECIAL_PAIRS, **options):
    def columns(sigma, epsilon):
        values = (4 * epsilon * sigma**6, 4 * epsilon * sigma**12) if rule == 1 else (sigma, epsilon)
        return "{:.6e} {:.6e}".format(*values)

    def molecule(name, types):
        atoms = (f"{i} {NAMES[t]} 1 {name} {NAMES[t]} {i} {CHARGE[t]} 14" for i, t in enumerate(types, 1))
        return ["[ moleculetype ]", f"{name} 3", "[ atoms ]", *atoms]

    lines = [
        f"[ defaults ]\n1 {rule} yes 0.5 0.5\n[ atomtypes ]",
        *(f"{name} 14.0 0.0 A {columns(SIGMA[t], EPSILON[t])}" for t, name in enumerate(NAMES)),
        "[ nonbond_params ]",
        *(f"{NAMES[a]} {NAMES[b]} 1 {columns(*values)}" for (a, b), values in special.items()),
        *molecule("CHN", range(4)),
        "[ bonds ]\n1 2 1 0.11 1e5\n2 3 1 0.11 1e5\n3 4 1 0.11 1e5",
        "[ pairs ]\n1 4 1",
        "[ angles ]\n1 2 3 1 100 400\n2 3 4 1 100 400",
        "[ dihedrals ]\n1 2 3 4 1 0 1 3",
        *molecule("NA", [4]),
        *molecule("CL", [5]),
        "[ system ]\ninvented\n[ molecules ]",
        *(f"{name} 1" for name, _ in RESIDUES),
    ]
    top = app.GromacsTopFile(_write(folder / "sample.top", lines), periodicBoxVectors=RECTANGULAR_BOX)
    return top.createSystem(**options)
