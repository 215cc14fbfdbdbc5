/* One force's direct energy between groups of atoms. An atom's label is its group in each of the two lists,
 * or -1. Each pair is rounded to fixed point on its own, so the order of the sums does not matter. */

/* Larger energies leave their whole part in the coarse sum, so that no fine one wraps round. */
#define FINE_ENERGY REAL(16384.0)
#define FIRST_TERM (HAS_COULOMB ? 0 : 2)
#define TERM_COUNT (HAS_COULOMB ? 2 : 1)

struct Visit {
    __global const int2 *labels;
    __global long *cells;
    int2 label;
    int role;
    __global const uint *partner_bits; /* or null for any partner */
    int cell;                          /* a lane's partners often share one, so its sums wait here */
    long sums[TERM_COUNT];
};

/* A pair that belongs to two cells goes to the later, and the CPU copies it. */
INLINE int cell_with(const Lead *lead, const Visit *visit, int partner) {
    const int2 own = visit->label, other = visit->labels[partner];
    const int columns = lead->in->column_count;
    return max(own.x >= 0 && other.y >= 0 ? own.x * columns + other.y : -1,
               other.x >= 0 && own.y >= 0 ? other.x * columns + own.y : -1);
}

INLINE bool wants(const Lead *lead, const Visit *visit, int partner) {
#if HAS_JOBS
    if (visit->partner_bits != 0 && (visit->partner_bits[partner / 32] >> partner % 32) % 2 == 0)
        return false;
    const bool both_lead = visit->role == ROLE_LOWER;
#else
    const bool both_lead =
        (lead->in->leads_are_second ? visit->labels[partner].y : visit->labels[partner].x) >= 0;
#endif
    return (!both_lead || partner > lead->atom) && cell_with(lead, visit, partner) >= 0;
}

INLINE __global long *sums_of(const Visit *visit, int term) {
    return visit->cells + (size_t)visit->cell * CELL_WORDS + 2 * (FIRST_TERM + term);
}

INLINE void flush(Visit *visit) {
    UNROLL for (int term = 0; term < TERM_COUNT; term++) {
        if (visit->sums[term] != 0)
            add_long(sums_of(visit, term), visit->sums[term]);
        visit->sums[term] = 0;
    }
}

INLINE void credit(const Lead *lead, Visit *visit, int partner, real2 energies) {
    const int cell = cell_with(lead, visit, partner);
    if (cell != visit->cell)
        flush(visit);
    visit->cell = cell;
    UNROLL for (int term = 0; term < TERM_COUNT; term++) {
        real energy = term == 0 ? energies.x : energies.y;
        if (!(fabs(energy) < HUGE_PAIR_ENERGY)) {
            atomic_max(&SECTION(Harvest, visit->cells, lead->in->harvest)->huge_cell, cell + 1);
            energy = 0;
        } else if (fabs(energy) >= FINE_ENERGY) {
            add_long(sums_of(visit, term) + 1, (long)energy);
            energy -= trunc(energy);
        }
        visit->sums[term] += convert_long_rte(energy * FINE_SCALE);
    }
}

INLINE void meet(const Lead *lead, Visit *visit, int partner, int slot, Distance r) {
    const Physics *physics = lead->physics;
    const bool is_second = HAS_JOBS ? visit->role == ROLE_SECOND : partner < lead->atom;
    const int first = is_second ? slot : lead->slot, second = is_second ? lead->slot : slot;
    real derivatives[DERIVATIVE_ROOM] = {0}, energy = 0;
    if (term_presence(physics, first) != 0 && term_presence(physics, second) != 0)
        energy = term_pair(physics, term_first(physics, first), term_second(physics, second), r, derivatives)
                     .energy;
#if HAS_COULOMB
    const real charges = charge_at(lead, first) * charge_at(lead, second);
    credit(lead, visit, partner, (real2)(charges != 0 ? coulomb(physics, charges, r).energy : 0, energy));
#else
    credit(lead, visit, partner, (real2)(energy, 0));
#endif
}

#if HAS_COULOMB
INLINE void meet_links(Team team, const Lead *lead, Visit *visit, __global const real4 *parameters,
                       __global const real4 *host_positions) {
    for (int k = lead->share * TEAM_SIZE + team.lane; k < lead->excluded_count;
         k += lead->share_count * TEAM_SIZE) {
        const int other = lead->excluded[2 * k], slot = slot_of(lead, other);
        if (!wants(lead, visit, other))
            continue;
        const Link link = link_between(lead->in, lead->slots, host_positions, lead->atom, other);
        const real4 own = parameters[lead->excluded[2 * k + 1]];
        const Distance r = distance_from(link.squared_length);
        const real ratio6 = cube(own.y * own.y * r.inverse_squared);
        real2 energies =
            (real2)(own.x != 0 ? own.x * r.inverse : 0, own.z != 0 ? own.z * ratio6 * (ratio6 - 1) : 0);
        energies.x += charge_at(lead, lead->slot) * charge_at(lead, slot) * link.per_charges;
        if (GRID != GRID_NONE)
            energies.y += grid_c6(term_first(lead->physics, lead->slot), term_second(lead->physics, slot)) *
                          link.per_grid_c6;
        credit(lead, visit, other, energies);
    }
}
#endif

INLINE void meet_listed(Team team, const Lead *lead, Visit *visit, __global const int *partners, int count) {
    __global const Box *box = box_in(lead->slots, lead->in->sections.box);
    for (int k = lead->share * TEAM_SIZE + team.lane; k < count; k += lead->share_count * TEAM_SIZE) {
        const int slot = slot_of(lead, partners[k]);
        const real3 position = lead->slots[slot].xyz;
        consider(lead, visit, partners[k], slot,
                 lead->in->periodic ? image_near(position, lead->position, *box) : position);
    }
}

/* `links` are the force's, or with HAS_JOBS the words of its interaction groups. */
TEAM_KERNEL
group_pairs(VisitScalars in, Fits fits, __global const real2 *restrict coulomb_table,
            __global const real4 *restrict type_table, __global const real *restrict constants,
            __global const real4 *restrict slots, __global const int *restrict atom_of_slot,
            __global const int *restrict links, __global const real4 *restrict host_positions,
            __global const int2 *restrict labels, __global long *cells) {
    DECLARE_TEAM(team);
    __local int room[SHIFT_COUNT + TEAM_SIZE];
    const Physics physics = physics_of(&in, fits, coulomb_table, type_table, constants, slots);
    Lead lead = {.in = &in, .physics = &physics, .slots = slots, .atom_of_slot = atom_of_slot};
    Visit visit = {.labels = labels, .cells = cells};
    bool scans = true;
#if HAS_JOBS
    const GroupJob job = ((__global const GroupJob *)(links + in.first_job_word))[get_group_id(0)];
    visit.label = labels[job.atom];
    if (visit.label.x < 0 && visit.label.y < 0)
        return;
    lead.share = job.share;
    lead.share_count = job.share_count;
    start_lead(&lead, job.atom, links + job.exclusions, job.exclusion_count, 1);
    visit.role = job.role;
    scans = job.partner_count == PARTNERS_ARE_BITS;
    if (scans)
        visit.partner_bits = (__global const uint *)links + job.partners;
    else
        meet_listed(team, &lead, &visit, links + job.partners, job.partner_count);
#else
    start_linked_lead(&lead, SECTION(const int, labels, in.leads), links, (int)get_group_id(0));
    visit.label = labels[lead.atom];
#endif
#if HAS_COULOMB
    meet_links(team, &lead, &visit, SECTION(const real4, links, in.links.parameters), host_positions);
#endif
    if (scans)
        visit_near(team, &lead, &visit, room);
    flush(&visit);
}

/* Most groups are out of each other's reach, so only the other cells go to the CPU, in any order. */
KERNEL(GROUP_SIZE)
harvest(HarvestScalars in, __global long *cells) {
    const int cell = (int)get_global_id(0);
    if (cell >= in.cell_count)
        return;
    __global const long *sums = cells + (size_t)cell * CELL_WORDS;
    bool is_empty = true;
    UNROLL for (int k = 0; k < CELL_WORDS; k++) {
        is_empty &= sums[k] == 0;
    }
    if (is_empty)
        return;
    __global Harvest *header = SECTION(Harvest, cells, in.harvest);
    __global mixed *record =
        (__global mixed *)(header + 1) + (size_t)atomic_inc(&header->record_count) * RECORD_SIZE;
    UNROLL for (int term = 0; term < CELL_TERMS; term++) {
        record[term] = (mixed)sums[2 * term] / (mixed)FINE_SCALE + (mixed)sums[2 * term + 1];
    }
    *(__global int *)(record + CELL_TERMS) = cell;
}
