/* What each scheme asks of the step's kernels. */
#ifndef CLUSTERPAIR_DYNAMICS_SCHEMES_H
#define CLUSTERPAIR_DYNAMICS_SCHEMES_H

#include "dynamics/constraints/solver.h"

typedef struct {
    StepVariant variant; /* of the launch that moves the atoms */
    Thermostat thermostat;
    double rate_tolerance;
} Scheme;

static inline bool cp_scheme_draws(cp_scheme scheme) {
    return scheme == CP_LANGEVIN_MIDDLE || scheme == CP_BROWNIAN || scheme == CP_DRUDE_LANGEVIN;
}

static inline bool cp_scheme_has_bath(cp_scheme scheme) {
    return scheme == CP_DRUDE_LANGEVIN || scheme == CP_NOSE_HOOVER;
}

/* For a move that draws any: as many as OpenMM's kernel, so that seeds and checkpoints keep their meaning. */
int cp_scheme_count_gaussians(const cp_move *move);

/* Checks the move's settings. */
cp_status cp_scheme_read(const cp_move *move, Scheme *scheme, cp_error *error);

#endif
