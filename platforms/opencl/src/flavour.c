#include "flavour.h"

#include "fit.h"
#include "method.h"
#include "modifier.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Points per unit of alpha r. Linear interpolation is then right to 2e-7 and 2e-9. */
#define FLOAT_TABLE_DENSITY 1e3
#define DOUBLE_TABLE_DENSITY 1e4

static int coulomb_kind(const cp_model *model) {
    if (uses_ewald(model))
        return model->ewald_evaluation == CP_EWALD_TABULATED ? COULOMB_EWALD_TABLE : COULOMB_EWALD;
    const bool has_field = has_bare_cutoff(model) && model->cutoff_electrostatics == CP_REACTION_FIELD;
    return has_field ? COULOMB_REACTION_FIELD : COULOMB_PLAIN;
}

static void choose_coulomb(const cp_model *model, bool in_double, Flavour *flavour) {
    Potential *potential = &flavour->potential;
    const double cutoff = potential->cutoff;
    flavour->coulomb = coulomb_kind(model);
    flavour->exclusions_feel_field = has_bare_cutoff(model) && model->exclusions_use_reaction_field;
    double at_cutoff = 1 / cutoff;
    if (flavour->coulomb == COULOMB_REACTION_FIELD) {
        /* (epsilon - 1) / (2 epsilon + 1), written so that epsilon can be infinite */
        potential->field_k = (0.5 - 1.5 / (2 * model->reaction_field_dielectric + 1)) / cube(cutoff);
        at_cutoff += potential->field_k * square(cutoff);
    } else if (uses_ewald(model)) {
        const double alpha = model->coulomb_mesh.alpha;
        potential->alpha = alpha;
        potential->table_density = alpha * (in_double ? DOUBLE_TABLE_DENSITY : FLOAT_TABLE_DENSITY);
        flavour->coulomb_fit_terms = cp_fit(cp_coulomb_mesh_removal, alpha, cutoff, in_double, flavour->fits);
        at_cutoff = erfc(alpha * cutoff) / cutoff;
    }
    potential->coulomb_shift = cp_model_coulomb_modifier(model) == CP_POTENTIAL_SHIFT ? -at_cutoff : 0;
}

static void choose_lennard_jones(const cp_model *model, Flavour *flavour) {
    static const int rules[] = {[CP_LORENTZ_BERTHELOT] = RULE_LORENTZ_BERTHELOT,
                                [CP_GEOMETRIC] = RULE_GEOMETRIC,
                                [CP_TYPE_TABLE] = RULE_TABLE};
    static const int switches[] = {[CP_POTENTIAL_SWITCH] = MODIFIER_POTENTIAL_SWITCH,
                                   [CP_FORCE_SWITCH] = MODIFIER_FORCE_SWITCH,
                                   [CP_CHARMM_FORCE_SWITCH] = MODIFIER_CHARMM_SWITCH};
    Potential *potential = &flavour->potential;
    const cp_modifier modifier = cp_model_lj_modifier(model);
    const double lj_cutoff = cp_model_lj_cutoff(model);
    flavour->rule = rules[model->combination_rule];
    flavour->modifier = is_switch(modifier) ? switches[modifier] : MODIFIER_SHIFT;
    flavour->has_lj_cutoff = model->method != CP_NO_CUTOFF && lj_cutoff < model->cutoff;
    potential->lj_cutoff_squared = square(lj_cutoff);
    potential->power12 = cp_power_modifier(model, 12);
    potential->power6 = cp_power_modifier(model, 6);
    potential->power4 = cp_power_modifier(model, 4);
    if (is_switch(modifier)) {
        potential->switch_start = model->switch_distance;
        potential->switch_inverse_width = 1 / (lj_cutoff - model->switch_distance);
    }
}

static void choose_grid(const cp_model *model, bool in_double, Flavour *flavour) {
    Potential *potential = &flavour->potential;
    const double alpha = model->dispersion_mesh.alpha;
    flavour->grid = model->grid_rule == CP_GRID_GEOMETRIC ? GRID_GEOMETRIC : GRID_LORENTZ_BERTHELOT;
    potential->dispersion_alpha = alpha;
    if (cp_model_lj_modifier(model) == CP_POTENTIAL_SHIFT)
        potential->grid_shift = -cp_dispersion_mesh_removal(alpha, potential->lj_cutoff_squared).energy;
    /* In double precision all four fits would pass the 1,024 bytes of arguments that every device takes. */
    if (!in_double)
        flavour->grid_fit_terms = cp_fit(cp_dispersion_mesh_removal, alpha, potential->cutoff, false,
                                         flavour->fits + 2 * (size_t)flavour->coulomb_fit_terms);
}

void cp_flavour_choose(const cp_model *model, bool in_double, Flavour *flavour) {
    const double cutoff = pair_cutoff(model);
    *flavour = (Flavour){
        .potential = {.cutoff = cutoff, .cutoff_squared = square(cutoff), .fit_centre = square(cutoff) / 2}};
    choose_coulomb(model, in_double, flavour);
    choose_lennard_jones(model, flavour);
    if (model->method == CP_LJPME)
        choose_grid(model, in_double, flavour);
}

cp_status cp_flavour_upload_table(const Flavour *flavour, const Queue *queue, Buffer *table) {
    const Potential *potential = &flavour->potential;
    const size_t count = (size_t)(potential->cutoff * potential->table_density) + 2;
    double *segments = NULL;
    TRY(ALLOCATE(queue->runtime->error, segments, 2 * count));
    for (size_t k = 0; k <= count; k++) {
        segments[2 * k] =
            cp_coulomb_mesh_removal(potential->alpha, square((double)k / potential->table_density)).force;
        if (k > 0)
            segments[2 * k - 1] = segments[2 * k] - segments[2 * k - 2];
    }
    const cp_status status = cp_buffer_assign_reals(queue, table, 2 * count, segments);
    free(segments);
    return status;
}

void cp_flavour_name(const cp_model *model, char *name, size_t capacity) {
    static const char *const coulombs[] = {"plain-cutoff", "reaction-field", "ewald-analytical",
                                           "ewald-tabulated"};
    static const char *const rules[] = {"lorentz-berthelot", "geometric", "type-table"};
    static const char *const modifiers[] = {
        "", "", ", potential-shift", ", potential-switch", ", force-switch", ", charmm-force-switch"};
    static const char *const grids[] = {", geometric-grid", ", lorentz-berthelot-grid"};
    const bool has_cutoff = model->method != CP_NO_CUTOFF;
    (void)snprintf(name, capacity, "%s, %s%s%s%s%s", has_cutoff ? coulombs[coulomb_kind(model)] : "no-cutoff",
                   rules[model->combination_rule], cp_model_has_power4(model) ? ", 12-6-4" : "",
                   modifiers[cp_model_lj_modifier(model)],
                   model->method == CP_LJPME ? grids[model->grid_rule] : "",
                   has_cutoff && cp_model_lj_cutoff(model) < model->cutoff ? ", twin-cutoff" : "");
}
