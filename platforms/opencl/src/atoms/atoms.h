/* The atoms in slot order: their positions, the columns that the terms claim, and the force sums. All forces
 * of an engine share them, and all of it lives on the device. */
#ifndef CLUSTERPAIR_ATOMS_ATOMS_H
#define CLUSTERPAIR_ATOMS_ATOMS_H

#include "device/pass.h"
#include "kernels/atoms/layout.h"

/* Where to find the value that is zero for an inert atom. */
typedef struct {
    int column, component;
} InertTest;

#define NEVER_INERT ((InertTest){-1, 0})

typedef struct {
    int count, cluster_count, stride;
    cl_int2 region; /* the clusters whose rows this engine has */
    bool periodic;
    double shortest_cutoff, longest_cutoff;
    double reference_cutoff; /* which sets the buffer of all lists */

    int value_columns, point_columns, sum_planes;
    bool values_are_stale; /* in slot order */

    bool is_sorted, is_forgotten;

    Kernel sort_runs, merge_runs, assign_slots, refresh, refresh_values, bound_districts;
    Buffer keys[2];
    Buffer order;   /* the atom of each slot, then the slot of each atom */
    Buffer columns; /* by atom */
    Offset scalars;
    Buffer slots;
    SlotSections sections;
    Buffer force_planes;
} Atoms;

/* The caller then sets the cutoffs, lets the terms claim their columns, and allocates. */
Atoms cp_atoms_plan(int count, bool periodic, const cp_options *options);
cp_status cp_atoms_allocate(const Queue *queue, Atoms *atoms);

/* Each returns the number of its first column. */
static inline int claim_values(Atoms *atoms, int count) {
    atoms->value_columns += count;
    return atoms->value_columns - count;
}

static inline int claim_points(Atoms *atoms) {
    return atoms->point_columns++;
}

/* For a many-body term. Returns the number of the first sum. */
static inline int claim_sums(Atoms *atoms, int count) {
    atoms->sum_planes += 2 * count;
    return atoms->sum_planes / 2 - count;
}

/* Without them all pairs are visited, nothing goes stale, and each atom's slot is its own number. */
static inline bool has_lists(const Atoms *atoms) {
    return atoms->reference_cutoff < MAX_COORDINATE;
}

/* Places in bytes: of a value column by atom, and of a point column by slot. */
static inline Offset column_place(const Runtime *runtime, const Atoms *atoms, int column) {
    return (Offset)column * (Offset)atoms->stride * 4 * runtime->real_size;
}

static inline Offset scalar_place(const Runtime *runtime, const Atoms *atoms, int point_column) {
    return atoms->scalars + column_place(runtime, atoms, point_column) / 4;
}

static inline int region_rows(const Atoms *atoms) {
    return atoms->region.s[1] - atoms->region.s[0];
}

/* For `count` atoms from `first` on: four values each, or a point's scalar. */
cp_status cp_atoms_write_values(const Queue *queue, Atoms *atoms, int column, int first, int count,
                                const double *values);
cp_status cp_atoms_write_scalars(const Queue *queue, const Atoms *atoms, int point_column, int first,
                                 int count, const double *scalars);

/* The radius of a list that holds as long as the anchors do. */
double cp_atoms_list_radius(const Atoms *atoms, double cutoff);

/* Whether the CPU already knows that the anchors will not do. Only the device judges them by the box. */
static inline bool must_sort(const Atoms *atoms) {
    return !atoms->is_sorted || atoms->is_forgotten;
}

/* Queues a refresh, after a sort if the CPU already knows that the anchors will not do; `is_sorted` is then
 * false. `done`, unless NULL, gets the event after which the status words give the verdict. */
cp_status cp_atoms_update(Queue *queue, Atoms *atoms, const Pass *pass, InertTest last, int list_count,
                          cl_event *done);

/* After a pass that held. Brings the slots up to date with the columns, and leaves the positions alone. */
cp_status cp_atoms_refresh_values(Queue *queue, Atoms *atoms);

/* Takes the status words of a pass, and sets `is_sorted` if the pass holds. */
cp_status cp_atoms_review(const Runtime *runtime, Atoms *atoms, const Pass *pass, const cl_ulong *words);

#endif
