/* Adds the force of one mesh to the sums. */

KERNEL(GROUP_SIZE)
gather(GatherScalars in, __global const real4 *restrict slots, __global const real *restrict potential,
       __global long *restrict force_planes, __global const ulong *restrict status) {
    __local GatherSpace space;
    if (is_raised(status, STATUS_HALT))
        return;
    const int job = (int)get_group_id(0);
    const real3 force = gather_force(job, in.weights, slots, potential, &space);
    if (get_local_id(0) < GATHER_ATOMS && any(force != (real3)0))
        add_force((ForceSums){force_planes, in.stride}, gathered_slot(job), force);
}
