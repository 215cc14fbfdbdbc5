/* Builds the outer list: for each cluster, a row of the cluster images whose anchors lie within `radius` of
 * its own, ascending by shift and then cluster. Beside each entry is a byte for each j atom, whose bit i says
 * that the pair is left out. Rows land anywhere in the buffer, but their content is reproducible. */

typedef struct {
    int cluster, cluster_count, atom_count;
    Bounds anchor;
    real radius_squared;
    __global const Bounds *anchors, *super_anchors, *district_anchors;
    __global const real4 *shifts;
    __local const int *live_shifts;
    int live_count;
} Search;

/* One cluster of a pair lists the other. The kernel takes j atoms singly, so a sprawling cluster is cheap
 * only as j. Between equals, parity gives every row half of its neighbours. */
INLINE bool lists_other(int own, real own_class, int other, real other_class) {
    if (own_class != other_class)
        return own_class < other_class;
    return (own < other) == (((own ^ other) & 1) != 0);
}

INLINE bool is_near(Search search, Bounds other, real3 shift) {
    const real3 separation = other.centre.xyz + shift - search.anchor.centre.xyz;
    return squared_gap(separation, other.half_size.xyz + search.anchor.half_size.xyz) <=
           search.radius_squared;
}

/* The shifts that bring some part of the brick near the cluster. */
INLINE int find_live_shifts(Team team, Search search, Box box, int periodic, __local int *live) {
    const real3 half_brick = brick_size(box) / 2;
    const Bounds brick = {(real4)(half_brick, 0), (real4)(half_brick * (1 + 4 * BRICK_MARGIN), 0)};
    int count = 0;
    for (int first = 0; first < SHIFT_COUNT; first += TEAM_SIZE) {
        const int shift = first + team.lane;
        const bool keep = periodic ? shift < SHIFT_COUNT && is_near(search, brick, search.shifts[shift].xyz)
                                   : shift == NO_SHIFT;
        const int place = team_append(team, keep, &count);
        if (keep)
            live[place] = shift;
    }
    team_sync();
    return count;
}

/* Leaves out the padding of the last cluster and, within a cluster, all but the pairs with i < j. */
INLINE ulong first_mask(Search search, int other) {
    const int last = search.cluster_count - 1,
              padding = search.cluster_count * CLUSTER_SIZE - search.atom_count;
    ulong mask = other == search.cluster ? 0x80c0e0f0f8fcfeffUL : 0;
    if (search.cluster == last)
        mask |= (UCHAR_MAX ^ (UCHAR_MAX >> padding)) * 0x0101010101010101UL;
    return other == last ? mask | ~(ULONG_MAX >> (8 * padding)) : mask;
}

typedef struct {
    bool writes;
    __global uint *entries;
    __global ulong *masks;
    int length;
} RowInMaking;

INLINE void scan_super_cluster(Team team, Search search, int shift, int super, RowInMaking *row) {
    for (int member = 0; member < SUPER_CLUSTERS; member += TEAM_SIZE) {
        const int other = super * SUPER_CLUSTERS + member + team.lane;
        const Bounds anchor = search.anchors[min(other, search.cluster_count - 1)];
        const bool keep = member + team.lane < SUPER_CLUSTERS && other < search.cluster_count &&
                          lists_other(search.cluster, search.anchor.centre.w, other, anchor.centre.w) &&
                          is_near(search, anchor, search.shifts[shift].xyz);
        const int place = team_append(team, keep, &row->length);
        if (keep && row->writes) {
            row->entries[place] = (uint)shift << INDEX_BITS | (uint)other;
            row->masks[place] = first_mask(search, other);
        }
    }
}

/* A vote for each of the boxes from `first` on that is near. */
INLINE LaneMask near_boxes(Team team, Search search, int shift, __global const Bounds *boxes, int first,
                           int end) {
    const int own = first + team.lane;
    return team_ballot(team, own < end && is_near(search, boxes[own], search.shifts[shift].xyz));
}

INLINE void scan_district(Team team, Search search, int shift, int district, RowInMaking *row) {
    const int end = min((search.cluster_count - 1) / SUPER_CLUSTERS + 1, (district + 1) * DISTRICT_SUPERS);
    for (int first = district * DISTRICT_SUPERS; first < end; first += TEAM_SIZE) {
        LaneMask near = near_boxes(team, search, shift, search.super_anchors, first, end);
        for (; near != 0; near &= near - 1)
            scan_super_cluster(team, search, shift, first + lowest_lane(near), row);
    }
}

/* Returns the row's length, and fills it if `writes`. */
INLINE int scan_neighbours(Team team, Search search, bool writes, __global uint *entries,
                           __global ulong *masks) {
    const int end = (search.cluster_count - 1) / (SUPER_CLUSTERS * DISTRICT_SUPERS) + 1;
    RowInMaking row = {writes, entries, masks, 0};
    for (int k = 0; k < search.live_count; k++) {
        const int shift = search.live_shifts[k];
        for (int first = 0; first < end; first += TEAM_SIZE) {
            LaneMask near = near_boxes(team, search, shift, search.district_anchors, first, end);
            for (; near != 0; near &= near - 1)
                scan_district(team, search, shift, first + lowest_lane(near), &row);
        }
    }
    return row.length;
}

/* The place of `entry` in the row, or -1. */
INLINE int find_entry(__global const uint *row, int length, uint entry) {
    int low = 0, high = length;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (row[middle] < entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low < length && row[low] == entry ? low : -1;
}

/* Every image of an excluded pair is masked: only the nearest can be inside the cutoff. */
INLINE void exclude_pair(Search search, int i, int other_slot, __global const uint *row, int length,
                         __global ulong *masks) {
    const int j = other_slot % CLUSTER_SIZE;
    for (int k = 0; k < search.live_count; k++) {
        const uint entry = (uint)search.live_shifts[k] << INDEX_BITS | (uint)(other_slot / CLUSTER_SIZE);
        const int place = find_entry(row, length, entry);
        if (place >= 0)
            atomic_or((__global uint *)(masks + place) + j / 4, 1U << (j % 4 * 8 + i));
    }
}

TEAM_KERNEL
search(__global const real4 *restrict positions, ClusterSections clusters,
       __global const Bounds *restrict district_anchors, Box box, int periodic, real radius, int atom_count,
       int first_cluster, __global const int *restrict atom_of_slot,
       __global const int *restrict slot_of_atom, __global const int *restrict link_starts,
       LinkSections link_sections, __global uint *entries, ListSections list, ulong capacity, ulong pass,
       __global ulong *status) {
    DECLARE_TEAM(team);
    __local int live_shifts[SHIFT_COUNT];
    __local ulong shared_start;
    if (!team_has_its_size()) {
        raise_flag(status + STATUS_WRONG_WIDTH, pass);
        raise_flag(status + STATUS_HALT, pass);
        return;
    }
    if (status[STATUS_BAD_POSITION] == pass)
        return;

    __global const Bounds *anchors = SECTION(const Bounds, positions, clusters.anchors);
    __global const Bounds *super_anchors = SECTION(const Bounds, positions, clusters.super_anchors);
    __global const real4 *shifts = SECTION(const real4, positions, clusters.shifts);
    __global const int2 *links = SECTION(const int2, link_starts, link_sections.links);
    __global ulong *masks = SECTION(ulong, entries, list.masks);
    __global int2 *rows = SECTION(int2, entries, list.rows);

    const int cluster = first_cluster + (int)get_group_id(0);
    const int cluster_count = (atom_count + CLUSTER_SIZE - 1) / CLUSTER_SIZE;
    Search search = {cluster, cluster_count, atom_count,       anchors[cluster], radius * radius,
                     anchors, super_anchors, district_anchors, shifts,           live_shifts,
                     0};
    search.live_count = find_live_shifts(team, search, box, periodic, live_shifts);

    const int length = scan_neighbours(team, search, false, entries, masks);
    if (team.lane == 0)
        shared_start = atom_add(status + STATUS_LIST_SIZE, (ulong)length);
    barrier(CLK_LOCAL_MEM_FENCE);
    const ulong start = shared_start;
    if (start + (ulong)length > capacity) {
        raise_flag(status + STATUS_HALT, pass);
        return;
    }
    __global uint *row = entries + start;
    masks += start;
    scan_neighbours(team, search, true, row, masks);
    barrier(CLK_GLOBAL_MEM_FENCE);

    const int i = team.lane % CLUSTER_SIZE, slot = cluster * CLUSTER_SIZE + i;
    if (slot < atom_count) {
        const int atom = atom_of_slot[slot], end = link_starts[atom + 1];
        for (int k = link_starts[atom] + team.lane / CLUSTER_SIZE; k < end; k += TEAM_SIZE / CLUSTER_SIZE)
            exclude_pair(search, i, slot_of_atom[links[k].x], row, length, masks);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    for (int place = team.lane; place < length; place += TEAM_SIZE) {
        if (masks[place] != 0)
            row[place] |= ENTRY_HAS_EXCLUSIONS;
    }
    if (team.lane == 0)
        rows[cluster] = (int2)((int)start, (int)start + length);
}
