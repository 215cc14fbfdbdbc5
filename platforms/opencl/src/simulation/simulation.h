/* What a simulation is made of. */
#ifndef CLUSTERPAIR_SIMULATION_SIMULATION_H
#define CLUSTERPAIR_SIMULATION_SIMULATION_H

#include "clusterpair/simulation.h"
#include "dynamics/minimizer/minimizer.h"
#include "dynamics/run.h"

struct cp_simulation {
    Run run;
    Minimizer *minimizer; /* made on first use */
};

static inline cp_status check_pair_force(const cp_simulation *simulation, int force, cp_error *error) {
    REQUIRE(force >= 0 && force < simulation->run.potential.member_count, "there is no pair force %d", force);
    return CP_OK;
}

#endif
