/* Random sets of bonded terms of every kind, and their energies on the CPU. */
#ifndef TESTS_BONDED_SETS_H
#define TESTS_BONDED_SETS_H

#include "clusterpair/bonded.h"
#include "molecules.h"

enum { SET_ATOMS = 50, KIND_COUNT = CP_FORMULA_TERMS + 1 };

typedef struct {
    cp_bonded_set model;
    int *points; /* the model's */
    double *parameters;
    double global; /* of a formula, which is differentiated by it into output 1 */
} term_set;

term_set random_set(rng *random, cp_bonded_kind kind, int group, int count);
/* Without a periodic box. */
double set_energy(const term_set *set, const molecules *m);

#endif
