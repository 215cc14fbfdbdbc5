#include "replicas/replica.h"

cp_status cp_replica_take_steps(Replica *replica, int step_count, cp_error *error) {
    return cp_simulation_run(replica->run, &replica->integrator, step_count, error);
}
