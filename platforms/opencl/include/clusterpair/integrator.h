/* How a simulation takes its steps. */
#ifndef CLUSTERPAIR_INTEGRATOR_H
#define CLUSTERPAIR_INTEGRATOR_H

#include "clusterpair/step.h"

typedef struct {
    cp_scheme scheme;
    double step_size, tolerance, friction, thermal_energy; /* as in a cp_move */
    unsigned groups;                                       /* of the forces that act */
    int drift_interval; /* steps between removals of the centre of mass's velocity; 0 for none */
} cp_integrator;

#endif
