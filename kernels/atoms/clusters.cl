/* Forms the clusters. Runs of the curve are ragged, so each super-cluster is halved again and again across
 * its widest spread. Tighter clusters have about a tenth fewer neighbours. */

/* Sums over some atoms, of their offsets from the first of their run and of those squared. */
typedef struct {
    real3 sum, squares;
} Moments;

INLINE Moments moments_of(__local const real4 *points, int origin, int first, int end) {
    Moments own = {(real3)0, (real3)0};
    UNROLL for (int k = 0; k < CLUSTER_SIZE; k++) {
        const real3 offset = points[first + k < end ? first + k : origin].xyz - points[origin].xyz;
        own = (Moments){own.sum + offset, own.squares + offset * offset};
    }
    return own;
}

/* There are moments for each CLUSTER_SIZE places. */
INLINE real3 spread_of(__local const Moments *moments, int first, int end) {
    Moments all = {(real3)0, (real3)0};
    for (int k = first / CLUSTER_SIZE; k * CLUSTER_SIZE < end; k++)
        all = (Moments){all.sum + moments[k].sum, all.squares + moments[k].squares};
    return all.squares - all.sum * (all.sum / (real)(end - first));
}

INLINE real key_along(real4 point, real3 spread) {
    return spread.x >= fmax(spread.y, spread.z) ? point.x : spread.y >= spread.z ? point.y : point.z;
}

/* Ties keep their order, so the places are a permutation. A place without an atom has an infinite key. */
INLINE int place_by_key(__local const real *keys, int first, int length, int own) {
    const real key = keys[own];
    int place = first;
    for (int start = first; start < first + length; start += CLUSTER_SIZE) {
        UNROLL for (int k = 0; k < CLUSTER_SIZE; k++) {
            const real other = keys[start + k];
            place += start + k < own ? other <= key : other < key;
        }
    }
    return place;
}

/* Gives each atom its slot. Within a cluster the inert atoms go last, where the pair kernel can skip their
 * terms. Padding slots repeat the last atom. */
KERNEL(SUPER_SIZE)
assign_slots(ClusterScalars in, __global const ulong *restrict sorted,
             __global const real4 *restrict positions, __global const real *restrict columns,
             __global int *restrict atom_of_slot, __global ulong *restrict status,
             __global StateBlock *restrict state) {
    __local real4 points[SUPER_SIZE];
    __local real keys[SUPER_SIZE] __attribute__((aligned(16)));
    __local int atoms[SUPER_SIZE];
    __local Moments moments[SUPER_CLUSTERS];
    __global int *slot_of_atom = atom_of_slot + in.stride;
    const int item = (int)get_local_id(0), start = (int)get_group_id(0) * SUPER_SIZE;
    const int count = min(SUPER_SIZE, in.atom_count - start);
    for (int list = (int)get_global_id(0); list < in.list_count; list += (int)get_global_size(0))
        status[STATUS_LIST_SIZES + list] = 0;
    const int own = (int)(sorted[start + min(item, count - 1)] & INDEX_MASK);
    const real3 given = is_usable(positions[own].xyz) ? positions[own].xyz : (real3)0;
    const bool is_inert = in.inert_column >= 0 &&
                          columns[4 * ((size_t)in.inert_column * in.stride + own) + in.inert_component] == 0;
    points[item] = (real4)(in.periodic ? image_in_brick(given, state->box) : given, (real)is_inert);
    atoms[item] = own;

    /* A work-item stays at its place while the atoms move, so that neighbours read the same keys. */
    for (int length = SUPER_SIZE; length >= CLUSTER_SIZE; length /= 2) {
        const int first = item & -length, end = min(first + length, count);
        barrier(CLK_LOCAL_MEM_FENCE);
        const real4 point = points[item];
        const int atom = atoms[item];
        if (item < SUPER_CLUSTERS)
            moments[item] = moments_of(points, item * CLUSTER_SIZE & -length, item * CLUSTER_SIZE, count);
        barrier(CLK_LOCAL_MEM_FENCE);
        keys[item] = item >= count           ? INFINITY
                     : length > CLUSTER_SIZE ? key_along(point, spread_of(moments, first, end))
                                             : point.w;
        barrier(CLK_LOCAL_MEM_FENCE);
        const int place = place_by_key(keys, first, length, item);
        points[place] = point;
        atoms[place] = atom;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < count)
        slot_of_atom[atoms[item]] = start + item;
    if (item <= ((count - 1) | (CLUSTER_SIZE - 1)))
        atom_of_slot[start + item] = atoms[min(item, count - 1)];
}
