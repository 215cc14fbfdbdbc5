/* A model with positions and a box. Its arrays last until the test ends. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "clusterpair/model.h"
#include "random.h"

typedef double vec3[3];

typedef struct {
    vec3 row[3];
} cell;

typedef struct {
    cp_model model;
    cp_particle *particles; /* the model's own arrays, writable */
    cp_exception *exceptions;
    cp_type_pair *type_pairs;
    vec3 *positions;
    cell box;
    const double *globals;
} sample;

/* Boxes that hold a few hundred atoms, and a little over two of the default cutoff. */
extern const cell RECTANGULAR_BOX, TRICLINIC_BOX;
enum { FLUID_ATOMS = 301, SAMPLE_TYPES = 5 };

cell cubic_box(double edge);

/* Atoms at the origin with seeded charges, Lennard-Jones parameters and types, and room for exceptions.
 * Cutoff 0.9 nm, switch distance 0.65 nm (not in use), dispersion correction on. */
sample sample_atoms(cp_method method, cell box, int count, int exception_capacity, rng *random);

/* Whole chains of one to six atoms, without clashes. 1-2 and 1-3 pairs are excluded, and 1-4 pairs have
 * parameters of their own. Up to 40 atoms fit in each nm^3. */
sample sample_fluid(cp_method method, cell box, int count, uint64_t seed);

/* Atoms anywhere in the box, with no Lennard-Jones term for a close pair to overflow. */
sample sample_gas(cp_method method, cell box, int count, uint64_t seed);

/* copies[0] x copies[1] x copies[2] images of a periodic sample, one after another, with meshes to match. */
sample sample_tiled(const sample *unit, const int copies[3]);

sample sample_copy(const sample *original);
void sample_add_exception(sample *s, cp_exception exception);
void sample_exclude(sample *s, int first, int second);

/* Sets the cutoff, and the switch distance and both meshes to go with it and the box. */
void sample_set_cutoff(sample *s, double cutoff);

/* Puts an atom on a lattice of 2^-16 nm, so that single precision holds its position exactly. */
void sample_place(sample *s, int atom, const vec3 position);
void sample_move(sample *s, int atom, const vec3 step);
void sample_move_by_cells(sample *s, int atom, const int cells[3]);
void sample_jiggle(sample *s, double distance, rng *random);

/* Applies x[to] += amount * x[from] to the box and the atoms, with no rounding. The box stays reduced if
 * to <= from. */
void sample_strain(sample *s, int to, int from, double amount);
void sample_round(sample *s); /* calls sample_place on every atom */

#endif
