#include "evaluation/state.h"

#define SWAP(type, a, b)                                                                                     \
    do {                                                                                                     \
        const type kept = (a);                                                                               \
        (a) = (b);                                                                                           \
        (b) = kept;                                                                                          \
    } while (0)

static void exchange(Aside *aside, Forces *forces) {
    Atoms *atoms = &forces->atoms;
    SWAP(Buffer, aside->order, atoms->order);
    SWAP(Buffer, aside->slots, atoms->slots);
    for (int k = 0; k < forces->list_count; k++)
        SWAP(List, aside->lists[k], forces->lists[k]);
    atoms->values_are_stale = true;
    aside->uses_spare = !aside->uses_spare;
}

void cp_aside_enter(cp_engine *engine) {
    Aside *aside = &engine->aside;
    Forces *forces = &engine->forces;
    aside->is_on = true;
    aside->is_sorted = forces->atoms.is_sorted;
    aside->is_forgotten = forces->atoms.is_forgotten;
    aside->expects_jump = engine->expects_jump;
    aside->searches = engine->searches;
    aside->list_count = forces->list_count;
    if (aside->only_places_atoms)
        forces->list_count = 0;
}

static cp_status reserve_spare(cp_engine *engine) {
    Aside *aside = &engine->aside;
    const Forces *forces = &engine->forces;
    TRY(cp_buffer_reserve(&engine->runtime, &aside->order, forces->atoms.order.bytes));
    TRY(cp_buffer_reserve(&engine->runtime, &aside->slots, forces->atoms.slots.bytes));
    if (aside->lists == NULL)
        TRY(ALLOCATE_FOR(&engine->runtime, aside->lists, aside->list_count));
    for (int k = 0; k < forces->list_count; k++) {
        if (aside->lists[k].capacity > 0)
            continue;
        const cp_options options = {.list_capacity = forces->lists[k].capacity};
        const Buffer entries = aside->lists[k].entries;
        aside->lists[k] = forces->lists[k];
        aside->lists[k].entries = entries;
        TRY(cp_list_allocate(&engine->main_queue, &aside->lists[k], &forces->atoms, &options));
    }
    return CP_OK;
}

cp_status cp_aside_protect(cp_engine *engine) {
    Aside *aside = &engine->aside;
    Atoms *atoms = &engine->forces.atoms;
    if (!aside->is_on || aside->uses_spare || !must_sort(atoms) || !has_lists(atoms))
        return CP_OK;
    TRY(reserve_spare(engine));
    exchange(aside, &engine->forces);
    /* Parts must sort alike, but some queries go to the first alone. */
    atoms->is_sorted = aside->spare_is_sorted && (aside->spare_has_lists || aside->only_places_atoms) &&
                       engine->options.part_count <= 1;
    atoms->is_forgotten = false;
    return CP_OK;
}

void cp_aside_leave(cp_engine *engine) {
    Aside *aside = &engine->aside;
    Forces *forces = &engine->forces;
    if (aside->is_on) {
        if (aside->uses_spare) {
            aside->spare_is_sorted = forces->atoms.is_sorted && !engine->is_unsettled;
            if (engine->searches != aside->searches)
                aside->spare_has_lists = !aside->only_places_atoms;
            exchange(aside, forces);
        }
        forces->atoms.is_sorted = aside->is_sorted;
        forces->atoms.is_forgotten |= aside->is_forgotten;
        forces->list_count = aside->list_count;
        engine->expects_jump = aside->expects_jump;
        engine->searches = aside->searches;
    }
    aside->is_on = aside->only_places_atoms = false;
}
