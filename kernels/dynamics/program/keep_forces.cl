/* Keeps one group's forces, and makes room for the next group's. */
KERNEL(GROUP_SIZE) keep_forces(int count, __global long *restrict forces, __global long *restrict copy) {
    const int i = (int)get_global_id(0);
    if (i >= count)
        return;
    copy[i] = forces[i];
    forces[i] = 0;
}
