/* A simulation's energy at other values of its globals. */
#ifndef CLUSTERPAIR_SIMULATION_STATES_H
#define CLUSTERPAIR_SIMULATION_STATES_H

#include "dynamics/run.h"

/* As cp_simulation_state_energies. Simulations with the same `keeper` integrate each long-range correction
 * only once among them. */
cp_status cp_states_evaluate(Run *run, Run *keeper, const cp_states *states, double *energies,
                             cp_error *error);

#endif
