/* A NonbondedForce. Its term is Lennard-Jones; Coulomb's charges travel with the positions, and its
 * exceptions are jobs of the same launch. */
#ifndef CLUSTERPAIR_TERMS_NONBONDED_H
#define CLUSTERPAIR_TERMS_NONBONDED_H

#include "terms/offsets.h"
#include "terms/parameters.h"

typedef struct {
    Term term;
    Flavour flavour;
    Parameters parameters;
    Offsets offsets;
    Buffer coulomb_table, type_table;
} Nonbonded;

/* Takes a checked model. The runtime owns the term. */
cp_status cp_nonbonded_create(const Queue *queue, const cp_model *model, Atoms *atoms, Nonbonded **created);

#endif
