/* Ends each evaluation: adds the sorted force sums, one Coulomb mesh's force and the tallies to the host's
 * buffers. */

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
