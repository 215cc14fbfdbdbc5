#include "terms/flavour.h"

#include "device/program.h"
#include "kernels/terms/packing.h"
#include "model/method.h"
#include "terms/modifier.h"
#include "terms/smooth.h"

#include <stdlib.h>

static void choose_rule(cp_combination_rule rule, Flavour *flavour) {
    switch (rule) {
    case CP_LORENTZ_BERTHELOT:
        flavour->rule = RULE_LORENTZ_BERTHELOT;
        flavour->rule_label = "lorentz-berthelot";
        break;
    case CP_GEOMETRIC:
        flavour->rule = RULE_GEOMETRIC;
        flavour->rule_label = "geometric";
        break;
    case CP_TYPE_TABLE:
        flavour->rule = RULE_TABLE;
        flavour->rule_label = "type-table";
        break;
    }
}

static void choose_grid(const cp_model *model, bool in_double, Flavour *flavour) {
    PairConstants *potential = &flavour->potential;
    const double alpha = model->dispersion_mesh.alpha;
    switch (model->grid_rule) {
    case CP_GRID_GEOMETRIC:
        flavour->grid = GRID_GEOMETRIC;
        flavour->grid_label = ", geometric-grid";
        break;
    case CP_GRID_LORENTZ_BERTHELOT:
        flavour->grid = GRID_LORENTZ_BERTHELOT;
        flavour->grid_label = ", lorentz-berthelot-grid";
        break;
    }
    potential->dispersion_alpha = alpha;
    if (cp_model_lj_modifier(model) == CP_POTENTIAL_SHIFT)
        potential->grid_shift = -cp_dispersion_mesh_removal(alpha, potential->lj_cutoff_squared).energy;
    /* In double precision all four fits would pass the 1,024 bytes of arguments that every device takes. */
    if (!in_double)
        flavour->grid_fit_terms = cp_fit(cp_dispersion_mesh_removal, alpha, potential->cutoff, false,
                                         flavour->fits + 2 * (size_t)flavour->coulomb_fit_terms);
}

void cp_choose_lennard_jones(const cp_model *model, bool in_double, Flavour *flavour) {
    PairConstants *potential = &flavour->potential;
    const double lj_cutoff = cp_model_lj_cutoff(model);
    choose_rule(model->combination_rule, flavour);
    flavour->has_lj_cutoff = model->method != CP_NO_CUTOFF && lj_cutoff < model->cutoff;
    potential->lj_cutoff_squared = square(lj_cutoff);
    potential->power12 = cp_power_modifier(model, 12);
    potential->power6 = cp_power_modifier(model, 6);
    potential->power4 = cp_power_modifier(model, 4);
    if (is_switch(cp_model_lj_modifier(model))) {
        potential->switch_start = model->switch_distance;
        potential->switch_inverse_width = 1 / (lj_cutoff - model->switch_distance);
    }
    flavour->grid_label = "";
    if (model->method == CP_LJPME)
        choose_grid(model, in_double, flavour);
}

void cp_write_lennard_jones(const cp_model *model, const Flavour *flavour, bool has_power4, Text *source) {
    const Modifier modifier = cp_lj_modifier(model);
    const Define defines[] = {{"RULE", flavour->rule},
                              {"GRID", flavour->grid},
                              {"GRID_FIT_TERMS", flavour->grid_fit_terms},
                              {"HAS_POWER4", has_power4},
                              {"HAS_LJ_CUTOFF", flavour->has_lj_cutoff},
                              {"SWITCHES_POTENTIAL", modifier.switches_potential}};
    for (size_t i = 0; i < COUNT_OF(defines); i++)
        cp_text_add(source, "#define %s %d\n", defines[i].name, defines[i].value);
    cp_text_add(source, "#define MODIFIED %s\n%s", modifier.function, cp_source_terms_lennard_jones);
}

cp_status cp_upload_type_table(const cp_model *model, const Queue *queue, Buffer *table) {
    const size_t count = (size_t)model->type_count * (size_t)model->type_count;
    double *packed = NULL;
    TRY(ALLOCATE(queue->runtime->error, packed, 4 * count));
    for (size_t k = 0; k < count; k++) {
        packed[4 * k] = 12 * model->type_pairs[k].c12;
        packed[4 * k + 1] = 6 * model->type_pairs[k].c6;
        packed[4 * k + 2] = 4 * model->type_pairs[k].c4;
    }
    const cp_status status = cp_buffer_assign_reals(queue, table, 4 * count, packed);
    free(packed);
    return status;
}

void cp_pack_lennard_jones(const cp_model *model, const Flavour *flavour, const bool *type_is_active,
                           const cp_particle *particle, double lj[4]) {
    if (flavour->rule != RULE_TABLE) {
        pack_by_rule(flavour->rule, particle->sigma, particle->epsilon, lj);
        pack_grid_weights(flavour->grid, particle->sigma, particle->epsilon,
                          own_c6(particle->sigma, particle->epsilon), lj);
        return;
    }
    const cp_type_pair own = model->type_pairs[(size_t)particle->type * ((size_t)model->type_count + 1)];
    const bool has_well = own.c6 > 0 && own.c12 > 0 && flavour->grid == GRID_LORENTZ_BERTHELOT;
    lj[0] = particle->type;
    lj[1] = type_is_active[particle->type];
    pack_grid_weights(flavour->grid, has_well ? pow(own.c12 / own.c6, 1 / 6.0) : 0,
                      has_well ? square(own.c6) / (4 * own.c12) : 0, fmax(own.c6, 0), lj);
}
