/* The direct energy's slopes by single atoms' packed parameters. The term is compiled with the geometric
 * rules, under which it is linear in each of an atom's values; the true rules are among the scalars. */

struct Visit {
    real4 lj;
    mixed slope[GRADIENT_SIZE];
};

INLINE bool wants(const Lead *lead, const Visit *visit, int partner) {
    return true;
}

INLINE void add_grid_slopes(const Lead *lead, Visit *visit, real4 other, real per_c6) {
    const real radius = visit->lj.w + other.w, radius5 = radius * radius * cube(radius);
    const bool has_powers = lead->in->grid == GRID_LORENTZ_BERTHELOT;
    visit->slope[3] += other.z * (has_powers ? radius5 * radius : 1) * per_c6;
    visit->slope[4] += has_powers ? 6 * visit->lj.z * other.z * radius5 * per_c6 : 0;
}

INLINE void meet(const Lead *lead, Visit *visit, int partner, int slot, Distance r) {
    const Physics *physics = lead->physics;
    const real charge = charge_at(lead, slot);
    const real4 other = term_second(physics, slot), ones = (real4)1;
    if (charge != 0)
        visit->slope[0] += coulomb(physics, charge, r).energy;
    if (term_presence(physics, slot) == 0)
        return;
    const real repulsion = lennard_jones(physics, (real4)(1, 0, 0, 0), ones, r).energy;
    const real dispersion = lennard_jones(physics, (real4)(0, 1, 0, 0), ones, r).energy;
    if (lead->in->rule == RULE_GEOMETRIC) {
        visit->slope[1] += other.x * repulsion;
        visit->slope[2] += other.y * dispersion;
    } else {
        const real radius = visit->lj.x + other.x, radius5 = radius * radius * cube(radius);
        const real radius6 = radius5 * radius;
        visit->slope[1] += visit->lj.y * other.y * radius5 * (12 * radius6 * repulsion + 6 * dispersion);
        visit->slope[2] += other.y * radius6 * (radius6 * repulsion + dispersion);
    }
    if (GRID != GRID_NONE)
        add_grid_slopes(lead, visit, other, lennard_jones(physics, (real4)(0, 0, 1, 0), ones, r).energy);
}

INLINE void meet_links(Team team, const Lead *lead, Visit *visit, __global const real4 *host_positions) {
    for (int k = lead->share * TEAM_SIZE + team.lane; k < lead->excluded_count;
         k += lead->share_count * TEAM_SIZE) {
        const int other = lead->excluded[2 * k], slot = slot_of(lead, other);
        const Link link = link_between(lead->in, lead->slots, host_positions, lead->atom, other);
        visit->slope[0] += charge_at(lead, slot) * link.per_charges;
        if (GRID != GRID_NONE)
            add_grid_slopes(lead, visit, term_second(lead->physics, slot), link.per_grid_c6);
    }
}

/* `words` has the atoms and then the exceptions' pairs. `results` gets a gradient for each share of an atom,
 * and then each exception's squared length. */
TEAM_KERNEL
gradients(VisitScalars in, Fits fits, __global const real2 *restrict coulomb_table,
          __global const real4 *restrict slots, __global const int *restrict atom_of_slot,
          __global const int *restrict link_starts, __global const real4 *restrict host_positions,
          __global const int *restrict words, __global mixed *restrict results) {
    DECLARE_TEAM(team);
    __local int room[SHIFT_COUNT + TEAM_SIZE];
    __local mixed scratch[TEAM_SIZE];
    const int job = (int)get_group_id(0), atom_jobs = in.lead_count * in.share_count;
    if (job >= atom_jobs) {
        const int k = (job - atom_jobs) * TEAM_SIZE + team.lane;
        __global const int *pair = words + in.lead_count + 2 * k;
        if (k < in.exception_count)
            results[(size_t)atom_jobs * GRADIENT_SIZE + k] =
                link_between(&in, slots, host_positions, pair[0], pair[1]).squared_length;
        return;
    }
    const Physics physics = physics_of(&in, fits, coulomb_table, 0, 0, slots);
    Lead lead = {.in = &in, .physics = &physics, .slots = slots, .atom_of_slot = atom_of_slot};
    start_linked_lead(&lead, words, link_starts, job);
    Visit visit = {.lj = term_first(&physics, lead.slot)};
    meet_links(team, &lead, &visit, host_positions);
    visit_near(team, &lead, &visit, room);
    UNROLL for (int k = 0; k < GRADIENT_SIZE; k++) {
        const mixed sum = group_sum(visit.slope[k], scratch, TEAM_SIZE);
        if (team.lane == 0)
            results[(size_t)job * GRADIENT_SIZE + k] = sum;
    }
}
