/* Packs the selected forces into as few launches as they allow. */
#include "evaluation/forces.h"

static void add_row_term(Bundle *bundle, const Term *term) {
    bundle->row_terms[bundle->row_term_count++] = term;
}

static Bundle bundle_of_traversal(const Forces *forces, int traversal) {
    Bundle bundle = {.sweep = SWEEP_ENERGY};
    int custom_count = 0;
    for (int k = 0; k < forces->count; k++) {
        const Force *force = &forces->items[k];
        if (force->traversal != traversal || !force->selection.direct)
            continue;
        bundle.list = force->list;
        bundle.nonbonded = force->nonbonded != NULL ? force->nonbonded : bundle.nonbonded;
        custom_count += force->nonbonded == NULL;
    }
    if (bundle.nonbonded != NULL) {
        bundle.revision = bundle.nonbonded->term.revision;
        /* On its own an idle term costs little, and is not worth another compilation. */
        if (!bundle.nonbonded->term.is_idle || custom_count == 0)
            add_row_term(&bundle, &bundle.nonbonded->term);
    }
    for (int k = 0; k < forces->count; k++) {
        const Force *force = &forces->items[k];
        if (force->traversal == traversal && force->selection.direct && force->nonbonded == NULL)
            add_row_term(&bundle, force->term);
    }
    return bundle;
}

static void add_sweeps(Forces *forces, int sweep) {
    for (const Force *force = forces->items; force < forces->items + forces->count; force++) {
        if (force->selection.direct && force->term->has_sums)
            forces->bundles[forces->bundle_count++] = (Bundle){
                .list = force->list, .row_terms = {force->term}, .row_term_count = 1, .sweep = sweep};
    }
}

void cp_form_bundles(Forces *forces) {
    forces->bundle_count = 0;
    add_sweeps(forces, SWEEP_SUMS);
    int open = forces->bundle_count;
    for (int traversal = 0; traversal < forces->traversal_count; traversal++) {
        const Bundle bundle = bundle_of_traversal(forces, traversal);
        if (bundle.list != NULL)
            forces->bundles[forces->bundle_count++] = bundle;
    }
    for (int k = 0; k < forces->count; k++) {
        const Force *force = &forces->items[k];
        if (force->group_jobs.count == 0 || !force->selection.direct)
            continue;
        if (open == forces->bundle_count)
            forces->bundles[forces->bundle_count++] = (Bundle){.sweep = SWEEP_ENERGY};
        Bundle *bundle = &forces->bundles[open];
        bundle->group_terms[bundle->group_term_count] = force->term;
        bundle->group_jobs[bundle->group_term_count++] = force->group_jobs;
        open += bundle->group_term_count == MAX_GROUP_TERMS;
    }
    add_sweeps(forces, SWEEP_CHAIN);
}
