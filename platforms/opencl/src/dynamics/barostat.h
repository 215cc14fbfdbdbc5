/* A Monte Carlo barostat. The CPU draws a trial, and the device decides. Until the CPU has read the outcome,
 * the move is open: the CPU and the host have the trial's box, and only the device knows whether that holds.
 */
#ifndef CLUSTERPAIR_DYNAMICS_BAROSTAT_H
#define CLUSTERPAIR_DYNAMICS_BAROSTAT_H

#include "clusterpair/simulation.h"
#include "device/pinned.h"
#include "dynamics/box_trials.h"
#include "dynamics/scaling.h"

typedef struct {
    cp_barostat settings;
    long long steps_since_move;
    Reach reaches[3];
    const int *molecule_of_atom;
    Scaler scaler;
} Barostat;

/* A simulation has at most one. */
typedef struct {
    bool is_open;
    Offset number;
    int barostat;
    BoxTrial trial;
    double old_vectors[3][3];
    Box old_box;
    Pinned outcome;
    /* A program's draws whose numbers it does not read. They follow the move's own, so they are put off. */
    const cp_program_callbacks *debtor;
    long long owed_draws;
} BoxMove;

static inline bool can_move_box(const cp_barostat *settings) {
    const bool *is_free = settings->is_free;
    return settings->interval != 0 &&
           (settings->kind != CP_ANISOTROPIC || is_free[0] || is_free[1] || is_free[2]);
}

/* Learns the outcome of the open move, if there is one. It waits only until the device has judged that. This
 * must come before any use of the CPU's box or of the host's uniform random numbers. */
cp_status cp_barostat_settle(cp_simulation *run, cp_error *error);

/* Makes a program's draw, unless its numbers are not read and can be skipped later. */
cp_status cp_barostat_draw_after_move(cp_simulation *run, const cp_program_callbacks *callbacks,
                                      bool are_read, double *uniform, double *gaussian, cp_error *error);

/* After a replay, which may have judged the open move later than its outcome was fetched. It does not wait.
 */
cp_status cp_barostat_ask_again(cp_simulation *run, cp_error *error);

/* Tries a move if one is due. */
cp_status cp_barostat_count_step(Barostat *barostat, cp_simulation *run, bool *spoils_forces,
                                 cp_error *error);

#endif
