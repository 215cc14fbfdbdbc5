/* What a step does to one atom, around the two solves for its constraints:
 *
 *     first_value -> [solve velocities] -> displace -> [solve lengths] -> commit
 *
 * A `value` is the velocity or the displacement that is solved for, with the inverse mass in w. */
#if MIXED_IS_DOUBLE
#define MIXED_EPSILON DBL_EPSILON
#else
#define MIXED_EPSILON FLT_EPSILON
#endif

#define IS_VERLET (SCHEME == SCHEME_VERLET || SCHEME == SCHEME_COLLIDING_VERLET)
#define HAS_CHAINS (SCHEME == SCHEME_CHAIN_KICK || SCHEME == SCHEME_CHAIN_MOVE)
/* The forces act before the thermostat does. */
#define KICKS_FIRST (IS_VERLET || SCHEME == SCHEME_LANGEVIN_MIDDLE || SCHEME == SCHEME_CHAIN_KICK)
#define STARTS_STEP (KICKS_FIRST || SCHEME == SCHEME_LANGEVIN_LEAP)
/* It moves the atoms, and ends a step. */
#define IS_DYNAMICS (HAS_CHAINS ? SCHEME == SCHEME_CHAIN_MOVE : STARTS_STEP)
#define SOLVES_LENGTHS (SCHEME != SCHEME_VELOCITIES && SCHEME != SCHEME_CHAIN_KICK)
#define SOLVES_VELOCITIES (SCHEME == SCHEME_LANGEVIN_MIDDLE || !SOLVES_LENGTHS)
#ifndef HAS_PAIRS
#define HAS_PAIRS 0
#endif
#define IS_ROUGH(work) (SCHEME == SCHEME_POSITIONS && (work).is_rough)

/* A work-item without an atom, which keeps a cohort from straddling two work-groups. */
#define IS_GAP(atom) (SITE_KINDS != 0 && (atom) < 0)

#define FORCE_UNIT REAL(0x1p-32)
/* The momentum is summed over the total mass. Whatever the masses, it then fits while no atom is too fast. */
#define DRIFT_SCALE REAL(0x1p36)

/* The kinetic energies of a work-item's atoms, which are all in one subsystem. */
typedef struct {
    mixed centres, relative;
    int subsystem;
} Heat;

typedef struct {
    StepWork work;
    __global StepStatus *status;
    __global real4 *positions, *corrections;
    __global mixed4 *velocities, *displacements;
    __global long *forces;
    __global const float4 *random;
    /* Its values are loaded where they are used, to spare registers during the solves. */
    __global const Thermostat *thermostat;
    mixed3 drift;
    __global char *extra; /* the scheme's bath, or the group in which each atom collides */
    Heat *heat;
} Step;

#define TABLE(type, step, name) SECTION(type, (step)->status, (step)->work.sections.name)

typedef struct {
    mixed4 position; /* before the step */
    mixed4 value;
    mixed3 rest; /* the new velocity, less the displacement over the step size */
} Outcome;

typedef struct {
    mixed4 position, velocity; /* after the step */
} Motion;

#if HAS_PAIRS || HAS_CHAINS
#define BATH(type, step, name) SECTION(type, (step)->extra, (step)->work.bath.name)

INLINE Role role_of(const Step *step, int atom) {
    return SECTION(const Role, step->extra, 0)[atom];
}

INLINE __global mixed *scales_of(const Step *step, int subsystem) {
    return BATH(mixed, step, scales) +
           2 * (step->work.bath.is_propagated_by_each ? (int)get_group_id(0) : subsystem);
}
#endif

/* pairs.cl and chains.cl build these from the functions below. */
#if HAS_PAIRS
INLINE mixed3 thermalize_paired(const Step *step, int atom, mixed4 velocity);
INLINE long3 carry_partner(const Step *step, int atom, Motion *own);
#endif
#if SCHEME == SCHEME_CHAIN_KICK
INLINE void commit_kick(const Step *step, int atom, mixed4 velocity);
#endif

INLINE bool rides(const Step *step, int atom) {
#if HAS_PAIRS
    return role_of(step, atom).rides;
#else
    return false;
#endif
}

/* The first report stays, since later ones may only follow from it. */
INLINE void report(const Step *step, int kind, int atom) {
    atomic_cmpxchg(&step->status->reports[kind], 0, atom + 1);
}

/* With the host's charge in w, so that store_atom can write whole vectors. */
INLINE mixed4 load_atom(const Step *step, int atom) {
    const real4 rounded = step->positions[atom];
    const real3 correction = HAS_CORRECTIONS ? step->corrections[atom].xyz : 0;
    return (mixed4)(convert_mixed3(rounded.xyz) + convert_mixed3(correction), (mixed)rounded.w);
}

INLINE void store_atom(const Step *step, int atom, mixed4 position) {
    const real3 rounded = convert_real3(position.xyz);
    if (!is_usable(rounded))
        report(step, REPORT_RUNAWAY, atom);
    step->positions[atom] = (real4)(rounded, (real)position.w);
    if (HAS_CORRECTIONS)
        step->corrections[atom] = (real4)(convert_real3(position.xyz - convert_mixed3(rounded)), 0);
}

INLINE long3 momentum_of(const Step *step, int atom, mixed4 velocity) {
    if (is_too_fast(velocity))
        report(step, REPORT_RUNAWAY, atom);
    const real share = velocity.w == 0 ? 0 : DRIFT_SCALE / (real)(velocity.w * step->work.total_mass);
    return convert_long3_sat_rte(convert_real3(velocity.xyz) * share);
}

INLINE mixed3 load_drift(const Step *step) {
    if (!STARTS_STEP || !step->work.removes_drift)
        return 0;
    const long3 momentum = as_long3(vload3(0, step->status->momentum[step->work.momentum_slot]));
    return convert_mixed3(momentum) * (1 / DRIFT_SCALE);
}

/* In units of FORCE_UNIT. */
INLINE mixed3 summed_force(const Step *step, int atom) {
    __global const long *force = step->forces + atom;
    const int stride = step->work.force_stride;
    return convert_mixed3((long3)(force[0], force[stride], force[2 * stride]));
}

INLINE mixed4 acceleration_of(const Step *step, int atom, mixed inverse_mass) {
    return (mixed4)(summed_force(step, atom) * (FORCE_UNIT * inverse_mass), inverse_mass);
}

INLINE mixed3 normal_at(const Step *step, int index) {
    return convert_mixed3(step->random[step->work.first_random + index].xyz);
}

/* Returns whether the atom has collided, and so has a new velocity. */
INLINE bool collide(const Step *step, int atom, mixed4 *velocity) {
    const int group = SECTION(const int, step->extra, 0)[atom];
    if (!(fabs(step->random[step->work.first_random + group].w) < (float)step->work.collision_range))
        return false;
    velocity->xyz = normal_at(step, atom) * (mixed)sqrt((real)(step->work.collision_energy * velocity->w));
    return true;
}

INLINE mixed4 first_value(const Step *step, int atom) {
    mixed4 value = step->velocities[atom];
    if (SCHEME == SCHEME_DISPLACEMENTS)
        value.xyz = step->displacements[atom].xyz;
    if (SCHEME == SCHEME_POSITIONS)
        value.xyz = 0;
    const bool has_collided = SCHEME == SCHEME_COLLIDING_VERLET && collide(step, atom, &value);
    const mixed3 drift = has_collided ? (mixed3)0 : step->drift;
    if (KICKS_FIRST || (SCHEME == SCHEME_VELOCITIES && step->work.shift_time != 0)) {
        const mixed time = KICKS_FIRST ? step->thermostat->step_size : step->work.shift_time;
        value.xyz += summed_force(step, atom) * (time * FORCE_UNIT * value.w) - drift;
    } else if (STARTS_STEP) {
        value.xyz -= drift;
    }
    return value;
}

/* Langevin's friction and noise. */
INLINE mixed3 damp(mixed4 velocity, mixed decay, mixed noise, mixed3 normal) {
    return velocity.xyz * (velocity.w == 0 ? 1 : decay) + normal * (noise * sqrt((real)velocity.w));
}

/* The velocity after the thermostat. */
INLINE mixed3 thermalize(const Step *step, int atom, mixed4 velocity) {
#if HAS_PAIRS
    if (role_of(step, atom).partner >= 0)
        return thermalize_paired(step, atom, velocity);
#endif
#if HAS_CHAINS
    const int subsystem = role_of(step, atom).subsystem;
    return subsystem < 0 ? velocity.xyz : velocity.xyz * scales_of(step, subsystem)[0];
#else
    if (IS_VERLET)
        return velocity.xyz;
    __global const Thermostat *thermostat = step->thermostat;
    const mixed3 damped = damp(velocity, thermostat->decay, thermostat->noise, normal_at(step, atom));
    return KICKS_FIRST ? damped : damped + acceleration_of(step, atom, velocity.w).xyz * thermostat->kick;
#endif
}

/* Turns a velocity into a displacement, and returns the Outcome's `rest`. */
INLINE mixed3 displace(const Step *step, int atom, mixed4 *value) {
    if (!IS_DYNAMICS)
        return 0;
    /* The others apply the thermostat halfway through the step. */
    const mixed3 after = thermalize(step, atom, *value);
    const mixed3 before = SCHEME == SCHEME_LANGEVIN_LEAP ? after : value->xyz;
    value->xyz = (before + after) * (value->w == 0 ? 0 : step->thermostat->step_size * 0.5F);
    /* Exactly what commit adds back. Otherwise the rounding of the inverse would act as a friction. */
    return fma(value->xyz, (mixed3)(-step->thermostat->inverse_step_size), after);
}

/* Of an atom without constraints. */
INLINE Outcome free_outcome(const Step *step, int atom) {
    Outcome outcome = {load_atom(step, atom), first_value(step, atom)};
    outcome.rest = displace(step, atom, &outcome.value);
    return outcome;
}

INLINE Motion motion_of(const Step *step, Outcome outcome) {
    const mixed3 velocity = fma(outcome.value.xyz, (mixed3)step->thermostat->inverse_step_size, outcome.rest);
    return (Motion){outcome.position + (mixed4)(outcome.value.xyz, 0), (mixed4)(velocity, outcome.value.w)};
}

/* Returns the atom's momentum. */
INLINE long3 store_motion(const Step *step, int atom, Motion motion) {
    step->velocities[atom] = motion.velocity;
    if (motion.velocity.w != 0)
        store_atom(step, atom, motion.position);
    if (step->work.clears_forces) {
        UNROLL for (int axis = 0; axis < 3; axis++) {
            step->forces[atom + axis * step->work.force_stride] = 0;
        }
    }
    return momentum_of(step, atom, motion.velocity);
}

/* Returns the atom's new momentum. */
INLINE long3 commit(const Step *step, int atom, Outcome outcome) {
    if (SCHEME == SCHEME_POSITIONS) {
        if (outcome.value.w != 0)
            store_atom(step, atom, outcome.position + (mixed4)(outcome.value.xyz, 0));
        return 0;
    }
    if (!IS_DYNAMICS) {
#if SCHEME == SCHEME_CHAIN_KICK
        commit_kick(step, atom, outcome.value);
#else
        (SOLVES_LENGTHS ? step->displacements : step->velocities)[atom] = outcome.value;
#endif
        return 0;
    }
    Motion motion = motion_of(step, outcome);
    long3 momentum = 0;
#if HAS_PAIRS
    momentum = carry_partner(step, atom, &motion);
#endif
    return momentum + store_motion(step, atom, motion);
}

/* What takes the place of a value whose constraints broke. With NaN the state itself tells of the failure, to
 * whoever reads it and for as long as it is kept. */
INLINE mixed4 broken_value(const Step *step, mixed4 value) {
    if (SCHEME == SCHEME_POSITIONS)
        value.xyz = 0;
    else if (!step->work.keeps_broken_moves && value.w != 0)
        value.xyz = NAN;
    return value;
}
