/* Keeps one part's forces, and makes room for the next part's. */
KERNEL(GROUP_SIZE)
keep_forces(KeptRow kept_row, __global long *restrict forces, __global long *restrict kept) {
    const int i = (int)get_global_id(0);
    if (i >= kept_row.length)
        return;
    kept[(size_t)kept_row.number * kept_row.length + i] = forces[i];
    forces[i] = 0;
}
