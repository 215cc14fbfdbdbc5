/* Starts each pass: copies the positions into slot order, bounds each cluster, clears the force sums, and
 * judges the lists. They hold while no atom has left its cluster's anchor, the cluster's bounds at the sort,
 * by more than the allowance. It also hands the box and the pass's number on to the later kernels. */

INLINE real4 shift_vector(int shift, Box box) {
    const int3 steps = (int3)(shift % SHIFTS_A - SHIFTS_A / 2, shift / SHIFTS_A % SHIFTS_B - SHIFTS_B / 2,
                              shift / (SHIFTS_A * SHIFTS_B) - SHIFTS_C / 2);
    return (real4)(transform(convert_real3(steps), box.vectors), 0);
}

/* Takes a point in the present box to the point with the same fractional coordinates in the sort's. */
INLINE Triangle mapping_between(Triangle inverse, Triangle sorted) {
    const Triangle p = inverse, q = sorted;
    return (Triangle){p.ax * q.ax,
                      p.bx * q.ax + p.by * q.bx,
                      p.by * q.by,
                      p.cx * q.ax + p.cy * q.bx + p.cz * q.cx,
                      p.cy * q.by + p.cz * q.cy,
                      p.cz * q.cz};
}

/* The spectral norm is at most the geometric mean of the largest row sum and the largest column sum, and so
 * at most their mean. */
INLINE real stretch_bound(Triangle m) {
    const real row = fmax(fabs(m.ax), fmax(fabs(m.bx) + fabs(m.by), fabs(m.cx) + fabs(m.cy) + fabs(m.cz)));
    const real column = fmax(fabs(m.ax) + fabs(m.bx) + fabs(m.cx), fmax(fabs(m.by) + fabs(m.cy), fabs(m.cz)));
    return (row + column) / 2;
}

/* Two atoms within a cutoff are within cutoff * stretch in the sort's frame. If each is within the slack of
 * its anchor there, the anchors are within the list's radius. */
INLINE Frame frame_between(Triangle inverse, Triangle sorted, RefreshScalars in) {
    const Triangle mapping = in.periodic ? mapping_between(inverse, sorted) : (Triangle)IDENTITY;
    const real stretch = stretch_bound(mapping), cutoff = stretch < 1 ? in.shortest_cutoff : in.cutoff;
    return (Frame){mapping, stretch, (in.buffer + cutoff * (1 - stretch)) / 2};
}

/* Covers the rounding of the frame, and of all the tests on anchors. */
INLINE real margin_in(Triangle sorted, real cutoff) {
    return REAL(1e-3) * cutoff + 32 * REAL_EPSILON * (sorted.ax + sorted.by + sorted.cz);
}

INLINE bool keeps_to_anchor(real3 p, Bounds anchor, Triangle inverse, Triangle sorted, RefreshScalars in) {
    const Frame frame = frame_between(inverse, sorted, in);
    const real allowance = frame.slack - margin_in(sorted, in.cutoff);
    const real3 separation = transform(p, frame.to_sort_frame) - anchor.centre.xyz;
    return allowance > 0 && squared_gap(separation, anchor.half_size.xyz) <= allowance * allowance;
}

INLINE Bounds bounds_of(__local const real4 *points, int count, real cutoff) {
    real3 low = points[0].xyz, high = low;
    for (int k = 1; k < count; k++) {
        low = fmin(low, points[k].xyz);
        high = fmax(high, points[k].xyz);
    }
    return bounds_between(low, high, cutoff);
}

/* With a ticket the CPU has gone on, so the whole run halts too. */
INLINE void halt(__global ulong *status, __global StateBlock *state, ulong pass, uint ticket) {
    raise_flag(status + STATUS_HALT, pass);
    if (ticket == 0)
        return;
    atomic_cmpxchg((__global uint *)(status + STATUS_HALTED_TICKET), 0, ticket);
    raise_flag(&state->halt, 1);
}

KERNEL(SUPER_SIZE)
refresh(RefreshScalars in, __global const real4 *restrict host_positions,
        __global const int *restrict atom_of_slot, __global const real4 *restrict columns,
        __global real4 *restrict slots, __global long *restrict force_planes, __global ulong *restrict status,
        __global StateBlock *restrict state) {
    __local real4 points[SUPER_SIZE];
    __global const real *scalars = SECTION(const real, columns, in.scalars);
    __global real4 *values = SECTION(real4, slots, in.sections.values);
    __global real4 *shifts = SECTION(real4, slots, in.sections.shifts);
    __global Bounds *bounds = SECTION(Bounds, slots, in.sections.bounds);
    __global Bounds *anchors = SECTION(Bounds, slots, in.sections.anchors);
    __global Bounds *super_anchors = SECTION(Bounds, slots, in.sections.super_anchors);
    const int item = (int)get_local_id(0), slot = (int)get_global_id(0), super = (int)get_group_id(0);
    const int cluster_count = (in.atom_count + CLUSTER_SIZE - 1) / CLUSTER_SIZE, stride = in.stride;
    const bool sets_anchors = in.sets_anchors != 0;
    const ulong pass = in.pass;
    const real cutoff = in.cutoff;
    const Box box = state->box; /* unused unless periodic */
    __global Triangle *sort_box = SECTION(Triangle, slots, in.sections.sort_box);
    const ForceSums sums = {force_planes, stride};

    if (slot < SHIFT_COUNT)
        shifts[slot] = in.periodic ? shift_vector(slot, box) : (real4)0;
    if (slot == SHIFT_COUNT) {
        *SECTION(Box, slots, in.sections.box) = box;
        if (sets_anchors)
            status[STATUS_HALTED_TICKET] = state->halt = 0;
        status[STATUS_PASS] = *pass_number(sums) = pass;
    }

    if (slot < cluster_count * CLUSTER_SIZE) {
        const int atom = atom_of_slot[slot];
        const real first_scalar = scalars[atom];
        real3 p = host_positions[atom].xyz;
        if (!is_usable(p)) {
            p = (real3)0;
            raise_flag(status + STATUS_BAD_POSITION, pass);
            halt(status, state, pass, (uint)in.ticket);
        }
        if (sets_anchors) {
            p = in.periodic ? image_in_brick(p, box) : p;
        } else {
            const Bounds anchor = anchors[slot / CLUSTER_SIZE];
            const Triangle sorted = *sort_box; /* beside the anchor, so that it adds no wait */
            p = in.periodic ? image_near(p, anchor.centre.xyz, box) : p;
            if (!keeps_to_anchor(p, anchor, box.inverse, sorted, in))
                halt(status, state, pass, (uint)in.ticket);
        }
        write_points(slots, scalars, in.point_columns, stride, slot, atom, p, first_scalar);
        for (size_t column = 0; column < (size_t)in.copied_columns; column++)
            values[column * stride + slot] = columns[column * stride + atom];
        points[item] = (real4)(p, 0);

        /* The coarse planes are almost always still zero. */
        clear_planes(force_planes, sets_anchors || *coarse_flag(sums) == pass - 1 ? 6 : 3, stride, slot);
        clear_planes(force_planes + SUM_PLANE(0, stride), in.sum_planes, stride, slot);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int clusters_here = min(SUPER_CLUSTERS, cluster_count - super * SUPER_CLUSTERS);
    if (item < clusters_here) {
        Bounds own = bounds_of(points + item * CLUSTER_SIZE, CLUSTER_SIZE, cutoff_to_pad(cutoff));
        bounds[super * SUPER_CLUSTERS + item] = own;
        /* Clusters of a liquid all fall in class 0. */
        own.centre.w = floor(2 * largest_magnitude(own.half_size.xyz) / cutoff);
        if (sets_anchors)
            anchors[super * SUPER_CLUSTERS + item] = own;
    }
    if (slot == SHIFT_COUNT) { /* which has no cluster to bound */
        if (sets_anchors)
            *sort_box = in.periodic ? box.vectors : (Triangle)IDENTITY;
        *SECTION(Frame, slots, in.sections.frame) = sets_anchors
                                                        ? (Frame){IDENTITY, 1, margin_in(*sort_box, cutoff)}
                                                        : frame_between(box.inverse, *sort_box, in);
    }
    if (sets_anchors && item == SUPER_SIZE - 1) {
        /* Padded again, so that it holds its clusters' padded bounds. */
        const Bounds all = bounds_of(points, clusters_here * CLUSTER_SIZE, cutoff);
        super_anchors[super] = bounds_between(all.centre.xyz - all.half_size.xyz,
                                              all.centre.xyz + all.half_size.xyz, 2 * cutoff);
    }
}

/* Returns whether any value differed. */
INLINE bool replace_values(ValueScalars in, __global const real4 *columns, size_t atom, __global real4 *slots,
                           size_t slot) {
    __global real4 *values = SECTION(real4, slots, in.sections.values);
    bool differs = false;
    for (size_t start = 0; start < (size_t)in.point_columns * in.stride; start += in.stride) {
        const real scalar = SECTION(const real, columns, in.scalars)[start + atom];
        if (slots[start + slot].w != scalar) {
            slots[start + slot].w = scalar;
            differs = true;
        }
    }
    for (size_t start = 0; start < (size_t)in.value_columns * in.stride; start += in.stride) {
        const real4 value = columns[start + atom];
        if (any(values[start + slot] != value)) {
            values[start + slot] = value;
            differs = true;
        }
    }
    return differs;
}

/* In the place of a refresh, if only the terms' parameters have changed since the last. It marks the clusters
 * in which they have, and clears the many-body terms' sums. */
KERNEL(SUPER_SIZE)
refresh_values(ValueScalars in, __global const int *restrict atom_of_slot,
               __global const real4 *restrict columns, __global real4 *restrict slots,
               __global long *restrict force_planes) {
    __local int differs[SUPER_SIZE];
    const int item = (int)get_local_id(0), slot = (int)get_global_id(0);
    differs[item] = slot < in.slot_count && replace_values(in, columns, atom_of_slot[slot], slots, slot);
    clear_planes(force_planes + SUM_PLANE(0, in.stride), in.sum_planes, in.stride, slot);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slot >= in.slot_count || item % CLUSTER_SIZE != 0)
        return;
    int changes = 0;
    UNROLL for (int k = 0; k < CLUSTER_SIZE; k++) {
        changes += differs[item + k];
    }
    SECTION(Bounds, slots, in.sections.bounds)[slot / CLUSTER_SIZE].half_size.w = changes;
}

/* Follows a refresh that set the anchors. Each level is padded again, so that it holds the one below. */
TEAM_KERNEL
bound_districts(DistrictScalars in, __global real4 *slots, __global ulong *status) {
    __global const Bounds *super_anchors = SECTION(const Bounds, slots, in.sections.super_anchors);
    const int district = (int)get_global_id(0), first = district * DISTRICT_SUPERS;
    if (!confirm_team(status) || first >= in.super_count)
        return;
    real3 low = (real3)INFINITY, high = -low;
    UNROLL for (int k = 0; k < DISTRICT_SUPERS; k++) {
        const Bounds part = super_anchors[min(first + k, in.super_count - 1)];
        low = fmin(low, part.centre.xyz - part.half_size.xyz);
        high = fmax(high, part.centre.xyz + part.half_size.xyz);
    }
    SECTION(Bounds, slots, in.sections.district_anchors)[district] = bounds_between(low, high, 2 * in.cutoff);
}
