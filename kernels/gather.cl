/* Adds the force of one dispersion mesh to the sums. */

KERNEL(GROUP_SIZE)
gather(__global const real4 *restrict positions, __global const real4 *restrict lj, int atom_count, int power,
       Box box, int4 size, __global const real *restrict potential, __global long *restrict force_planes,
       int stride, ulong pass, __global const ulong *restrict status) {
    const int slot = (int)get_global_id(0);
    if (slot >= atom_count || status[STATUS_HALT] == pass)
        return;
    const real4 position = positions[slot];
    const real weight = mesh_weight(position, lj, slot, power);
    if (weight != 0)
        add_force((ForceSums){force_planes, stride, pass}, slot,
                  mesh_force(position.xyz, weight, box, size.xyz, potential));
}
