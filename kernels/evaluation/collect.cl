/* Ends each evaluation: adds the sorted force sums, one Coulomb mesh's force and the tallies to the host's
 * buffers. */

INLINE long3 read_planes(__global const long *planes, int stride) {
    return (long3)(planes[0], planes[stride], planes[2 * stride]);
}

/* `fine` is what the slot has in the fine planes. */
INLINE void deliver_force(ForceSums sums, int slot, long3 fine, real3 from_mesh, __global long *host_force,
                          int host_stride) {
    long3 coarse = 0, total;
    if (*coarse_flag(sums) == *pass_number(sums))
        coarse = read_planes(sums.planes + 3 * sums.stride + slot, sums.stride);
    if (all(coarse == (long3)0) && is_ordinary(from_mesh)) {
        total = fine + convert_long3(from_mesh * FINE_SCALE);
    } else {
        real3 force = convert_real3(fine) / FINE_SCALE + convert_real3(coarse) / COARSE_SCALE +
                      SATURATED(from_mesh, COARSE_LIMIT);
        force *= fmin((real)1, (real)SATURATED_FORCE / largest_magnitude(force));
        total = convert_long3(force * FINE_SCALE);
    }
    add_long(host_force, total.x);
    add_long(host_force + host_stride, total.y);
    add_long(host_force + 2 * host_stride, total.z);
}

/* Each of the first work-items adds its share of the rows to an accumulator of its own. */
INLINE void deliver_cells(__global const mixed *cells, int row_count, int row_length, int summed_columns,
                          __global mixed *accumulators, int accumulator_count, int accumulator_step) {
    const int item = (int)get_global_id(0), workers = min((int)get_global_size(0), accumulator_count);
    if (item >= workers || item >= row_count)
        return;
    mixed sum = 0;
    for (int row = item; row < row_count; row += workers) {
        for (int column = 0; column < summed_columns; column++)
            sum += cells[(size_t)row * row_length + column];
    }
    accumulators[item * accumulator_step] += sum;
}

KERNEL(GATHER_GROUP_SIZE)
collect(CollectScalars in, __global long *restrict force_planes, __global const int *restrict atom_of_slot,
        __global const real4 *restrict slots, __global const real *restrict potential,
        __global const mixed *restrict tallies, __global long *restrict host_forces,
        __global mixed *restrict host_energies, __global mixed *restrict host_derivatives) {
    __local real4 parts[GATHER_GROUP_SIZE];
    const int slot = gathered_slot();
    const bool delivers = get_local_id(0) < GATHER_ATOMS && slot < in.weights.atom_count;
    /* These loads finish while the mesh is read. */
    const long3 summed = delivers ? read_planes(force_planes + slot, in.stride) : (long3)0;
    const int atom = delivers ? atom_of_slot[slot] : 0;
    Weights charges = in.weights;
    charges.power = WEIGHT_IS_CHARGE; /* as a constant */
    const real3 from_mesh = gather_force(HAS_MESH && in.gathers != 0, charges, slots, potential, parts);
    if (delivers)
        deliver_force((ForceSums){force_planes, in.stride}, slot, summed, from_mesh, host_forces + atom,
                      in.host_stride);
    deliver_cells(tallies, in.energy_rows, in.row_length, min(in.row_length, COLUMN_VIRIAL), host_energies,
                  in.accumulator_count, 1);
    for (int k = 0; k < in.derivative_count; k++)
        deliver_cells(SECTION(const mixed, tallies, in.derivatives) + k, in.derivative_rows,
                      in.derivative_count, 1, host_derivatives + k, in.accumulator_count,
                      in.host_derivative_count);
}
