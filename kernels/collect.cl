/* Ends each evaluation: adds the sorted force sums, the Coulomb mesh's force and the tallied energy to the
 * host's buffers. */

typedef struct {
    __global long *forces;
    int force_stride;
    __global mixed *energies;
    int energy_count;
} HostBuffers;

/* `extra` is a force on this slot that is not in the sums yet. */
INLINE void deliver_force(ForceSums sums, int slot, real3 extra, HostBuffers host, int atom) {
    __global const long *fine = sums.planes + slot, *coarse = fine + 3 * sums.stride;
    long3 total =
        (long3)(fine[0], fine[sums.stride], fine[2 * sums.stride]) + convert_long3(extra * FINE_SCALE);
    if (*coarse_flag(sums) == sums.pass) {
        const long3 large = (long3)(coarse[0], coarse[sums.stride], coarse[2 * sums.stride]);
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
KERNEL(GROUP_SIZE)
collect(__global long *restrict force_planes, int stride, ulong pass,
        __global const int *restrict atom_of_slot, int atom_count, int gathers,
        __global const real4 *restrict positions, Box box, int4 size, __global const real *restrict potential,
        __global const mixed *restrict tallies, int row_count, __global long *restrict forces,
        int force_stride, __global mixed *restrict energies, int energy_count) {
    const HostBuffers host = {forces, force_stride, energies, energy_count};
    const int slot = (int)get_global_id(0);
    if (slot < atom_count) {
        const real4 position = positions[slot];
        const real3 from_mesh =
            gathers ? mesh_force(position.xyz, position.w, box, size.xyz, potential) : (real3)0;
        deliver_force((ForceSums){force_planes, stride, pass}, slot, from_mesh, host, atom_of_slot[slot]);
    }
    deliver_energy(tallies, row_count, host);
}
