/* What a simulation is made of, and the work that one of its parts leaves to another. Its first device's
 * runtime owns what they make. */
#ifndef CLUSTERPAIR_DYNAMICS_RUN_H
#define CLUSTERPAIR_DYNAMICS_RUN_H

#include "clusterpair/simulation.h"
#include "dynamics/ahead.h"
#include "dynamics/barostat.h"
#include "dynamics/collisions.h"
#include "dynamics/health.h"
#include "dynamics/minimizer/minimizer.h"
#include "dynamics/sites/launches.h"
#include "dynamics/transfers.h"
#include "evaluation/potential.h"

/* What a move can zero for the next evaluation. It is known once every force has run. */
typedef struct {
    bool is_known, is_possible;
    cp_cleared others[CP_MAX_CLEARED];
} Clearing;

struct cp_simulation {
    Potential potential;
    Coordinates atoms;
    cp_topology topology; /* a copy */
    cp_callbacks callbacks;
    cp_moment moment;
    Ahead ahead;
    Health health;
    Transfers transfers;
    cp_step solver;
    Sites sites;
    Minimizer minimizer;
    Barostat *barostats;
    int barostat_count;
    BoxMove box_move;
    cp_evaluation left_by_barostat; /* which the sums already hold, if it wants anything */
    cp_bath *baths;                 /* a list */
    Collider collider;
    const cp_program *last_program; /* to take a step since the lists were forgotten */
    Buffer state_cells;             /* this and the next serve the energies in other states */
    struct KnownTails *known_tails;

    /* What a copy is made from has a number that is unique in the process, or 0 until a copy needs one. The
     * updates since then have changed only parameters. */
    long long edition, update_count;

    Clearing clearing;
    bool heeds_shortcuts, takes_whole_steps;
    bool owes_drift_removal;      /* to the next move */
    bool has_cleared_forces;      /* the last move has, and nothing has been evaluated since */
    bool leaves_energy_on_device; /* in the present evaluation */
    bool is_spared;               /* the present evaluation, because a barostat has left its forces */
    bool is_at_checkpoint;        /* one was written or loaded since it was last loaded into a replica */
    bool step_evaluates_itself;   /* while a program that takes no forces from a barostat updates the state */
};

/* CP_OK if the host has no such function. */
#define CALL_HOST(run, function, ...)                                                                        \
    ((run)->callbacks.function != NULL ? (run)->callbacks.function((run)->callbacks.user, __VA_ARGS__)       \
                                       : CP_OK)

static inline const cp_buffers *buffers_of(const Run *run) {
    return &run->potential.pairs.devices[0].buffers;
}

/* Whether the CPU will read a result of it. */
static inline bool serves_cpu(const Run *run, cp_evaluation evaluation) {
    return evaluation.want != CP_WANT_FORCES && !run->leaves_energy_on_device;
}

/* As cp_simulation_finish_forces, also for an evaluation that was never opened. */
cp_status cp_run_finish_forces(Run *run, cp_evaluation evaluation, double *energy, const double **derivatives,
                               cp_error *error);
/* What comes before a step's forces: the barostats, the collisions and the call to remove the drift, or the
 * host's own. */
cp_status cp_run_update_state(Run *run, const cp_integrator *integrator, bool *spoils_forces,
                              cp_error *error);
/* As cp_simulation_evaluate, but it may leave the run owing the spreading. */
cp_status cp_run_evaluate(Run *run, cp_evaluation evaluation, double *energy, cp_error *error);
cp_status cp_run_reserve_gaussians(Run *run, int count, cl_mem *random, int *first, cp_error *error);
/* As far as the integrator and the buffers decide it. */
cp_move cp_run_plan_move(const Run *run, const cp_integrator *integrator);
/* Whether zeroing the forces is all the clearing that an evaluation of forces needs. */
bool cp_run_can_clear_forces_alone(Run *run);
/* Counts the step, and fails if the state is known to have blown up. */
cp_status cp_run_end_step(Run *run, double step_size, cp_error *error);

#endif
