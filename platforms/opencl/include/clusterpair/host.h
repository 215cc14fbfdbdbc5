/* What the program that hosts a simulation does for it between its launches. */
#ifndef CLUSTERPAIR_HOST_H
#define CLUSTERPAIR_HOST_H

#include "clusterpair/evaluation.h"

typedef struct {
    cl_mem memory;
    int words; /* of 32 bits */
} cp_cleared;

#define CP_MAX_CLEARED 3

/* A status other than CP_OK ends the simulation's call, which returns it. Only the random numbers are needed,
 * and only by what draws them. Any of these may call the simulation. */
typedef struct {
    void *user;

    /* For a host with forces of its own. It clears the sums, counts the evaluation in the moment, and adds
     * its forces between cp_simulation_begin_forces and cp_simulation_finish_forces. Unless it spreads the
     * forces on virtual sites itself, it ends with cp_simulation_spread_forces. */
    cp_status (*evaluate)(void *user, cp_evaluation evaluation, double *energy, cp_error *error);
    /* For a host with anything of its own to do between steps. It then also calls for the barostats' moves
     * and the removal of the drift. `spoils_forces` says that the last evaluation no longer holds. */
    cp_status (*update_state)(void *user, bool *spoils_forces, cp_error *error);
    /* Names what `evaluate` clears beside the forces and the energies. Returns their number, even if that is
     * over CP_MAX_CLEARED. */
    int (*list_cleared)(void *user, cp_cleared cleared[CP_MAX_CLEARED]);
    /* Unless the state `is_sound`, the step is about to fail. */
    cp_status (*end_step)(void *user, double step_size, bool is_sound, cp_error *error);

    /* Reserves `count` float4 of unit Gaussians, from random[first] on. It may overwrite earlier ones, except
     * those of the last `kept` calls. */
    cp_status (*reserve_gaussians)(void *user, int count, int kept, cl_mem *random, int *first,
                                   cp_error *error);
    double (*draw_uniform)(void *user); /* from 0 to 1 */
    double (*peek_uniform)(void *user); /* the number that the next draw will give */

    /* A barostat is about to scale the positions into this box. If it then restores them, it takes the box
     * back: in promised steps, only at its next move or when it catches up. */
    cp_status (*try_box)(void *user, const double box[3][3], cp_error *error);
    cp_status (*take_back_box)(void *user, const double old_box[3][3], cp_error *error);

    /* An evaluation has found the state blown up, or the state has been mended since. */
    void (*note_blow_up)(void *user, bool is_blown_up);
    void (*warn)(void *user, const char *text);
} cp_callbacks;

#endif
