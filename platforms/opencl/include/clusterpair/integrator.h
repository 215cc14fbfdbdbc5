/* How a simulation takes its steps. */
#ifndef CLUSTERPAIR_INTEGRATOR_H
#define CLUSTERPAIR_INTEGRATOR_H

#include "clusterpair/bath.h"
#include "clusterpair/program.h"

typedef enum { CP_VERLET, CP_LANGEVIN_MIDDLE, CP_BROWNIAN, CP_DRUDE_LANGEVIN, CP_NOSE_HOOVER } cp_scheme;

/* One round of Andersen's thermostat. A group of atoms collides if its unit Gaussian lies within `range` of
 * zero. Its atoms then get new velocities from Maxwell's distribution. */
typedef struct {
    double range, thermal_energy;
} cp_collisions;

typedef struct {
    cp_scheme scheme;
    double step_size, tolerance;
    double friction, thermal_energy; /* for the schemes that draw random numbers */
    unsigned groups;                 /* of the forces that act */
    int drift_interval;              /* steps between removals of the centre of mass's velocity; 0 for none */
    cp_program *program;             /* takes the place of the scheme and its thermostat; or NULL */

    /* CP_DRUDE_LANGEVIN and CP_NOSE_HOOVER need a bath. A pair whose atoms get farther apart than
     * `wall_distance` bounces back, unless that is 0. */
    cp_bath *bath;
    double wall_distance;
    /* CP_DRUDE_LANGEVIN: for the motion within each pair. Its centre of mass is treated like an atom. */
    double relative_friction, relative_thermal_energy;

    /* In each update of the state, unless the range is 0 or the host updates that. */
    cp_collisions collisions;
    bool collides_first; /* before the drift is removed */
} cp_integrator;

#endif
