/* Ends each evaluation: adds the sorted force sums, one Coulomb mesh's force and the tallies to the host's
 * buffers. */

typedef struct {
    __global const mixed *tallies;
    __global mixed *host_energies, *host_derivatives;
} Collection;

/* Each of the first work-items adds its share of the rows to an accumulator of its own. */
INLINE void deliver_cells(int job, CollectScalars in, __global const mixed *cells, int row_count,
                          int row_length, int summed_columns, __global mixed *accumulators,
                          int accumulator_step) {
    const int item = job * GROUP_SIZE + (int)get_local_id(0),
              workers = min(in.job_count * GROUP_SIZE, in.accumulator_count);
    if (item >= workers || item >= row_count)
        return;
    mixed sum = 0;
    for (int row = item; row < row_count; row += workers) {
        for (int column = 0; column < summed_columns; column++)
            sum += cells[(size_t)row * row_length + column];
    }
    accumulators[item * accumulator_step] += sum;
}

INLINE void deliver_tallies(int job, CollectScalars in, Collection all) {
    deliver_cells(job, in, all.tallies, in.energy_rows, in.row_length, min(in.row_length, COLUMN_VIRIAL),
                  all.host_energies, 1);
    for (int k = 0; k < in.derivative_count; k++)
        deliver_cells(job, in, SECTION(const mixed, all.tallies, in.derivatives) + k, in.derivative_rows,
                      in.derivative_count, 1, all.host_derivatives + k, in.host_derivative_count);
}

INLINE bool delivers_force(int job, CollectScalars in) {
    return get_local_id(0) < GATHER_ATOMS && gathered_slot(job) < in.weights.atom_count;
}

INLINE real3 force_of_mesh(int job, CollectScalars in, __global const real4 *slots,
                           __global const real *potential, __local GatherSpace *space) {
    in.weights.power = WEIGHT_IS_CHARGE; /* as a constant */
    return HAS_MESH && in.gathers ? gather_force(job, in.weights, slots, potential, space) : (real3)0;
}

#if !IS_JOINT
KERNEL(GROUP_SIZE)
collect(CollectScalars in, __global long *restrict force_planes, __global const int *restrict atom_of_slot,
        __global const real4 *restrict slots, __global const real *restrict potential,
        __global const mixed *restrict tallies, __global long *restrict host_forces,
        __global mixed *restrict host_energies, __global mixed *restrict host_derivatives,
        __global const ulong *restrict status) {
    __local GatherSpace space;
    /* As in convolve.cl, only a large system gets the status. */
    if (GATHERS_FROM_TILE && is_raised(status, STATUS_HALT))
        return;
    const int job = (int)get_group_id(0), slot = gathered_slot(job);
    const bool delivers = delivers_force(job, in);
    /* These loads finish while the mesh is read. */
    const long3 summed = delivers ? read_planes(force_planes + slot, in.stride) : (long3)0;
    const int atom = delivers ? atom_of_slot[slot] : 0;
    const real3 from_mesh = force_of_mesh(job, in, slots, potential, &space);
    if (delivers)
        deliver_force((ForceSums){force_planes, in.stride}, slot, summed, from_mesh, host_forces + atom,
                      in.host_stride);
    deliver_tallies(job, in, (Collection){tallies, host_energies, host_derivatives});
}
#endif
