#include "replicas/pace.h"

#include "evaluation/state.h"

#define FIRST_PERIOD 16.0
#define LONGEST_PERIOD 1e6
/* Of the lists, about so many should go stale. Halving or doubling it changes the speed by a hundredth or
 * two. */
#define STALE_SHARE 0.005
/* What a stale list takes from the logarithm of the period, in a set of up to so many. */
#define STALE_PENALTY 0.08
#define SMALL_SET 50.0
#define LARGEST_CHANGE 0.25

Pace cp_pace_start(void) {
    return (Pace){.period = FIRST_PERIOD, .good_lists = INFINITY};
}

static void forget_mortal_list(cp_engine *engine) {
    if (has_lists(&engine->forces.atoms))
        cp_engine_forget_list(engine);
}

/* With those that are due. */
static long long count_searches(const PairForces *pairs) {
    long long count = 0;
    for (int family = 0; family < pairs->family_count; family++)
        count += pairs->engines[0][family]->searches + must_sort(&pairs->engines[0][family]->forces.atoms);
    return count;
}

cp_status cp_pace_take_steps(Run *run, const cp_integrator *integrator, int step_count, int *stale_count,
                             cp_error *error) {
    const PairForces *pairs = &run->potential.pairs;
    cp_pair_forces_tell_engines(pairs, forget_mortal_list);
    const long long planned = count_searches(pairs);
    TRY(cp_simulation_run(run, integrator, step_count, error));
    *stale_count += count_searches(pairs) > planned;
    return CP_OK;
}

/* The longer all lists have lasted, the faster the period grows. */
void cp_pace_learn(Pace *pace, int step_count, int replica_count, int stale_count) {
    if (stale_count == 0 && step_count < (int)pace->period)
        return;
    pace->good_lists = stale_count > 0 ? 0 : pace->good_lists + replica_count;
    const double expected = STALE_SHARE * replica_count * (1 + STALE_SHARE * pace->good_lists);
    const double change = STALE_PENALTY * fmin(1, SMALL_SET / replica_count) * (expected - stale_count);
    pace->period *= exp(fmax(-LARGEST_CHANGE, fmin(change, LARGEST_CHANGE)));
    pace->period = fmax(1, fmin(pace->period, LONGEST_PERIOD));
}
