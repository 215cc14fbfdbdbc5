/* Forms the clusters. Runs of the curve are ragged, so each super-cluster is halved again and again across
 * its widest spread. Tighter clusters have about a tenth fewer neighbours. */

INLINE real3 spread_of(__local const real4 *points, int first, int end) {
    real3 sum = (real3)0, squares = (real3)0;
    for (int k = first; k < end; k++) {
        const real3 offset = points[k].xyz - points[first].xyz;
        sum += offset;
        squares += offset * offset;
    }
    return squares - sum * (sum / (real)(end - first));
}

INLINE real key_along(real4 point, real3 spread) {
    return spread.x >= fmax(spread.y, spread.z) ? point.x : spread.y >= spread.z ? point.y : point.z;
}

/* Ties keep their order, so the places are a permutation. */
INLINE int place_by_key(__local const real *keys, int first, int end, int own) {
    int place = first;
    for (int k = first; k < end; k++)
        place += keys[k] < keys[own] || (keys[k] == keys[own] && k < own);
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
    __local real keys[SUPER_SIZE];
    __global int *slot_of_atom = atom_of_slot + in.stride;
    const int item = (int)get_local_id(0), start = (int)get_group_id(0) * SUPER_SIZE;
    const int count = min(SUPER_SIZE, in.atom_count - start);
    for (int list = (int)get_global_id(0); list < in.list_count; list += (int)get_global_size(0))
        status[STATUS_LIST_SIZES + list] = 0;
    const int atom = (int)(sorted[start + min(item, count - 1)] & INDEX_MASK);
    const real3 given = is_usable(positions[atom].xyz) ? positions[atom].xyz : (real3)0;
    const real4 point = (real4)(in.periodic ? image_in_brick(given, state->box) : given, 0);
    const bool is_inert = in.inert_column >= 0 &&
                          columns[4 * ((size_t)in.inert_column * in.stride + atom) + in.inert_component] == 0;

    int place = item;
    for (int length = SUPER_SIZE; length >= CLUSTER_SIZE; length /= 2) {
        const int first = place & ~(length - 1), end = min(first + length, count);
        points[place] = point;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < count)
            keys[place] =
                length > CLUSTER_SIZE ? key_along(point, spread_of(points, first, end)) : (real)is_inert;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < count)
            place = place_by_key(keys, first, end, place);
    }
    if (item < count) {
        slot_of_atom[atom] = start + place;
        const int last = place == count - 1 ? place | (CLUSTER_SIZE - 1) : place;
        for (int slot = place; slot <= last; slot++)
            atom_of_slot[start + slot] = atom;
    }
}
