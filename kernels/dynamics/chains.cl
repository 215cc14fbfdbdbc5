/* Nose-Hoover chains. In SCHEME_CHAIN_KICK each work-group leaves a row of kinetic energies, one for each
 * chain. From their sums the chains find the scales that SCHEME_CHAIN_MOVE gives the velocities. */
#if HAS_CHAINS

/* The power of two that holds a work-group. */
#define HEAT_SPACE (STEP_GROUP_SIZE > 64 ? 256 : 64)

/* Every work-item gets the sums. Without pairs the second is zero. */
INLINE mixed2 sum_heat(mixed2 energies, __local mixed *space) {
    const int spare = (int)get_local_id(0) + STEP_GROUP_SIZE;
    if (spare < HEAT_SPACE)
        space[spare] = 0;
    energies.x = group_sum(energies.x, space, HEAT_SPACE);
    if (HAS_PAIRS)
        energies.y = group_sum(energies.y, space, HEAT_SPACE);
    return energies;
}

INLINE mixed kinetic_energy_of(mixed4 velocity) {
    return inner(velocity.xyz, velocity.xyz) / (2 * velocity.w);
}

/* Counts an atom that does not ride, with its partner. */
INLINE void note_heat(const Step *step, Role role, mixed4 velocity, mixed4 partner) {
    if (role.subsystem < 0)
        return;
    step->heat->subsystem = role.subsystem;
#if HAS_PAIRS
    if (role.partner >= 0) {
        const Modes modes = modes_of(velocity, partner);
        step->heat->relative += kinetic_energy_of(modes.relative);
        velocity = modes.centre;
    }
#endif
    step->heat->centres += kinetic_energy_of(velocity);
}

INLINE void leave_heat(const Step *step, __local mixed *space) {
    const int count = step->work.bath.subsystem_count;
    const mixed2 own = (mixed2)(step->heat->centres, step->heat->relative);
    for (int subsystem = 0; subsystem < count; subsystem++) {
        const mixed2 sums = sum_heat(step->heat->subsystem == subsystem ? own : (mixed2)0, space);
        if (get_local_id(0) == 0)
            BATH(mixed2, step, energies)[get_group_id(0) * count + subsystem] = sums;
    }
}

#endif
#if SCHEME == SCHEME_CHAIN_KICK

INLINE void commit_kick(const Step *step, int atom, mixed4 velocity) {
    const Role role = role_of(step, atom);
    mixed4 partner = 0;
    if (HAS_PAIRS && role.partner >= 0)
        step->velocities[role.partner] = partner = first_value(step, role.partner);
    step->velocities[atom] = velocity;
    note_heat(step, role, velocity, partner);
}

/* Many work-groups may start from the beads while one of them writes the new ones. */
INLINE void copy_beads(const Step *step) {
    const int count = 2 * step->work.bath.subsystem_count * LONGEST_CHAIN;
    for (int i = (int)get_global_id(0); i < count; i += (int)get_global_size(0))
        BATH(mixed2, step, old_beads)[i] = BATH(const mixed2, step, beads)[i];
}

KERNEL(STEP_GROUP_SIZE) measure_heat(StepWork work, __global char *bath, __global const mixed4 *velocities) {
    __local mixed space[HEAT_SPACE];
    const int atom = (int)get_global_id(0);
    Heat heat = {0};
    const Step step = {.work = work, .extra = bath, .heat = &heat};
    if (atom < work.atom_count && !rides(&step, atom)) {
        const Role role = role_of(&step, atom);
        note_heat(&step, role, velocities[atom], velocities[role.partner < 0 ? atom : role.partner]);
    }
    leave_heat(&step, space);
}

#elif SCHEME == SCHEME_CHAIN_MOVE

/* Atoms at rest have nothing to scale, and would only wind the chain up. In kJ/mol. */
#define LEAST_HEAT MIXED(1e-8)

/* A short chain stays in registers. */
#if LONGEST_CHAIN <= 10
#define FOR_BEADS UNROLL for
#else
#define FOR_BEADS for
#endif

/* A chain's time is that of its exponentials, one after another. Nearly all are so close to 1 that this
 * series is exact to rounding, in three dependent operations. */
INLINE mixed quick_exp(mixed x) {
    const mixed square = x * x;
    const mixed low = fma(square, fma(x, 1 / MIXED(6.0), MIXED(0.5)), 1 + x);
    const mixed high =
        fma(square, fma(x, 1 / MIXED(5040.0), 1 / MIXED(720.0)), fma(x, 1 / MIXED(120.0), 1 / MIXED(24.0)));
    mixed value = fma(square * square, high, low);
    if (!(fabs(x) < MIXED(0.03125)))
        value = exp(x);
    return value;
}

/* A bead is driven by the excess kinetic energy of what lies before it, and damped by the bead after it. Its
 * acceleration is its gain times the square of the speed before it, less its offset. */
typedef struct {
    mixed positions[LONGEST_CHAIN], velocities[LONGEST_CHAIN], dampings[LONGEST_CHAIN];
    mixed gains[LONGEST_CHAIN], offsets[LONGEST_CHAIN];
    mixed scale;
} Beads;

INLINE void accelerate_bead(Beads *beads, int k, mixed time) {
    const mixed speed = k == 0 ? beads->scale : beads->velocities[max(k - 1, 0)];
    const mixed push = fma(speed * (time * beads->gains[k]), speed, -time * beads->offsets[k]);
    beads->velocities[k] = beads->dampings[k] * fma(beads->dampings[k], beads->velocities[k], push);
}

/* The Trotter splitting of Martyna, Tuckerman, Tobias and Klein. A bead's damper has the same speed on the
 * way out as on the way in. */
INLINE void advance_beads(Beads *beads, mixed time) {
    FOR_BEADS(int k = LONGEST_CHAIN - 1; k >= 0; k--) {
        const mixed damper = beads->velocities[min(k + 1, LONGEST_CHAIN - 1)];
        beads->dampings[k] = k == LONGEST_CHAIN - 1 ? 1 : quick_exp(-0.25F * time * damper);
        accelerate_bead(beads, k, 0.5F * time);
    }
    beads->scale *= quick_exp(-time * beads->velocities[0]);
    FOR_BEADS(int k = 0; k < LONGEST_CHAIN; k++) {
        beads->positions[k] += beads->velocities[k] * time;
        accelerate_bead(beads, k, 0.5F * time);
    }
}

/* Returns the scale of the velocities. Beads beyond the chain's length stay at rest, and so damp nothing. */
INLINE mixed propagate_chain(const Step *step, int index, mixed kinetic_energy, bool keeps_beads) {
    __global const Chain *chain = BATH(const Chain, step, chains) + index;
    const mixed degrees = chain->degrees_of_freedom, stiffness = chain->frequency * chain->frequency;
    if (!(degrees > 0 && kinetic_energy >= LEAST_HEAT))
        return 1;
    const mixed first_gain = stiffness * 2 * kinetic_energy / (degrees * chain->thermal_energy);
    Beads beads;
    beads.scale = 1;
    FOR_BEADS(int k = 0; k < LONGEST_CHAIN; k++) {
        const bool is_present = k < (int)chain->length;
        const mixed2 bead = BATH(const mixed2, step, old_beads)[index * LONGEST_CHAIN + k];
        beads.positions[k] = bead.x;
        beads.velocities[k] = is_present ? bead.y : 0;
        beads.gains[k] = !is_present ? 0 : k == 0 ? first_gain : k == 1 ? degrees : 1;
        beads.offsets[k] = is_present ? stiffness : 0;
    }
    const int substeps = (int)chain->substeps, weight_count = (int)chain->weight_count;
    const mixed substep = step->thermostat->step_size / chain->substeps;
    mixed weight = chain->weights[0];
    _Pragma("unroll 1") for (int done = 0, term = 0; done < substeps * weight_count; done++) {
        const mixed time = weight * substep;
        term = term + 1 < weight_count ? term + 1 : 0;
        weight = chain->weights[term]; /* a turn early, which hides the load */
        advance_beads(&beads, time);
    }
    __global mixed2 *kept = BATH(mixed2, step, beads) + index * LONGEST_CHAIN;
    FOR_BEADS(int k = 0; k < LONGEST_CHAIN; k++) {
        if (keeps_beads)
            kept[k] = (mixed2)(beads.positions[k], beads.velocities[k]);
    }
    return beads.scale;
}

/* Takes a work-group, which can read the subsystem's scales afterwards. */
INLINE void propagate_subsystem(const Step *step, int subsystem, bool keeps_beads, __local mixed *space) {
    const int item = (int)get_local_id(0), count = step->work.bath.subsystem_count;
    mixed2 energies = 0;
    for (int row = item; row < step->work.bath.row_count; row += STEP_GROUP_SIZE)
        energies += BATH(const mixed2, step, energies)[row * count + subsystem];
    energies = sum_heat(energies, space);
    if (item < 1 + HAS_PAIRS)
        scales_of(step, subsystem)[item] =
            propagate_chain(step, 2 * subsystem + item, item == 0 ? energies.x : energies.y, keeps_beads);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

KERNEL(STEP_GROUP_SIZE) propagate_chains(StepWork work, __global char *bath, __global StateBlock *state) {
    __local mixed space[HEAT_SPACE];
    if (is_halted(state))
        return;
    const Step step = {.work = work, .extra = bath, .thermostat = &state->thermostat};
    propagate_subsystem(&step, (int)get_group_id(0), true, space);
}

#endif
