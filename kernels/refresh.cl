/* Starts each pass: copies the positions into slot order, bounds each cluster, clears the force sums, and
 * judges the list. The list holds while no atom has left its cluster's anchor, the cluster's bounds at the
 * search, by more than `allowance`. `to_search_frame` undoes the box's change since then. */

INLINE real4 shift_vector(int shift, Box box) {
    const int3 steps = (int3)(shift % SHIFTS_A - SHIFTS_A / 2, shift / SHIFTS_A % SHIFTS_B - SHIFTS_B / 2,
                              shift / (SHIFTS_A * SHIFTS_B) - SHIFTS_C / 2);
    return (real4)(transform(convert_real3(steps), box.vectors), 0);
}

INLINE Bounds bounds_of(__local const real4 *points, int count, real cutoff) {
    real3 low = points[0].xyz, high = low;
    for (int k = 1; k < count; k++) {
        low = fmin(low, points[k].xyz);
        high = fmax(high, points[k].xyz);
    }
    return bounds_between(low, high, cutoff);
}

KERNEL(SUPER_SIZE)
refresh(__global const real4 *restrict host_positions, __global const int *restrict atom_of_slot,
        int atom_count, Box box, int periodic, Triangle to_search_frame, real allowance, real cutoff,
        int sets_anchors, int copies_parameters, __global const real4 *restrict host_lj,
        ParameterSections parameters, __global real4 *restrict positions, ClusterSections clusters,
        __global long *restrict force_planes, int stride, ulong pass, __global ulong *restrict status) {
    __local real4 points[SUPER_SIZE];
    __global const real *host_charges = SECTION(const real, host_lj, parameters.charges);
    __global real4 *lj = SECTION(real4, positions, clusters.lj);
    __global real4 *shifts = SECTION(real4, positions, clusters.shifts);
    __global Bounds *bounds = SECTION(Bounds, positions, clusters.bounds);
    __global Bounds *anchors = SECTION(Bounds, positions, clusters.anchors);
    __global Bounds *super_anchors = SECTION(Bounds, positions, clusters.super_anchors);
    const int item = (int)get_local_id(0), slot = (int)get_global_id(0), super = (int)get_group_id(0);
    const int cluster_count = (atom_count + CLUSTER_SIZE - 1) / CLUSTER_SIZE;

    if (slot < SHIFT_COUNT)
        shifts[slot] = periodic ? shift_vector(slot, box) : (real4)0;

    if (slot < cluster_count * CLUSTER_SIZE) {
        const int atom = atom_of_slot[slot];
        real3 p = host_positions[atom].xyz;
        if (!is_usable(p)) {
            p = (real3)0;
            raise_flag(status + STATUS_BAD_POSITION, pass);
            raise_flag(status + STATUS_HALT, pass);
        }
        if (sets_anchors) {
            p = periodic ? image_in_brick(p, box) : p;
        } else {
            const Bounds anchor = anchors[slot / CLUSTER_SIZE];
            p = periodic ? image_near(p, anchor.centre.xyz, box) : p;
            const real3 separation = transform(p, to_search_frame) - anchor.centre.xyz;
            if (!(squared_gap(separation, anchor.half_size.xyz) <= allowance * allowance))
                raise_flag(status + STATUS_HALT, pass);
        }
        positions[slot] = (real4)(p, host_charges[atom]);
        if (copies_parameters)
            lj[slot] = host_lj[atom];
        points[item] = (real4)(p, 0);

        /* The coarse planes are almost always still zero. */
        const ForceSums sums = {force_planes, stride, pass};
        const int planes = sets_anchors || *coarse_flag(sums) == pass - 1 ? 6 : 3;
        for (int plane = 0; plane < planes; plane++)
            force_planes[plane * stride + slot] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int clusters_here = min(SUPER_CLUSTERS, cluster_count - super * SUPER_CLUSTERS);
    if (item < clusters_here) {
        Bounds own = bounds_of(points + item * CLUSTER_SIZE, CLUSTER_SIZE, cutoff);
        bounds[super * SUPER_CLUSTERS + item] = own;
        /* Clusters of a liquid all fall in class 0. */
        own.centre.w = floor(2 * largest_magnitude(own.half_size.xyz) / cutoff);
        if (sets_anchors)
            anchors[super * SUPER_CLUSTERS + item] = own;
    }
    if (sets_anchors && item == SUPER_SIZE - 1) {
        /* Padded again, so that it holds its clusters' padded bounds. */
        const Bounds all = bounds_of(points, clusters_here * CLUSTER_SIZE, cutoff);
        super_anchors[super] = bounds_between(all.centre.xyz - all.half_size.xyz,
                                              all.centre.xyz + all.half_size.xyz, 2 * cutoff);
    }
}

/* Follows a refresh that set the anchors. Each level is padded again, so that it holds the one below. */
KERNEL(GROUP_SIZE)
bound_districts(__global const real4 *restrict positions, ClusterSections clusters, int super_count,
                real cutoff, __global Bounds *restrict district_anchors) {
    __global const Bounds *super_anchors = SECTION(const Bounds, positions, clusters.super_anchors);
    const int district = (int)get_global_id(0), first = district * DISTRICT_SUPERS;
    if (first >= super_count)
        return;
    real3 low = (real3)INFINITY, high = -low;
    UNROLL for (int k = 0; k < DISTRICT_SUPERS; k++) {
        const Bounds part = super_anchors[min(first + k, super_count - 1)];
        low = fmin(low, part.centre.xyz - part.half_size.xyz);
        high = fmax(high, part.centre.xyz + part.half_size.xyz);
    }
    district_anchors[district] = bounds_between(low, high, 2 * cutoff);
}
