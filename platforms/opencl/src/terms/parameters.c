#include "terms/parameters.h"

#include "model/check.h"
#include "model/copy.h"
#include "model/method.h"
#include "terms/cpu_offsets.h"
#include "terms/splitting.h"

static bool is_active(const Parameters *p, const cp_particle *particle) {
    return p->model.combination_rule == CP_TYPE_TABLE ? p->type_is_active[particle->type]
                                                      : particle->epsilon != 0;
}

cp_status cp_parameters_create(const cp_model *model, Parameters *p, cp_error *error) {
    *p = (Parameters){.has_power4 = cp_model_has_power4(model),
                      .has_lj_offsets = cp_model_has_lj_offsets(model),
                      .table_is_stale = model->combination_rule == CP_TYPE_TABLE,
                      .offsets_are_stale = true};
    TRY(cp_model_copy(&p->memory, model, &p->model, error));
    model = &p->model;
    TRY(ALLOCATE_IN(&p->memory, error, p->particles, model->particle_count));
    TRY(cp_model_particles_at(model, model->global_defaults, p->particles, error));
    TRY(cp_correction_sum(&p->memory, model, p->particles, &p->correction_sums, error));
    p->dispersion_correction = cp_correction_energy(model, &p->correction_sums);
    TRY(ALLOCATE_IN(&p->memory, error, p->type_is_active, model->type_count));
    for (int k = 0; k < model->type_count * model->type_count; k++) {
        const cp_type_pair pair = model->type_pairs[k];
        p->type_is_active[k / model->type_count] |= pair.c12 != 0 || pair.c6 != 0 || pair.c4 != 0;
    }
    for (int i = 0; i < model->particle_count; i++)
        p->active_count += is_active(p, &model->particles[i]);
    TRY(cp_blocks_create(&p->memory, model->particle_count, true, &p->stale_particles, error));
    TRY(cp_blocks_create(&p->memory, model->exception_count, true, &p->stale_exceptions, error));
    TRY(cp_blocks_create(&p->memory, model->particle_count, true, &p->stale_totals, error));
    TRY(cp_blocks_create(&p->memory, model->particle_count, false, &p->with_offsets, error));
    for (int k = 0; k < model->particle_offset_count; k++)
        mark_item(&p->with_offsets, model->particle_offsets[k].target);
    TRY(ALLOCATE_IN(&p->memory, error, p->block_totals, p->stale_totals.count));
    return ALLOCATE_IN(&p->memory, error, p->globals, model->global_count);
}

static cp_status replace(Parameters *p, const cp_model *merged, cp_error *error) {
    Parameters updated;
    const cp_status status = cp_parameters_create(merged, &updated, error);
    cp_pool_release(status == CP_OK ? &p->memory : &updated.memory);
    if (status == CP_OK)
        *p = updated;
    return status;
}

static bool differ_in_lj(const cp_particle *a, const cp_particle *b) {
    return a->sigma != b->sigma || a->epsilon != b->epsilon || a->type != b->type;
}

/* The correction's sums under offsets of sigma or epsilon cannot be amended particle by particle. */
static bool needs_new_sums(const Parameters *p, const cp_model *merged, const cp_changes *changes) {
    for (int k = 0; p->has_lj_offsets && k < changes->particle_count; k++) {
        const int i = changes->particles[k];
        if (p->with_offsets.is_marked[i / BLOCK_SIZE] &&
            differ_in_lj(&p->model.particles[i], &merged->particles[i]))
            return true;
    }
    return false;
}

static void amend(Parameters *p, const cp_model *merged, const cp_changes *changes) {
    const cp_model *model = &p->model;
    bool changes_lj = false;
    for (int k = 0; k < changes->particle_count; k++) {
        const int i = changes->particles[k];
        cp_particle *own = (cp_particle *)&model->particles[i];
        const cp_particle *given = &merged->particles[i];
        if (differ_in_lj(own, given)) {
            cp_correction_amend(model, &p->correction_sums, own, -1);
            cp_correction_amend(model, &p->correction_sums, given, 1);
            p->active_count += is_active(p, given) - is_active(p, own);
            changes_lj = true;
        }
        p->particles[i] = *own = *given;
        mark_item(&p->stale_particles, i);
        mark_item(&p->stale_totals, i);
        p->offsets_are_stale |= p->with_offsets.is_marked[i / BLOCK_SIZE];
    }
    for (int k = 0; k < changes->exception_count; k++) {
        const int index = changes->exceptions[k];
        *(cp_exception *)&model->exceptions[index] = merged->exceptions[index];
        mark_item(&p->stale_exceptions, index);
        p->offsets_are_stale |= model->exception_offset_count > 0;
    }
    if (changes_lj)
        p->dispersion_correction = cp_correction_energy(model, &p->correction_sums);
    p->globals_apply &= !p->offsets_are_stale;
}

cp_status cp_parameters_update(Parameters *p, const cp_model *update, const cp_changes *changes,
                               cp_error *error) {
    cp_model merged;
    TRY(cp_model_merge(&p->model, update, changes, &merged, error));
    if (changes == NULL || needs_new_sums(p, &merged, changes))
        return replace(p, &merged, error);
    amend(p, &merged, changes);
    return CP_OK;
}

static void add_totals(Totals *sum, const Totals *part) {
    sum->charge += part->charge;
    sum->charge_squared += part->charge_squared;
    sum->grid_c6 += part->grid_c6;
    sum->max_charge = fmax(sum->max_charge, part->max_charge);
    for (int k = 0; k < GRID_POWERS; k++)
        sum->max_grid_weight[k] = fmax(sum->max_grid_weight[k], part->max_grid_weight[k]);
}

static Totals total_of_block(const Parameters *p, const Flavour *flavour, int block) {
    const int first = block * BLOCK_SIZE, end = smaller(first + BLOCK_SIZE, p->model.particle_count);
    Totals sum = {0};
    for (int i = first; i < end; i++) {
        const double charge = p->particles[i].charge, magnitude = fabs(packed_charge(charge));
        sum.charge += charge;
        sum.charge_squared += square(charge);
        sum.max_charge = magnitude > sum.max_charge ? magnitude : sum.max_charge;
    }
    for (int i = first; flavour->grid != GRID_NONE && i < end; i++) {
        double lj[4];
        cp_pack_lennard_jones(&p->model, flavour, p->type_is_active, &p->particles[i], lj);
        Totals own = {.grid_c6 = own_grid_c6(flavour, lj)};
        for (int k = 0; k < GRID_POWERS; k++)
            own.max_grid_weight[k] = k == 0 ? lj[2] : own.max_grid_weight[k - 1] * lj[3];
        add_totals(&sum, &own);
    }
    return sum;
}

/* A global that no offset uses may have any value. */
static cp_status check_globals(const cp_offset *offsets, int count, const double *globals, cp_error *error) {
    for (int k = 0; k < count; k++)
        REQUIRE(isfinite(globals[offsets[k].global]), "global parameter %d is %g, but must be finite",
                offsets[k].global, globals[offsets[k].global]);
    return CP_OK;
}

cp_status cp_parameters_set_globals(Parameters *p, const Flavour *flavour, const double *globals,
                                    bool *are_new, cp_error *error) {
    const cp_model *model = &p->model;
    globals = globals != NULL ? globals : model->global_defaults;
    for (int k = 0; k < model->global_count; k++) {
        p->globals_apply &= globals[k] == p->globals[k];
        p->globals[k] = globals[k];
    }
    *are_new = !p->globals_apply;
    if (*are_new) {
        TRY(check_globals(model->particle_offsets, model->particle_offset_count, globals, error));
        TRY(check_globals(model->exception_offsets, model->exception_offset_count, globals, error));
        TRY(cp_offset_particles(model, globals, p->particles, error));
    } else if (!p->stale_totals.has_marks) {
        return CP_OK;
    }
    p->totals = (Totals){0};
    for (int block = 0; block < p->stale_totals.count; block++) {
        if (p->stale_totals.is_marked[block] || (*are_new && p->with_offsets.is_marked[block]))
            p->block_totals[block] = total_of_block(p, flavour, block);
        p->stale_totals.is_marked[block] = false;
        add_totals(&p->totals, &p->block_totals[block]);
    }
    p->stale_totals.has_marks = false;
    return CP_OK;
}
