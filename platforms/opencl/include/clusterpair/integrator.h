/* How a simulation takes its steps. */
#ifndef CLUSTERPAIR_INTEGRATOR_H
#define CLUSTERPAIR_INTEGRATOR_H

#include "clusterpair/program.h"
#include "clusterpair/step.h"

typedef struct {
    cp_scheme scheme;
    double step_size, tolerance, friction, thermal_energy; /* as in a cp_move */
    unsigned groups;                                       /* of the forces that act */
    int drift_interval;  /* steps between removals of the centre of mass's velocity; 0 for none */
    cp_program *program; /* takes the place of the scheme and its thermostat; or NULL */
} cp_integrator;

#endif
