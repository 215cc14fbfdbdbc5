/* What an engine is made of. engine.c manages its life, and evaluation.c runs it. */
#ifndef CLUSTERPAIR_EVALUATION_STATE_H
#define CLUSTERPAIR_EVALUATION_STATE_H

#include "device/state.h"
#include "evaluation/aside.h"
#include "evaluation/joint.h"
#include "evaluation/monitor.h"
#include "evaluation/view.h"

struct cp_engine {
    Runtime runtime;
    cp_state *state; /* the host's */
    cp_options options;
    Timers timers;
    Queue main_queue; /* the host's, or a profiling one if the timers are on */
    enum { SIDE_NOTHING, SIDE_MESH, SIDE_PAIRS } side_work;
    Queue side_queue; /* without a handle for the first of those */
    bool mesh_needs_head_start;

    Forces forces;
    PairKernels pairs;
    Kernel search, collect;
    Joint joint;
    Outputs outputs;
    Monitor monitor;

    cp_request request;
    const Recording *recording; /* NULL unless a test lists the pairs that a pass finds */
    Pass pass;
    MeshJob left_mesh; /* whose forces collect.cl gathers, if it has a mesh */
    cl_event lists_ready, side_done;
    bool is_handed_over;
    bool owes_pairs;     /* to the finish */
    bool has_searched;   /* in this pass */
    bool has_clear_sums; /* of the many-body terms, as a pass that gives forces leaves them without lists */
    bool expects_jump;
    bool is_begun;     /* a begin has succeeded, and awaits its finish */
    bool is_unsettled; /* the queues may hold work that no finish has accounted for */
    long long searches;

    cl_ulong searched_pass;
    double safe_age;        /* in passes since that one; few lists go stale sooner */
    bool has_unseen_pass;   /* with a ticket, since the last look */
    unsigned halted_ticket; /* as that found it */
    long long unwaited_evaluations, halts;

    Aside aside;
    void *attachment;
    bool holds_evaluation; /* the slots and the meshes are as the last finish left them */
};

/* Waits for whatever an unfinished or failed evaluation left in the queues. */
cp_status cp_engine_settle(cp_engine *engine);

/* Leaves the engine as a failed evaluation does, since none of the launches has run. */
void cp_engine_end_rehearsal(cp_engine *engine);

/* An evaluation up to where its results would be delivered, for a query to go on from. */
cp_status cp_engine_run_pass(cp_engine *engine, const cp_request *request);
/* The same again with other forces or globals. The positions have not changed, so it needs no verdict. */
cp_status cp_engine_repeat_pass(cp_engine *engine, const cp_selection *selections);
/* Brings the device up to date for the selected forces, and bundles them. */
cp_status cp_engine_select(cp_engine *engine, const cp_selection *selections);

#endif
