/* Tells of a blow-up where callers look for it: a step fails, a checkpoint is refused, and a read gives NaN
 * with a warning. Kernels only cast suspicion. The verdict comes from the present positions and velocities,
 * so a trial that was taken back, or a state that was replaced, leaves no failure behind. */
#ifndef CLUSTERPAIR_DYNAMICS_HEALTH_H
#define CLUSTERPAIR_DYNAMICS_HEALTH_H

#include "clusterpair/host.h"

typedef struct cp_simulation Run;
typedef struct Health Health;

typedef enum { WARNING_BLOW_UP, WARNING_STRAIN, WARNING_BROKEN_TRIAL, WARNING_KINDS } WarningKind;

struct Health {
    Run *run;
    Health *outermost; /* which speaks for the evaluations of the simulations inside it */
    bool judges_trials;
    bool is_suspect;
    bool has_broken_particle, has_failed_evaluation;
    int broken_particle;
    long long failed_evaluation;
    bool has_warned[WARNING_KINDS];
};

/* An evaluation may serve a read or a trial, so a blow-up must not make it fail. If one explains `status`,
 * this makes the energy NaN and returns CP_OK. A blow-up can also come through a parameter or the box. */
cp_status cp_health_excuse(Health *health, cp_status status, unsigned want, double *energy, cp_error *error);

/* Fails if the state is known to have blown up. It waits for the device only on a suspicion. */
cp_status cp_health_end_step(Health *health, cp_error *error);
/* The same, but it misses nothing, and so waits for the steps so far. */
cp_status cp_health_check(Health *health, cp_error *error);
/* Before the atoms get the state of another simulation's. */
cp_status cp_health_take_over(Health *health, Health *source, cp_error *error);
/* Before new positions. Tells whether a blow-up has left velocities that no step could use. */
cp_status cp_health_forget(Health *health, bool *lacks_velocities, cp_error *error);

void cp_warn(const Run *run, const char *text);
void cp_health_warn_once(Health *health, WarningKind kind, const char *text);

#endif
