/* Which pair potential a model asks for, and its constants. */
#ifndef CLUSTERPAIR_FLAVOUR_H
#define CLUSTERPAIR_FLAVOUR_H

#include "buffer.h"

typedef struct {
    int coulomb, rule, modifier, grid; /* the constants of layout.h */
    bool has_lj_cutoff, exclusions_feel_field;
    Potential potential;
    int coulomb_fit_terms, grid_fit_terms;
    double fits[4 * MAX_FIT_TERMS + 1];
} Flavour;

void cp_flavour_choose(const cp_model *model, bool in_double, Flavour *flavour);

/* For COULOMB_EWALD_TABLE. */
cp_status cp_flavour_upload_table(const Flavour *flavour, const Queue *queue, Buffer *table);

void cp_flavour_name(const cp_model *model, char *name, size_t capacity);

#endif
