/* The atoms in cluster order, and the outer list of cluster pairs. All of it lives on the device. */
#ifndef CLUSTERPAIR_PAIR_LIST_H
#define CLUSTERPAIR_PAIR_LIST_H

#include "launch.h"
#include "pass.h"

typedef struct {
    int atom_count, cluster_count, stride;
    cl_int2 region; /* the clusters whose rows this engine has */
    bool periodic;
    double cutoff, radius;

    bool is_built, is_forgotten;
    Box search_box;
    long long parameter_version;
    size_t entry_count, capacity;
    long long searches, growths;

    Kernel sort_runs, merge_runs, assign_slots, refresh, bound_districts, search;
    Buffer keys[2], atom_of_slot, slot_of_atom;
    Buffer clusters, district_anchors, entries, force_planes;
    ClusterSections cluster_sections;
    ListSections list_sections; /* of the entries' buffer */
} PairList;

cp_status cp_pair_list_create(const Queue *queue, const cp_model *model, const cp_options *options,
                              PairList *list);
void cp_pair_list_release(Runtime *runtime, PairList *list);

/* Queues a refresh, or a sort and a search if the host already knows that the list will not do.
 * `done`, unless NULL, gets the event after which the status words tell whether the list holds. */
cp_status cp_pair_list_update(Queue *queue, PairList *list, const Pass *pass, cl_event *done);

/* Takes the status words of a pass. If the list did not hold, prepares for the next pass to build one that
 * does. */
cp_status cp_pair_list_review(Runtime *runtime, PairList *list, const Pass *pass, const cl_ulong *words,
                              bool *holds);

#endif
