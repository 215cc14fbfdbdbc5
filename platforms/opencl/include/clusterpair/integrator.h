/* How a simulation takes its steps. */
#ifndef CLUSTERPAIR_INTEGRATOR_H
#define CLUSTERPAIR_INTEGRATOR_H

#include "clusterpair/program.h"

typedef enum { CP_VERLET, CP_LANGEVIN_MIDDLE } cp_scheme;

typedef struct {
    cp_scheme scheme;
    double step_size, tolerance, friction, thermal_energy; /* the last two for CP_LANGEVIN_MIDDLE */
    unsigned groups;                                       /* of the forces that act */
    int drift_interval;  /* steps between removals of the centre of mass's velocity; 0 for none */
    cp_program *program; /* takes the place of the scheme and its thermostat; or NULL */
} cp_integrator;

#endif
