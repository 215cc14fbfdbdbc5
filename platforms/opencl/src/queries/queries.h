/* What the queries keep between calls, and the parts that they share. */
#ifndef CLUSTERPAIR_QUERIES_QUERIES_H
#define CLUSTERPAIR_QUERIES_QUERIES_H

#include "clusterpair/queries.h"
#include "device/pinned.h"
#include "evaluation/view.h"

#include "kernels/queries/layout.h"

/* The sources that every query's program starts with. */
#define QUERY_LAYOUTS                                                                                        \
    cp_source_atoms_layout, cp_source_list_layout, cp_source_terms_layout, cp_source_mesh_layout,            \
        cp_source_queries_layout

/* What a buffer was last made from, so that a repeated question uploads nothing. */
typedef struct {
    Storage room;
    size_t bytes;
} Memo;

typedef struct {
    Kernel gradients, group_pairs, harvest;
    int revision; /* of the term in group_pairs */
    Memo targets;
    Buffer words;
} ForceQueries;

typedef struct {
    View view; /* of the query at hand */
    ForceQueries *forces;
    Storage input;
    Pinned output;
    Buffer results;

    Kernel masks[2], potentials[2]; /* for meshes, and for sums over waves */
    Buffer masked_slots;

    Memo members;
    Buffer labels; /* by atom; then the first list's atoms, and the second's */
    int last_record_count;

    Kernel fold;

    Kernel pressure;
    long long molecules_version;
    Buffer molecules;
    PressureScalars molecule_scalars;
} Queries;

/* Opens the view, and gives the engine's queries, which the first call makes. After a success, close the
 * view. */
cp_status cp_query_start(View view, Queries **queries);

bool cp_memo_has(const Memo *memo, const void *data, size_t bytes);
cp_status cp_memo_keep(Runtime *runtime, Memo *memo, const void *data, size_t bytes);

/* Both bring a part of `results` to `output`. After the first, it is there once the main queue has finished.
 */
cp_status cp_query_fetch(Queries *queries, size_t offset, size_t bytes);
cp_status cp_query_read(Queries *queries, size_t offset, size_t bytes);

/* In fold.c. Does nothing if the kernel is built. */
cp_status cp_fold_build(Runtime *runtime, Kernel *kernel);

/* A number as precise as the energies. */
static inline double mixed_at(const Runtime *runtime, const void *numbers, size_t index) {
    return runtime->mixed_size == sizeof(double) ? ((const double *)numbers)[index]
                                                 : ((const float *)numbers)[index];
}

#endif
