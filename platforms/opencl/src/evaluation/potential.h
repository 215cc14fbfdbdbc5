/* All the forces of a simulation, and one evaluation of them. */
#ifndef CLUSTERPAIR_EVALUATION_POTENTIAL_H
#define CLUSTERPAIR_EVALUATION_POTENTIAL_H

#include "evaluation/bonded_launch.h"
#include "evaluation/pair_forces.h"

typedef struct {
    PairForces pairs;
    BondedLaunch terms; /* on the first device */

    cp_pace pace;               /* of the present evaluation */
    long long begun_evaluation; /* by the moment's count, or -1 */
    bool is_begun[MAX_FAMILIES], wants_derivatives[MAX_FAMILIES];
    Storage derivatives; /* doubles: what the first device's buffer lacks */
} Potential;

/* As the functions of cp_simulation. The bonded terms and the collective forces come between the other two.
 */
cp_status cp_potential_begin(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                             cp_error *error);
cp_status cp_potential_add_bonded(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                                  cp_error *error);
cp_status cp_potential_finish(Potential *potential, const cp_moment *moment, double *energy,
                              const double **derivatives, cp_error *error);

/* All that comes before the bonded launch. The request is for the host's buffers. */
cp_status cp_potential_prepare_bonded(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                                      BondedRequest *request, cp_error *error);

#endif
