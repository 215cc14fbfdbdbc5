/* An engine's forces, and how they share its atoms, lists and launches. */
#ifndef CLUSTERPAIR_EVALUATION_FORCES_H
#define CLUSTERPAIR_EVALUATION_FORCES_H

#include "mesh/reciprocal.h"
#include "pairs/pairs.h"

typedef struct {
    Term *term;
    Nonbonded *nonbonded; /* the same object, or NULL */
    Reciprocal reciprocal;
    List *list;    /* NULL if it has interaction groups */
    int traversal; /* forces with the same number can share a launch */
    GroupJobs group_jobs;
    cp_selection selection;
    long long evaluations;
} Force;

typedef struct {
    Atoms atoms;
    Force *items;
    List *lists;
    Bundle *bundles; /* of the present selection */
    int count, list_count, traversal_count, bundle_count;
    Buffer constants, groups;
} Forces;

cp_status cp_forces_check(const cp_force *models, int count, cp_error *error);

/* Takes checked models and a zeroed Forces, whose contents the queue's runtime owns. */
cp_status cp_forces_create(const Queue *queue, const cp_force *models, int count, const cp_options *options,
                           cp_fft fft, Forces *forces);

static inline bool is_selected(const Force *force) {
    return force->selection.direct || force->selection.reciprocal;
}

/* What the selected forces add on the CPU. */
cp_status cp_forces_add_constants(const Forces *forces, Constants *sum, cp_error *error);

/* In bundles.c: forms the bundles from the forces' selections. */
void cp_form_bundles(Forces *forces);

static inline int particle_count_of(cp_force model) {
    return model.nonbonded != NULL ? model.nonbonded->particle_count : model.custom->particle_count;
}

static inline bool is_many_body(cp_force model) {
    return model.custom != NULL && model.custom->many_body.is_used;
}

static inline cp_method method_of(cp_force model) {
    return model.nonbonded != NULL ? model.nonbonded->method : model.custom->method;
}

/* The forces of one engine agree in this. An unknown method is left to the model's check. */
static inline int geometry_of(cp_force model) {
    return (unsigned)method_of(model) < CP_CUTOFF_PERIODIC ? (int)method_of(model) : CP_CUTOFF_PERIODIC;
}

#endif
