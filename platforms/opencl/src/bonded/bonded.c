#include "bonded/bonded.h"

static cp_status check_number(const Bonded *bonded, int number, cp_error *error) {
    REQUIRE(number >= 0 && number < bonded->set_count, "there is no set of bonded terms %d", number);
    return CP_OK;
}

/* Evaluations that a halt has spoilt are made again, and must find the sets as they were. */
static cp_status begin_change(Bonded *bonded, cp_error *error) {
    return cp_queue_catch_up(queue_for(bonded->runtime, error));
}

static void note_new_function(Bonded *bonded, const BondedSet *set) {
    if (!has_group(set))
        return;
    bonded->periodic_groups |=
        set->model.is_periodic && set->model.term_count > 0 ? 1U << set->model.group : 0;
    bonded->are_tiles_laid &= !fits_tiles(set);
    bonded->are_strips_laid &= fits_tiles(set);
}

cp_status cp_bonded_add(Bonded *bonded, const cp_bonded_set *set, cp_error *error) {
    TRY(begin_change(bonded, error));
    Pool *pool = &bonded->runtime->pool;
    BondedSet **sets = cp_pool_resize(pool, bonded->sets, ((size_t)bonded->set_count + 1) * sizeof *sets);
    if (sets == NULL)
        return OUT_OF_MEMORY(error);
    bonded->sets = sets;
    TRY(cp_set_create(pool, set, bonded->atom_count, &sets[bonded->set_count], error));
    note_new_function(bonded, sets[bonded->set_count++]);
    return CP_OK;
}

cp_status cp_bonded_update_terms(Bonded *bonded, int number, int first, int count, const double *parameters,
                                 cp_error *error) {
    TRY(check_number(bonded, number, error));
    TRY(begin_change(bonded, error));
    BondedSet *set = bonded->sets[number];
    TRY(cp_set_update_terms(set, first, count, parameters, error));
    bool *is_laid = fits_tiles(set) ? &bonded->are_tiles_laid : &bonded->are_strips_laid;
    if (!*is_laid || !has_group(set))
        return CP_OK;
    const cp_status status =
        fits_tiles(set) ? cp_tiles_update(&bonded->tiles, bonded->runtime, set, number, first, count)
                        : cp_strips_update(&bonded->strips, bonded->runtime, set, number, first, count);
    *is_laid = status == CP_OK;
    return status;
}

cp_status cp_bonded_update_functions(Bonded *bonded, int number, const cp_bonded_set *set, cp_error *error) {
    TRY(check_number(bonded, number, error));
    TRY(begin_change(bonded, error));
    TRY(cp_set_update_functions(bonded->sets[number], set, error));
    note_new_function(bonded, bonded->sets[number]);
    return CP_OK;
}

cp_status cp_bonded_set_globals(Bonded *bonded, int number, const double *values, cp_error *error) {
    TRY(check_number(bonded, number, error));
    BondedSet *set = bonded->sets[number];
    if (cp_set_has_globals(set, values))
        return CP_OK;
    TRY(begin_change(bonded, error));
    TRY(cp_set_take_globals(set, values, error));
    if (bonded->are_strips_laid)
        cp_strips_take_globals(&bonded->strips, set, number);
    return CP_OK;
}

cp_status cp_bonded_lay(Bonded *bonded) {
    if (!bonded->are_tiles_laid)
        TRY(cp_tiles_lay(&bonded->tiles, bonded->runtime, bonded->sets, bonded->set_count,
                         bonded->atom_count));
    bonded->are_tiles_laid = true;
    if (!bonded->are_strips_laid)
        TRY(cp_strips_lay(&bonded->strips, bonded->runtime, bonded->sets, bonded->set_count));
    bonded->are_strips_laid = true;
    return CP_OK;
}
