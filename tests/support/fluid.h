/* A simulation of a fluid, with pair forces, bonds, constraints and a barostat. */
#ifndef TESTS_FLUID_H
#define TESTS_FLUID_H

#include "simulation_rig.h"

#include <math.h>

#define THERMAL_ENERGY 2.5
#define ALL_GROUPS (~0U)
enum { PAIR_GROUP = 1 << 0, BOND_GROUP = 1 << 1 };

static const cp_integrator LANGEVIN = {.scheme = CP_LANGEVIN_MIDDLE,
                                       .step_size = 0.001,
                                       .tolerance = 1e-8,
                                       .friction = 20,
                                       .thermal_energy = THERMAL_ENERGY,
                                       .groups = ALL_GROUPS,
                                       .drift_interval = 3};

/* Chains whose first link is a constraint, and whose other links and next neighbours are springs. */
typedef struct {
    sample sample;
    molecules *atoms;
    int (*springs)[2];
    double (*spring_parameters)[2];
    int *molecule_of_atom;
    int spring_count, molecule_count;
} fluid;

static inline double distance(const double a[3], const double b[3]) {
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

fluid fluid_of(cp_method method, int count);
cp_status start_fluid(simulation_rig *s, const fluid *f, int barostat_interval);
simulation_rig *open_fluid(const fluid *f, cp_precision precision, int barostat_interval);

void set_box(simulation_rig *s, cell box);
double volume_now(const simulation_rig *s);
double energy_of(simulation_rig *s, unsigned groups);

#endif
