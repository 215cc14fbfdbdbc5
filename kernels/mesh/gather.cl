/* Adds the force of one mesh to the sums. */

KERNEL(GATHER_GROUP_SIZE)
gather(GatherScalars in, __global const real4 *restrict slots, __global const real *restrict potential,
       __global long *restrict force_planes, __global const ulong *restrict status) {
    __local real4 parts[GATHER_GROUP_SIZE];
    const real3 force = gather_force(!is_raised(status, STATUS_HALT), in.weights, slots, potential, parts);
    if (get_local_id(0) < GATHER_ATOMS && any(force != (real3)0))
        add_force((ForceSums){force_planes, in.stride}, gathered_slot(), force);
}
