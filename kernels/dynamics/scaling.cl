/* A barostat's move: each molecule follows its centre, the mean of its positions, into the new box. */

/* `saved` holds all the positions, and then all the corrections. */
KERNEL(GROUP_SIZE)
save_positions(AtomRange range, __global const real4 *restrict positions,
               __global const real4 *restrict corrections, __global real4 *restrict saved) {
    const int atom = (int)get_global_id(0);
    if (atom >= range.atom_count)
        return;
    saved[atom] = positions[atom];
    if (HAS_CORRECTIONS)
        saved[range.atom_count + atom] = corrections[atom];
}

KERNEL(GROUP_SIZE)
restore_positions(AtomRange range, __global real4 *restrict positions, __global real4 *restrict corrections,
                  __global const real4 *restrict saved) {
    const int atom = (int)get_global_id(0);
    if (atom >= range.atom_count)
        return;
    vstore3(saved[atom].xyz, 0, (__global real *)(positions + atom));
    if (HAS_CORRECTIONS)
        corrections[atom] = saved[range.atom_count + atom];
}

/* `table` holds where each molecule starts in the table, then where the last one ends, then the atoms. */
KERNEL(GROUP_SIZE)
scale_molecules(Scaling work, __global const int *restrict table, __global real4 *restrict positions,
                __global real4 *restrict corrections) {
    __local mixed scratch[GROUP_SIZE];
    const int group = (int)get_group_id(0), item = (int)get_local_id(0);
    const bool is_shared = group < work.large_count;
    const int molecule =
        is_shared ? group : work.large_count + (group - work.large_count) * GROUP_SIZE + item;
    const int start = table[min(molecule, work.molecule_count)];
    const int end = table[min(molecule + 1, work.molecule_count)];
    const int first = is_shared ? start + item : start, stride = is_shared ? GROUP_SIZE : 1;

    mixed3 sum = 0;
    for (int k = first; k < end; k += stride)
        sum += convert_mixed3(positions[table[k]].xyz);
    if (is_shared) {
        sum.x = group_sum(sum.x, scratch, GROUP_SIZE);
        sum.y = group_sum(sum.y, scratch, GROUP_SIZE);
        sum.z = group_sum(sum.z, scratch, GROUP_SIZE);
    }
    const mixed3 shift =
        sum / (mixed)max(end - start, 1) * (mixed3)(work.strain_x, work.strain_y, work.strain_z);
    for (int k = first; k < end; k += stride)
        store_position(positions, corrections, table[k],
                       load_position(positions, corrections, table[k]) + shift);
}
