/* Ends each evaluation: adds the sorted force sums, the Coulomb mesh's force and the tallied energy to the
 * host's buffers. */

typedef struct {
    __global long *forces;
    int force_stride;
    __global mixed *energies;
    int energy_count;
} HostBuffers;

INLINE long3 read_planes(__global const long *planes, int stride) {
    return (long3)(planes[0], planes[stride], planes[2 * stride]);
}

/* `total` is the slot's force without what is in the coarse planes. */
INLINE void deliver_force(ForceSums sums, int slot, long3 total, HostBuffers host, int atom) {
    if (*coarse_flag(sums) == sums.pass) {
        const long3 large = read_planes(sums.planes + 3 * sums.stride + slot, sums.stride);
        if (any(large != (long3)0)) {
            real3 force = convert_real3(total) / FINE_SCALE + convert_real3(large) / COARSE_SCALE;
            force *= fmin((real)1, (real)SATURATED_FORCE / largest_magnitude(force));
            total = convert_long3(force * FINE_SCALE);
        }
    }
    add_long(host.forces + atom, total.x);
    add_long(host.forces + host.force_stride + atom, total.y);
    add_long(host.forces + 2 * host.force_stride + atom, total.z);
}

INLINE void deliver_energy(__global const mixed *tallies, int row_count, HostBuffers host) {
    const int item = (int)get_global_id(0), workers = min((int)get_global_size(0), host.energy_count);
    if (item >= workers || item >= row_count)
        return;
    mixed energy = 0;
    for (int row = item; row < row_count; row += workers)
        energy += tallies[row];
    host.energies[item] += energy;
}

/* `atom_count` is 0 if no forces are wanted, and `row_count` if no energy is. */
KERNEL(GATHER_GROUP_SIZE)
collect(__global long *restrict force_planes, int stride, ulong pass,
        __global const int *restrict atom_of_slot, int atom_count, int gathers,
        __global const real4 *restrict positions, Box box, int4 size, __global const real *restrict potential,
        __global const mixed *restrict tallies, int row_count, __global long *restrict forces,
        int force_stride, __global mixed *restrict energies, int energy_count) {
    __local real4 parts[GATHER_GROUP_SIZE];
    const HostBuffers host = {forces, force_stride, energies, energy_count};
    const int slot = gathered_slot();
    const bool delivers = get_local_id(0) < GATHER_ATOMS && slot < atom_count;
    /* These loads finish while the mesh is read. */
    const long3 summed = delivers ? read_planes(force_planes + slot, stride) : (long3)0;
    const int atom = delivers ? atom_of_slot[slot] : 0;
    const real3 from_mesh = gather_force(gathers != 0, positions, positions, atom_count, WEIGHT_IS_CHARGE,
                                         box, size.xyz, potential, parts);
    if (delivers)
        deliver_force((ForceSums){force_planes, stride, pass}, slot,
                      summed + convert_long3(from_mesh * FINE_SCALE), host, atom);
    deliver_energy(tallies, row_count, host);
}
