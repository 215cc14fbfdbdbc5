/* Adds the force of one dispersion mesh to the sums. */

KERNEL(GATHER_GROUP_SIZE)
gather(__global const real4 *restrict positions, ClusterSections clusters, int atom_count, int power, Box box,
       int4 size, __global const real *restrict potential, __global long *restrict force_planes, int stride,
       ulong pass, __global const ulong *restrict status) {
    __local real4 parts[GATHER_GROUP_SIZE];
    __global const real4 *lj = SECTION(const real4, positions, clusters.lj);
    const bool holds = status[STATUS_HALT] != pass;
    const real3 force =
        gather_force(holds, positions, lj, atom_count, power, box, size.xyz, potential, parts);
    if (get_local_id(0) < GATHER_ATOMS && any(force != (real3)0))
        add_force((ForceSums){force_planes, stride, pass}, gathered_slot(), force);
}
