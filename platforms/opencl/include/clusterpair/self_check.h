/* Drivers have given wrong forces without a word. So on one that the project has not tested, the engine first
 * computes a small system whose answer is stored. */
#ifndef CLUSTERPAIR_SELF_CHECK_H
#define CLUSTERPAIR_SELF_CHECK_H

#include "clusterpair/engine.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    cp_lanes lanes;
    bool insists;       /* even on a tested driver, and whatever is remembered */
    const char *folder; /* where verdicts are remembered, if it can be written; or NULL */
    cp_launches launches;
} cp_self_check_options;

/* Fails with CP_WRONG_ANSWER on a mismatch, now or remembered. A verdict holds for one device, driver,
 * precision, choice of lanes and launches, and version of the kernels. It waits for the host's queue, and
 * touches none of its buffers. */
cp_status cp_self_check(const cp_host *host, const cp_self_check_options *options, cp_error *error);

enum { CP_PROBLEM_ATOMS = 203, CP_PROBLEM_EXCEPTIONS = CP_PROBLEM_ATOMS / 2 };

/* The system and its answer, for the tests to hold against their oracle. The model points into it. */
typedef struct {
    cp_model model;
    cp_particle particles[CP_PROBLEM_ATOMS];
    cp_exception exceptions[CP_PROBLEM_EXCEPTIONS];
    double positions[CP_PROBLEM_ATOMS][3], box[3][3];
    const double (*forces)[3];
    double energy;
    double force_tolerance, energy_tolerance; /* the first is for the length of one atom's error */
} cp_problem;

void cp_self_check_problem(cp_problem *problem);

#ifdef __cplusplus
}
#endif
#endif
