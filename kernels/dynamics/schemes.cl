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

#define IS_DYNAMICS (SCHEME == SCHEME_VERLET || SCHEME == SCHEME_LANGEVIN_MIDDLE)
#define SOLVES_VELOCITIES (SCHEME == SCHEME_LANGEVIN_MIDDLE || SCHEME == SCHEME_VELOCITIES)
#define SOLVES_LENGTHS (SCHEME != SCHEME_VELOCITIES)
#define IS_ROUGH(work) (SCHEME == SCHEME_POSITIONS && (work).is_rough)

/* A work-item without an atom, which keeps a cohort from straddling two work-groups. */
#define IS_GAP(atom) (SITE_KINDS != 0 && (atom) < 0)

#define FORCE_UNIT REAL(0x1p-32)
/* The momentum is summed over the total mass. Whatever the masses, it then fits while no atom is too fast. */
#define DRIFT_SCALE REAL(0x1p36)

typedef struct {
    StepWork work;
    __global StepStatus *status;
    __global real4 *positions, *corrections;
    __global mixed4 *velocities, *displacements;
    __global long *forces;
    __global const float4 *random;
    /* If IS_DYNAMICS. Its values are loaded where they are used, to spare registers during the solves. */
    __global const Thermostat *thermostat;
    mixed3 drift;
} Step;

#define TABLE(type, step, name) SECTION(type, (step)->status, (step)->work.sections.name)

typedef struct {
    mixed4 position; /* before the step */
    mixed4 value;
    mixed3 rest; /* the new velocity, less the displacement over the step size */
} Outcome;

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
    if (!IS_DYNAMICS || !step->work.removes_drift)
        return 0;
    const long3 momentum = as_long3(vload3(0, step->status->momentum[step->work.momentum_slot]));
    return convert_mixed3(momentum) * (1 / DRIFT_SCALE);
}

INLINE mixed4 first_value(const Step *step, int atom) {
    mixed4 value = step->velocities[atom];
    if (SCHEME == SCHEME_DISPLACEMENTS)
        value.xyz = step->displacements[atom].xyz;
    if (SCHEME == SCHEME_POSITIONS)
        value.xyz = 0;
    if (IS_DYNAMICS || (SCHEME == SCHEME_VELOCITIES && step->work.shift_time != 0)) {
        __global const long *force = step->forces + atom;
        const int stride = step->work.force_stride;
        const mixed3 scaled = convert_mixed3((long3)(force[0], force[stride], force[2 * stride]));
        const mixed time = IS_DYNAMICS ? step->thermostat->step_size : step->work.shift_time;
        value.xyz += scaled * (time * FORCE_UNIT * value.w) - step->drift;
    }
    return value;
}

/* Turns a velocity into a displacement, and returns the Outcome's `rest`. */
INLINE mixed3 displace(const Step *step, int atom, mixed4 *value) {
    if (!IS_DYNAMICS)
        return 0;
    const mixed3 before = value->xyz;
    mixed3 after = before;
    if (SCHEME == SCHEME_LANGEVIN_MIDDLE) {
        const mixed3 normal = convert_mixed3(step->random[step->work.first_random + atom].xyz);
        const mixed decay = value->w == 0 ? 1 : step->thermostat->decay;
        after = before * decay + normal * (step->thermostat->noise * sqrt((real)value->w));
    }
    value->xyz = (before + after) * (value->w == 0 ? 0 : step->thermostat->step_size * 0.5F);
    /* Exactly what commit adds back. Otherwise the rounding of the inverse would act as a friction. */
    return fma(value->xyz, (mixed3)(-step->thermostat->inverse_step_size), after);
}

/* Returns the atom's new momentum. */
INLINE long3 commit(const Step *step, int atom, Outcome outcome) {
    if (SCHEME == SCHEME_POSITIONS) {
        if (outcome.value.w != 0)
            store_atom(step, atom, outcome.position + (mixed4)(outcome.value.xyz, 0));
        return 0;
    }
    if (!IS_DYNAMICS) {
        (SOLVES_LENGTHS ? step->displacements : step->velocities)[atom] = outcome.value;
        return 0;
    }
    mixed4 velocity = outcome.value;
    velocity.xyz = fma(outcome.value.xyz, (mixed3)step->thermostat->inverse_step_size, outcome.rest);
    step->velocities[atom] = velocity;
    if (velocity.w != 0)
        store_atom(step, atom, outcome.position + (mixed4)(outcome.value.xyz, 0));
    if (step->work.clears_forces) {
        UNROLL for (int axis = 0; axis < 3; axis++) {
            step->forces[atom + axis * step->work.force_stride] = 0;
        }
    }
    return momentum_of(step, atom, velocity);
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
