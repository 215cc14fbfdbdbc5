/* Keeps one part's forces, and makes room for the next part's. */
KERNEL(GROUP_SIZE)
keep_forces(KeptRow kept_row, __global long *restrict forces, __global long *restrict kept,
            __global StateBlock *state) {
    const int i = (int)get_global_id(0);
    if (i >= kept_row.length || is_halted(state))
        return;
    kept[(size_t)kept_row.number * kept_row.length + i] = forces[i];
    forces[i] = 0;
}
