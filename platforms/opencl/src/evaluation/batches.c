/* Packs the selected forces into as few launches as they allow. */
#include "evaluation/forces.h"

static void add_row_term(Batch *batch, const Term *term) {
    batch->row_terms[batch->row_term_count++] = term;
}

static Batch batch_of_traversal(const Forces *forces, int traversal) {
    Batch batch = {0};
    int custom_count = 0;
    for (int k = 0; k < forces->count; k++) {
        const Force *force = &forces->items[k];
        if (force->traversal != traversal || !force->selection.direct)
            continue;
        batch.list = force->list;
        batch.nonbonded = force->nonbonded != NULL ? force->nonbonded : batch.nonbonded;
        custom_count += force->nonbonded == NULL;
    }
    if (batch.nonbonded != NULL) {
        batch.revision = batch.nonbonded->term.revision;
        /* On its own an idle term costs little, and is not worth another compilation. */
        if (!batch.nonbonded->term.is_idle || custom_count == 0)
            add_row_term(&batch, &batch.nonbonded->term);
    }
    for (int k = 0; k < forces->count; k++) {
        const Force *force = &forces->items[k];
        if (force->traversal == traversal && force->selection.direct && force->nonbonded == NULL)
            add_row_term(&batch, force->term);
    }
    return batch;
}

void cp_form_batches(Forces *forces) {
    forces->batch_count = 0;
    for (int traversal = 0; traversal < forces->traversal_count; traversal++) {
        const Batch batch = batch_of_traversal(forces, traversal);
        if (batch.list != NULL)
            forces->batches[forces->batch_count++] = batch;
    }
    int open = 0;
    for (int k = 0; k < forces->count; k++) {
        const Force *force = &forces->items[k];
        if (force->group_jobs.count == 0 || !force->selection.direct)
            continue;
        if (open == forces->batch_count)
            forces->batches[forces->batch_count++] = (Batch){0};
        Batch *batch = &forces->batches[open];
        batch->group_terms[batch->group_term_count] = force->term;
        batch->group_jobs[batch->group_term_count++] = force->group_jobs;
        open += batch->group_term_count == MAX_GROUP_TERMS;
    }
}
