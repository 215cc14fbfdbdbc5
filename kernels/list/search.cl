/* Builds the outer list: for each cluster, a row of the cluster images whose anchors lie within `radius` of
 * its own, ascending by shift and then cluster. Beside each entry is a byte for each j atom, whose bit i says
 * that the pair is left out. Rows land anywhere in the buffer, but their content is reproducible. */

#define RUN_CLUSTERS 4 /* whose bounds fill a cache line */

/* One cluster of a pair lists the other. The kernel takes j atoms singly, so a sprawling cluster is cheap
 * only as j. Between equals, parity gives every row half of its neighbours. It is that of runs of clusters,
 * so that a row reads whole cache lines, and the rows of a run read the same ones. */
INLINE bool lists_other(int own, real own_class, int other, real other_class) {
    if (own_class != other_class)
        return own_class < other_class;
    const int differing = own ^ other;
    return (own < other) == ((differing & (differing < RUN_CLUSTERS ? 1 : RUN_CLUSTERS)) != 0);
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

/* A scan finds the row's length before it has a place. Meanwhile local memory holds as many entries as a row
 * in a liquid has, and only a longer one takes a second scan. */
#define HELD_ENTRIES 640

typedef struct {
    __local uint *held;
    __global uint *entries; /* NULL in the first scan */
    int length;
} RowInMaking;

INLINE void scan_super_cluster(Team team, Search search, int shift, int super, RowInMaking *row) {
    for (int member = 0; member < SUPER_CLUSTERS; member += TEAM_SIZE) {
        const int other = super * SUPER_CLUSTERS + member + team.lane;
        const Bounds anchor = search.anchors[min(other, search.cluster_count - 1)];
        const bool keep = member + team.lane < SUPER_CLUSTERS && other < search.cluster_count &&
                          lists_other(search.cluster, search.anchor.centre.w, other, anchor.centre.w) &&
                          is_near(search, anchor, shift);
        const int place = team_append(team, keep, &row->length);
        const uint entry = (uint)shift << INDEX_BITS | (uint)other;
        if (keep && place < HELD_ENTRIES)
            row->held[place] = entry;
        else if (keep && row->entries)
            row->entries[place] = entry;
    }
}

INLINE void scan_district(Team team, Search search, int shift, int district, RowInMaking *row) {
    const int end = min(super_count(search), (district + 1) * DISTRICT_SUPERS);
    for (int first = district * DISTRICT_SUPERS; first < end; first += TEAM_SIZE) {
        LaneMask near = near_boxes(team, search, shift, search.super_anchors, first, end);
        for (; near != 0; near &= near - 1)
            scan_super_cluster(team, search, shift, first + lowest_lane(near), row);
    }
}

/* Returns the row's length. */
INLINE int scan_neighbours(Team team, Search search, RowInMaking row) {
    const int end = district_count(search);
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
    const Bounds anchor = search.anchors[other_slot / CLUSTER_SIZE];
    if (!lists_other(search.cluster, search.anchor.centre.w, other_slot / CLUSTER_SIZE, anchor.centre.w))
        return;
    search.radius_squared *=
        REAL(1.01); /* whatever the rounding, no image that the row holds is passed over */
    for (int k = 0; k < search.live_count; k++) {
        if (!is_near(search, anchor, search.live_shifts[k]))
            continue;
        const uint entry = (uint)search.live_shifts[k] << INDEX_BITS | (uint)(other_slot / CLUSTER_SIZE);
        const int place = find_entry(row, length, entry);
        if (place >= 0)
            atomic_or((__global uint *)(masks + place) + j / 4, 1U << (j % 4 * 8 + i));
    }
}

TEAM_KERNEL
search(SearchScalars in, __global const real4 *restrict slots, __global const int *restrict atom_of_slot,
       __global const int *restrict link_starts, __global uint *entries, __global ulong *status) {
    DECLARE_TEAM(team);
    __local int live_shifts[SHIFT_COUNT];
    __local uint held[HELD_ENTRIES];
    __local ulong shared_start[1]; /* clang takes a scalar for a private one, and warns */
    if (!confirm_team(status) || is_raised(status, STATUS_BAD_POSITION))
        return;

    __global const int *slot_of_atom = atom_of_slot + in.stride;
    __global const int2 *links = SECTION(const int2, link_starts, in.links);
    __global ulong *masks = SECTION(ulong, entries, in.list.masks);
    __global int2 *rows = SECTION(int2, entries, in.list.rows);

    const int cluster = in.first_cluster + (int)get_group_id(0);
    Search search = search_among(slots, in.sections, in.atom_count, in.radius, live_shifts);
    search.cluster = cluster;
    search.anchor = search.anchors[cluster];
    const real3 brick_edges = brick_size(*box_in(slots, in.sections.box));
    search.live_count = find_live_shifts(team, search, brick_edges, in.periodic, live_shifts);

    const int length = scan_neighbours(team, search, (RowInMaking){held});
    if (team.lane == 0)
        *shared_start = take_places(status + STATUS_LIST_SIZES + in.list_number, (uint)length);
    barrier(CLK_LOCAL_MEM_FENCE);
    const ulong start = *shared_start;
    if (start + (ulong)length > in.capacity) {
        raise_status(status, STATUS_HALT);
        return;
    }
    __global uint *row = entries + start;
    masks += start;
    if (length > HELD_ENTRIES)
        scan_neighbours(team, search, (RowInMaking){held, row});
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int place = team.lane; place < length; place += TEAM_SIZE) {
        const uint entry = place < HELD_ENTRIES ? held[place] : row[place];
        row[place] = entry;
        masks[place] = first_mask(search, entry_cluster(entry));
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    const int i = team.lane % CLUSTER_SIZE, slot = cluster * CLUSTER_SIZE + i;
    if (slot < in.atom_count) {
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
