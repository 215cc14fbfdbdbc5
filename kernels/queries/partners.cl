/* A team finds one atom's partners from the anchors, so it needs no list. The kernel that follows defines a
 * Visit, and what meet() does with each partner inside the cutoff that is not excluded. */

typedef struct {
    const VisitScalars *in;
    const Physics *physics;
    __global const real4 *slots;
    __global const int *atom_of_slot; /* and after it the slot of each atom */
    int atom, slot, share, share_count;
    real3 position;
    __global const int *excluded; /* every `excluded_step`th word is an atom */
    int excluded_count, excluded_step, lowest_excluded, highest_excluded;
} Lead;

typedef struct Visit Visit;
INLINE bool wants(const Lead *lead, const Visit *visit, int partner);
INLINE void meet(const Lead *lead, Visit *visit, int partner, int slot, Distance r);

INLINE int slot_of(const Lead *lead, int atom) {
    return lead->atom_of_slot[lead->in->stride + atom];
}

INLINE real charge_at(const Lead *lead, int slot) {
    return SECTION(const real4, lead->slots, lead->in->points)[slot].w;
}

INLINE void start_lead(Lead *lead, int atom, __global const int *excluded, int count, int step) {
    lead->atom = lead->lowest_excluded = lead->highest_excluded = atom;
    lead->slot = slot_of(lead, atom);
    lead->position = lead->slots[lead->slot].xyz;
    lead->excluded = excluded;
    lead->excluded_count = count;
    lead->excluded_step = step;
    for (int k = 0; k < count; k++) {
        lead->lowest_excluded = min(lead->lowest_excluded, excluded[k * step]);
        lead->highest_excluded = max(lead->highest_excluded, excluded[k * step]);
    }
}

/* Each of the `atoms` has share_count jobs, and its links are its exclusions. */
INLINE void start_linked_lead(Lead *lead, __global const int *atoms, __global const int *link_starts,
                              int job) {
    const int atom = atoms[job / lead->in->share_count], start = link_starts[atom];
    lead->share_count = lead->in->share_count;
    lead->share = job % lead->share_count;
    start_lead(lead, atom, SECTION(const int, link_starts, lead->in->links.links) + 2 * (size_t)start,
               link_starts[atom + 1] - start, 2);
}

INLINE void consider(const Lead *lead, Visit *visit, int partner, int slot, real3 image) {
    const real r_squared = padded_square(lead->position - image);
    bool counts = r_squared < term_cutoff_squared(lead->physics) && partner != lead->atom &&
                  wants(lead, visit, partner);
    if (counts && partner >= lead->lowest_excluded && partner <= lead->highest_excluded) {
        for (int k = 0; k < lead->excluded_count; k++)
            counts &= lead->excluded[k * lead->excluded_step] != partner;
    }
    if (counts)
        meet(lead, visit, partner, slot, distance_from(r_squared));
}

/* Takes up to a team's worth of a super-cluster's clusters, from `first` on. */
INLINE void visit_clusters(Team team, const Lead *lead, Visit *visit, real3 shift, int first, int end,
                           __local int *near) {
    const Bounds other =
        SECTION(const Bounds, lead->slots, lead->in->sections.bounds)[min(first + team.lane, end - 1)];
    const real cutoff_squared = term_cutoff_squared(lead->physics);
    const Bounds own = bounds_between(lead->position, lead->position, sqrt(cutoff_squared));
    const bool keep =
        first + team.lane < end && squared_gap(other.centre.xyz + shift - own.centre.xyz,
                                               other.half_size.xyz + own.half_size.xyz) <= cutoff_squared;
    int count = 0;
    const int place = team_append(team, keep, &count);
    if (keep)
        near[place] = first + team.lane;
    team_sync();
    for (int k = team.lane; k < count * CLUSTER_SIZE; k += TEAM_SIZE) {
        const int slot = near[k / CLUSTER_SIZE] * CLUSTER_SIZE + k % CLUSTER_SIZE;
        if (slot < lead->in->atom_count)
            consider(lead, visit, lead->atom_of_slot[slot], slot, lead->slots[slot].xyz + shift);
    }
    team_sync();
}

/* The shares take the near super-clusters in turn. `room` has SHIFT_COUNT + TEAM_SIZE words. */
INLINE void visit_near(Team team, const Lead *lead, Visit *visit, __local int *room) {
    const VisitScalars *in = lead->in;
    const Search search = search_around(team, lead->slots, in->sections, in->atom_count, in->periodic,
                                        lead->position, term_cutoff_squared(lead->physics), room);
    const int supers = super_count(search);
    const int rounds = (supers - 1) / TEAM_SIZE + 1;
    for (int round = 0, met = 0; round < search.live_count * rounds; round++) {
        const int shift = room[round / rounds], first = round % rounds * TEAM_SIZE;
        const int last = min(first + TEAM_SIZE, supers) - 1;
        LaneMask near = 0;
        /* No team spans more than two districts. */
        if (is_near(search, search.district_anchors[first / DISTRICT_SUPERS], shift) ||
            is_near(search, search.district_anchors[last / DISTRICT_SUPERS], shift))
            near = near_boxes(team, search, shift, search.super_anchors, first, supers);
        for (; near != 0; near &= near - 1) {
            const int start = (first + lowest_lane(near)) * SUPER_CLUSTERS;
            const int end = met++ % lead->share_count == lead->share
                                ? min(start + SUPER_CLUSTERS, search.cluster_count)
                                : 0;
            for (int cluster = start; cluster < end; cluster += TEAM_SIZE)
                visit_clusters(team, lead, visit, search.shifts[shift].xyz, cluster, end, room + SHIFT_COUNT);
        }
    }
}

INLINE Physics physics_of(const VisitScalars *in, Fits fits, __global const real2 *coulomb_table,
                          __global const real4 *type_table, __global const real *constants,
                          __global const real4 *slots) {
    return (Physics){.potential = in->potential,
                     .fits = fits,
                     .coulomb_table = coulomb_table,
                     .type_table = type_table,
                     .values = SECTION(const real4, slots, in->sections.values),
                     .constants = constants,
                     .type_count = in->type_count,
                     .stride = in->stride};
}
