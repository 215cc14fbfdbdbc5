/* What a query may see of an engine, and ask of it. The rest of the engine's state is this room's own. */
#ifndef CLUSTERPAIR_EVALUATION_VIEW_H
#define CLUSTERPAIR_EVALUATION_VIEW_H

#include "evaluation/forces.h"

/* Good for one query. */
typedef struct {
    cp_engine *engine;
    void **attachment; /* what the queries keep between calls, in memory that the runtime owns */
    Runtime *runtime;
    Queue *queue;
    Forces *forces;
    const Atoms *atoms;
    const Pass *pass;   /* the latest, with its outputs */
    bool is_first_part; /* which alone has the exceptions, the meshes and the corrections */

    /* The rest is of the last finish. The slots and the meshes may still be as that left them. */
    bool holds_evaluation;
    cl_event meshes_done; /* NULL if they are in `queue` */
    Queue *idle_queue; /* is past the refresh, and idle until the next pass; `queue` if there is no other */
} View;

/* Changes nothing, but that the engine's failures go to `error` from now on. */
View cp_engine_view(cp_engine *engine, cp_error *error);

/* A query lies between these two. Closing takes and returns its status. After a success, its kernels must
 * have finished or be in `queue`. */
cp_status cp_view_open(const View *view);
cp_status cp_view_close(const View *view, cp_status status);

/* Before its first launch, a query calls one of the next four. This one goes on from the last finish. */
void cp_view_use_evaluation(const View *view);

/* Fills the slots, aside from the trajectory. Only the request's positions, box and selections count. This
 * and the next refuse a many-body force. */
cp_status cp_view_place_atoms(const View *view, const cp_request *request);

/* Likewise, and adds the forces to long[3][atoms->stride] and leaves the virial in the pass's tallies. Both
 * include the steps at the cutoffs. */
cp_status cp_view_evaluate_virial(const View *view, const cp_request *request, cl_mem forces);

/* Likewise, and leaves the energy in the pass's tallies, which the next launch in `queue` must read. It may
 * be called again with other selections, and then does not wait. */
cp_status cp_view_tally_energy(const View *view, const cp_request *request);

/* Gives the device the globals of the selected forces, and evaluates nothing. */
cp_status cp_view_select(const View *view, const cp_selection *selections);

#endif
