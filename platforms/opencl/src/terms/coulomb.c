#include "terms/flavour.h"

#include "device/program.h"
#include "model/method.h"
#include "terms/smooth.h"

#include <stdlib.h>

/* Points per unit of alpha r. Linear interpolation is then right to 2e-7 and 2e-9. */
#define FLOAT_TABLE_DENSITY 1e3
#define DOUBLE_TABLE_DENSITY 1e4

typedef struct {
    int number;
    const char *label;
} Form;

static Form ewald_form(cp_ewald_evaluation evaluation) {
    switch (evaluation) {
    case CP_EWALD_TABULATED:
        return (Form){COULOMB_EWALD_TABLE, "ewald-tabulated"};
    case CP_EWALD_ANALYTICAL:
        break;
    }
    return (Form){COULOMB_EWALD, "ewald-analytical"};
}

static Form cutoff_form(cp_cutoff_electrostatics electrostatics) {
    switch (electrostatics) {
    case CP_PLAIN_CUTOFF:
        return (Form){COULOMB_PLAIN, "plain-cutoff"};
    case CP_REACTION_FIELD:
        break;
    }
    return (Form){COULOMB_REACTION_FIELD, "reaction-field"};
}

void cp_choose_coulomb(const cp_model *model, bool in_double, Flavour *flavour) {
    PairConstants *potential = &flavour->potential;
    const double cutoff = pair_cutoff(model->method, model->cutoff);
    *potential =
        (PairConstants){.cutoff = cutoff, .cutoff_squared = square(cutoff), .fit_centre = square(cutoff) / 2};
    const Form form = uses_ewald(model)        ? ewald_form(model->ewald_evaluation)
                      : has_bare_cutoff(model) ? cutoff_form(model->cutoff_electrostatics)
                                               : (Form){COULOMB_PLAIN, "no-cutoff"};
    flavour->coulomb = form.number;
    flavour->coulomb_label = form.label;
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

void cp_write_coulomb(const Flavour *flavour, Text *source) {
    cp_text_add(source, "#define COULOMB %d\n#define COULOMB_FIT_TERMS %d\n%s%s", flavour->coulomb,
                flavour->coulomb_fit_terms, cp_source_terms_smooth, cp_source_terms_coulomb);
}

cp_status cp_upload_coulomb_table(const Flavour *flavour, const Queue *queue, Buffer *table) {
    const PairConstants *potential = &flavour->potential;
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
