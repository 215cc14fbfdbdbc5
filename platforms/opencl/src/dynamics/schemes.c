#include "dynamics/schemes.h"

#include "dynamics/bath.h"

int cp_scheme_count_gaussians(const cp_move *move) {
    if (move->scheme != CP_DRUDE_LANGEVIN || move->bath == NULL)
        return move->force_stride;
    const int pairs = move->bath->pair_count, singles = move->bath->step->topology->atom_count - 2 * pairs;
    return larger(singles, 1) + 2 * larger(pairs, 1);
}

/* The exact solution of Langevin's equation for a velocity under a constant force. */
static void solve_langevin(double step_size, double friction, double thermal_energy, double *decay,
                           double *noise, double *kick) {
    *decay = exp(-friction * step_size);
    *noise = sqrt(thermal_energy * (1 - square(*decay)));
    *kick = friction != 0 ? -expm1(-friction * step_size) / friction : step_size;
}

static void read_langevin(const cp_move *move, Thermostat *own) {
    solve_langevin(move->step_size, move->friction, move->thermal_energy, &own->decay, &own->noise,
                   &own->kick);
    if (move->scheme != CP_DRUDE_LANGEVIN)
        return;
    solve_langevin(move->step_size, move->relative_friction, move->relative_thermal_energy,
                   &own->relative_decay, &own->relative_noise, &own->relative_kick);
    own->relative_thermal_energy = move->relative_thermal_energy;
}

static cp_status read_bath(const cp_move *move, Scheme *scheme, cp_error *error) {
    REQUIRE(move->bath != NULL, "this scheme needs a bath");
    REQUIRE(move->wall_distance >= 0, "the distance of the wall must not be negative, but it is %g",
            move->wall_distance);
    scheme->variant.has_pairs = move->bath->pair_count > 0;
    scheme->thermostat.wall_distance = move->wall_distance;
    return CP_OK;
}

cp_status cp_scheme_read(const cp_move *move, Scheme *scheme, cp_error *error) {
    REQUIRE(isfinite(move->step_size), "the step size must be finite, but it is %g", move->step_size);
    *scheme = (Scheme){.thermostat = {.step_size = move->step_size,
                                      .inverse_step_size = move->step_size != 0 ? 1 / move->step_size : 0},
                       .rate_tolerance = move->tolerance};
    Thermostat *thermostat = &scheme->thermostat;
    if (cp_scheme_has_bath(move->scheme))
        TRY(read_bath(move, scheme, error));
    switch (move->scheme) {
    case CP_VERLET:
        scheme->variant.scheme = move->collision_groups != NULL ? SCHEME_COLLIDING_VERLET : SCHEME_VERLET;
        return CP_OK;
    case CP_LANGEVIN_MIDDLE:
        scheme->variant.scheme = SCHEME_LANGEVIN_MIDDLE;
        read_langevin(move, thermostat);
        /* The solve for the lengths mends all but (1 - decay) / 2 of what the one for the velocities leaves.
         */
        scheme->rate_tolerance = move->tolerance * 2 / fmax(fabs(1 - thermostat->decay), 1e-6);
        return CP_OK;
    case CP_BROWNIAN:
        REQUIRE(move->friction > 0, "Brownian motion needs a positive friction, but it is %g",
                move->friction);
        scheme->variant.scheme = SCHEME_LANGEVIN_LEAP;
        thermostat->kick = 1 / move->friction;
        thermostat->noise = sqrt(2 * move->thermal_energy * thermostat->kick * thermostat->inverse_step_size);
        return CP_OK;
    case CP_DRUDE_LANGEVIN:
        scheme->variant.scheme = SCHEME_LANGEVIN_LEAP;
        read_langevin(move, thermostat);
        return CP_OK;
    case CP_NOSE_HOOVER:
        scheme->variant.scheme = SCHEME_CHAIN_MOVE;
        scheme->variant.longest_chain = move->bath->longest_chain;
        return cp_bath_check_chains(move->bath, error);
    }
    return FAIL(error, CP_BAD_INPUT, "unknown scheme %d", (int)move->scheme);
}
