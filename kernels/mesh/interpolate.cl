/* Interpolates the mesh's force on each atom. On a GPU an atom has a work-item for each of its stencil's
 * points along z, so that neighbouring work-items read neighbouring memory. They add up through local memory,
 * in a fixed order, at any width of the device. */

#define GATHER_ATOMS (GATHER_LANES > 1 ? GATHER_GROUP_ATOMS : GROUP_SIZE)
#define GATHER_GROUP_SIZE (GATHER_ATOMS * GATHER_LANES)

/* Selecting would make the compiler index the stencil, and so keep it in memory. PoCL miscompiles a loop. */
INLINE real z_of(const real3 *weights, int k) {
    return (real)(k == 0) * weights[0].z + (real)(k == 1) * weights[1].z + (real)(k == 2) * weights[2].z +
           (real)(k == 3) * weights[3].z + (real)(k == 4) * weights[4].z;
}

/* The part of the potential's gradient, in grid units, that comes from the stencil's plane `z`. */
INLINE real3 plane_gradient(const Stencil *s, int z, int3 size, __global const real *potential) {
    const int3 first = wrapped(s->cell, size);
    const real z_value = z_of(s->value, z), z_slope = z_of(s->slope, z);
    uint lines[SPLINE_ORDER];
    UNROLL for (int k = 0; k < SPLINE_ORDER; k++) {
        lines[k] = (uint)(wrapped_once(first.y + k, size.y) * size.z + wrapped_once(first.z + z, size.z));
    }
    real3 gradient = (real3)0;
    UNROLL for (int x = 0; x < SPLINE_ORDER; x++) {
        const uint sheet = (uint)(wrapped_once(first.x + x, size.x) * size.y * size.z);
        real value = 0, slope = 0;
        UNROLL for (int y = 0; y < SPLINE_ORDER; y++) {
            const real point = potential[sheet + lines[y]];
            value += point * s->value[y].y;
            slope += point * s->slope[y].y;
        }
        gradient += (real3)(value * s->slope[x].x, slope * s->value[x].x, value * s->value[x].x);
    }
    return gradient * (real3)(z_value, z_value, z_slope);
}

/* The slot whose force this work-item gets, if it is among the first GATHER_ATOMS. */
INLINE int gathered_slot(void) {
    return (int)(get_group_id(0) * GATHER_ATOMS + get_local_id(0));
}

/* Every work-item must call this. Atoms are weighted as by mesh_weight(); none is if the mesh is not in use.
 */
INLINE real3 gather_force(bool uses_mesh, Weights weights, __global const real4 *slots,
                          __global const real *potential, __local real4 *parts) {
    const int3 size = INT3(weights.size);
    const uint item = (uint)get_local_id(0);
    const int slot = (int)(get_group_id(0) * GATHER_ATOMS + item / GATHER_LANES);
    const Box box = uses_mesh ? *box_in(slots, weights.box) : (Box){IDENTITY, IDENTITY};
    real3 part = (real3)0;
    if (uses_mesh && slot < weights.atom_count) {
        const real4 position = SECTION(const real4, slots, weights.points)[slot];
        const real weight = mesh_weight(weights, slots, slot, position);
        const Stencil stencil = stencil_at(position.xyz, box, size, weights.curvature);
        UNROLL for (int k = 0; k < SPLINE_ORDER / GATHER_LANES; k++) {
            /* Charges are seldom 0, and without the test the loads need not wait for the weight. */
            if (weights.power == WEIGHT_IS_CHARGE || weight != 0)
                part -= weight * plane_gradient(&stencil, k + (int)(item % GATHER_LANES), size, potential);
        }
    }
#if GATHER_LANES > 1
    parts[item] = (real4)(part, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    part = (real3)0;
    UNROLL for (int lane = 0; lane < GATHER_LANES; lane++) {
        if (item < GATHER_ATOMS)
            part += parts[item * GATHER_LANES + lane].xyz;
    }
#endif
    return transform_transposed(part * convert_real3(size), box.inverse);
}
