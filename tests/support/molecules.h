/* Constrained molecules in motion, and a plain step on the CPU to judge the engine's by. */
#ifndef TESTS_MOLECULES_H
#define TESTS_MOLECULES_H

#include "dynamics/step.h"
#include "random.h"

enum { MAX_MOLECULE_ATOMS = 2000 };

typedef struct {
    int atom_count, constraint_count;
    double masses[MAX_MOLECULE_ATOMS];
    cp_constraint constraints[2 * MAX_MOLECULE_ATOMS];
    double positions[MAX_MOLECULE_ATOMS][3], velocities[MAX_MOLECULE_ATOMS][3];
    double forces[MAX_MOLECULE_ATOMS][3], normals[MAX_MOLECULE_ATOMS][3];
    rng random;
} molecules;

/* Freed when the test ends. Its numbers are those that single precision holds exactly. */
molecules *molecules_new(void);
cp_topology molecules_topology(const molecules *m);

/* Adds an atom at `offset` from atom `base`, or from a random place if that is -1. */
int add_atom(molecules *m, double mass, int base, const double offset[3]);
/* At their present distance. */
void add_constraint(molecules *m, int a, int b);

/* Waters, stars, other triangles, loose atoms, and atoms without mass. */
void add_small_shapes(molecules *m, int copies);
/* All ten distances are constrained, which is one too many. */
void add_methane(molecules *m);
/* Hinged triangles, a chain, a ring, a nearly flat triangle and a redundant methane. */
void add_coupled_shapes(molecules *m, int copies);
/* A zigzag with a hydrogen on each atom and a side chain on every third. */
void add_polymer(molecules *m, int backbone_atoms);
/* A puckered honeycomb, in which a piece's halo is too thin. */
void add_sheet(molecules *m, int side);

/* All by SHAKE, to rounding. */
void oracle_constrain_displacements(const molecules *m, double (*displacements)[3]);
void oracle_constrain_velocities(molecules *m);
void oracle_advance(molecules *m, const cp_move *move);

#endif
