/* Which built-in potentials a model asks for, and their constants. */
#ifndef CLUSTERPAIR_TERMS_FLAVOUR_H
#define CLUSTERPAIR_TERMS_FLAVOUR_H

#include "device/buffer.h"
#include "device/launch.h"
#include "device/text.h"
#include "kernels/terms/layout.h"

typedef struct {
    int coulomb, rule, grid; /* the constants of layout.h */
    const char *coulomb_label, *rule_label, *grid_label;
    bool has_lj_cutoff, exclusions_feel_field;
    PairConstants potential;
    int coulomb_fit_terms, grid_fit_terms;
    double fits[4 * MAX_FIT_TERMS + 1];
} Flavour;

static inline int fit_values(const Flavour *flavour) {
    return 2 * (flavour->coulomb_fit_terms + flavour->grid_fit_terms) + 1;
}

/* The kernels' `Fits`, whose size follows FIT_VALUES. */
static inline Argument fits_argument(const Flavour *flavour) {
    return (Argument){flavour->fits, (size_t)fit_values(flavour) * sizeof(double), 0, false};
}

/* In this order, on a zeroed flavour. */
void cp_choose_coulomb(const cp_model *model, bool in_double, Flavour *flavour);
void cp_choose_lennard_jones(const cp_model *model, bool in_double, Flavour *flavour);

void cp_write_coulomb(const Flavour *flavour, Text *source);
void cp_write_lennard_jones(const cp_model *model, const Flavour *flavour, bool has_power4, Text *source);

/* For COULOMB_EWALD_TABLE. */
cp_status cp_upload_coulomb_table(const Flavour *flavour, const Queue *queue, Buffer *table);
cp_status cp_upload_type_table(const cp_model *model, const Queue *queue, Buffer *table);

/* An atom's four values. A type is `active` unless its whole row of the table is zero. */
void cp_pack_lennard_jones(const cp_model *model, const Flavour *flavour, const bool *type_is_active,
                           const cp_particle *particle, double lj[4]);

#endif
