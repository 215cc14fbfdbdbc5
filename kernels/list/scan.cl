/* Finds the periodic shifts, districts and super-clusters whose anchors are near a box. */

typedef struct {
    int cluster, cluster_count, atom_count;
    Bounds anchor;
    real radius_squared;
    __global const Bounds *anchors, *super_anchors, *district_anchors;
    __global const real4 *shifts;
    __local const int *live_shifts;
    int live_count;
    bool box_has_changed; /* since the sort, in whose frame the anchors are */
    Triangle to_sort_frame;
} Search;

/* The caller sets the anchor, and then finds the live shifts. */
INLINE Search search_among(__global const real4 *slots, SlotSections sections, int atom_count, real radius,
                           __local const int *live_shifts) {
    return (Search){.cluster_count = (atom_count + CLUSTER_SIZE - 1) / CLUSTER_SIZE,
                    .atom_count = atom_count,
                    .radius_squared = radius * radius,
                    .anchors = SECTION(const Bounds, slots, sections.anchors),
                    .super_anchors = SECTION(const Bounds, slots, sections.super_anchors),
                    .district_anchors = SECTION(const Bounds, slots, sections.district_anchors),
                    .shifts = SECTION(const real4, slots, sections.shifts),
                    .live_shifts = live_shifts};
}

INLINE int super_count(Search search) {
    return (search.cluster_count - 1) / SUPER_CLUSTERS + 1;
}

INLINE int district_count(Search search) {
    return (super_count(search) - 1) / DISTRICT_SUPERS + 1;
}

INLINE bool is_near(Search search, Bounds other, int shift) {
    const real3 present = search.shifts[shift].xyz;
    const real3 vector = search.box_has_changed ? transform(present, search.to_sort_frame) : present;
    const real3 separation = other.centre.xyz + vector - search.anchor.centre.xyz;
    return squared_gap(separation, other.half_size.xyz + search.anchor.half_size.xyz) <=
           search.radius_squared;
}

/* The shifts that bring some part of the brick near. */
INLINE int find_live_shifts(Team team, Search search, real3 brick_edges, int periodic, __local int *live) {
    const real3 half_brick = brick_edges / 2;
    const Bounds brick = {(real4)(half_brick, 0), (real4)(half_brick * (1 + 4 * BRICK_MARGIN), 0)};
    int count = 0;
    for (int first = 0; first < SHIFT_COUNT; first += TEAM_SIZE) {
        const int shift = first + team.lane;
        const bool keep = periodic ? shift < SHIFT_COUNT && is_near(search, brick, shift) : shift == NO_SHIFT;
        const int place = team_append(team, keep, &count);
        if (keep)
            live[place] = shift;
    }
    team_sync();
    return count;
}

/* For one atom's present partners. In the sort's frame a partner is within cutoff * stretch of the atom, and
 * within the slack of its own anchor. */
INLINE Search search_around(Team team, __global const real4 *slots, SlotSections sections, int atom_count,
                            int periodic, real3 position, real cutoff_squared, __local int *live_shifts) {
    const Frame frame = *SECTION(const Frame, slots, sections.frame);
    const Triangle map = frame.to_sort_frame;
    const real radius = frame.stretch * sqrt(cutoff_squared) + frame.slack;
    Search search = search_among(slots, sections, atom_count, radius, live_shifts);
    search.box_has_changed = true;
    search.to_sort_frame = map;
    search.anchor = bounds_between(transform(position, map), transform(position, map), radius);
    const real3 brick_edges = brick_size(*box_in(slots, sections.box)) * (real3)(map.ax, map.by, map.cz);
    search.live_count = find_live_shifts(team, search, brick_edges, periodic, live_shifts);
    return search;
}

/* A vote for each of the boxes from `first` on that is near. */
INLINE LaneMask near_boxes(Team team, Search search, int shift, __global const Bounds *boxes, int first,
                           int end) {
    const int own = first + team.lane;
    return team_ballot(team, own < end && is_near(search, boxes[own], shift));
}
