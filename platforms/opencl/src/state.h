/* What an engine is made of. engine.c manages its life, and evaluation.c runs it. */
#ifndef CLUSTERPAIR_STATE_H
#define CLUSTERPAIR_STATE_H

#include "direct.h"
#include "mesh.h"
#include "monitor.h"
#include "waves.h"

struct cp_engine {
    Runtime runtime;
    cp_options options;
    Timers timers;
    Queue host_queue;
    Queue main_queue; /* the host's, or a profiling one if the timers are on */
    Queue mesh_queue; /* no handle if the reciprocal work stays on the main queue */

    Parameters parameters;
    ParameterBuffers parameter_buffers;
    Links links;
    PairList list;
    Direct direct;

    Mesh coulomb_mesh, dispersion_mesh;
    Waves waves;
    Tallies tallies;
    Monitor monitor;
    Kernel collect;

    cp_request request;
    const Recording *recording;
    Pass pass;
    cl_event list_ready, mesh_done;
    bool is_begun;     /* a begin has succeeded, and awaits its finish */
    bool is_unsettled; /* the queues may hold work that no finish has accounted for */
    long long evaluations;
};

/* Waits for whatever an unfinished or failed evaluation left in the queues. */
cp_status cp_engine_settle(cp_engine *engine);

#endif
