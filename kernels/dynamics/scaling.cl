/* A barostat's move: each molecule follows its centre, the mean of its positions, into the new box. The two
 * energies then decide whether the positions and the box stay, or come back. */

/* `saved` holds all the positions, then any corrections, then any forces. */
INLINE __global long *saved_forces(__global real4 *saved, int atom_count) {
    return (__global long *)(saved + (HAS_CORRECTIONS ? 2 : 1) * (size_t)atom_count);
}

INLINE void copy_force(int atom, __global const long *from, int from_stride, __global long *to,
                       int to_stride) {
    const long3 force = (long3)(from[atom], from[from_stride + atom], from[2 * from_stride + atom]);
    to[atom] = force.x;
    to[to_stride + atom] = force.y;
    to[2 * to_stride + atom] = force.z;
}

/* Follows each evaluation: the first work-groups add up a part of the energy each. Before the trial it also
 * saves all that a rejection brings back. */
KERNEL(GROUP_SIZE)
weigh_state(Weighing work, __global const mixed *restrict cells, __global const long *restrict forces,
            __global const real4 *restrict positions, __global const real4 *restrict corrections,
            __global real4 *restrict saved, __global MoveRecord *restrict record,
            __global StateBlock *restrict state) {
    __local mixed scratch[GROUP_SIZE];
    if (is_halted(state))
        return;
    const Results in = work.results;
    const int item = (int)get_global_id(0), part = (int)get_group_id(0);
    if (!work.is_trial && item < in.atom_count) {
        saved[item] = positions[item];
        if (HAS_CORRECTIONS)
            saved[in.atom_count + item] = corrections[item];
        if (in.force_stride > 0)
            copy_force(item, forces, in.force_stride, saved_forces(saved, in.atom_count), in.atom_count);
        if (item == 0)
            record->old_box = state->box;
    }
    if (part >= in.part_count)
        return;
    mixed sum = 0;
    for (int cell = item; cell < in.cell_count; cell += in.part_count * GROUP_SIZE)
        sum += cells[cell];
    sum = group_sum(sum, scratch, GROUP_SIZE);
    if (get_local_id(0) == 0)
        record->energies[work.is_trial][part] = sum;
}

/* A work-item loads this many atoms before it uses one, or a large molecule would wait for each in turn. */
#define LOADS_AT_ONCE 8

/* A work-item's places in the table. */
typedef struct {
    int first, end, stride;
} Share;

INLINE mixed3 sum_positions(Share share, __global const int *table, __global const real4 *positions) {
    mixed3 sum = 0;
    for (int k = share.first; k < share.end; k += LOADS_AT_ONCE * share.stride) {
        real3 loaded[LOADS_AT_ONCE];
        UNROLL for (int i = 0; i < LOADS_AT_ONCE; i++) {
            const int place = k + i * share.stride;
            loaded[i] = positions[table[place < share.end ? place : k]].xyz;
        }
        UNROLL for (int i = 0; i < LOADS_AT_ONCE; i++) {
            if (k + i * share.stride < share.end)
                sum += convert_mixed3(loaded[i]);
        }
    }
    return sum;
}

INLINE void shift_positions(Share share, mixed3 shift, __global const int *table, __global real4 *positions,
                            __global real4 *corrections) {
    for (int k = share.first; k < share.end; k += LOADS_AT_ONCE * share.stride) {
        int atoms[LOADS_AT_ONCE];
        mixed3 loaded[LOADS_AT_ONCE];
        UNROLL for (int i = 0; i < LOADS_AT_ONCE; i++) {
            const int place = k + i * share.stride;
            atoms[i] = table[place < share.end ? place : k];
            loaded[i] = load_position(positions, corrections, atoms[i]);
        }
        UNROLL for (int i = 0; i < LOADS_AT_ONCE; i++) {
            if (k + i * share.stride < share.end)
                store_position(positions, corrections, atoms[i], loaded[i] + shift);
        }
    }
}

/* `table` holds where each molecule starts in the table, then where the last one ends, then the atoms. */
KERNEL(GROUP_SIZE)
scale_molecules(Scaling work, __global const int *restrict table, __global real4 *restrict positions,
                __global real4 *restrict corrections, __global StateBlock *restrict state) {
    __local mixed scratch[GROUP_SIZE];
    if (is_halted(state))
        return;
    if (get_global_id(0) == 0)
        state->box = work.box;
    const int group = (int)get_group_id(0), item = (int)get_local_id(0);
    const bool is_shared = group < work.large_count;
    const int molecule =
        is_shared ? group : work.large_count + (group - work.large_count) * GROUP_SIZE + item;
    const int start = table[min(molecule, work.molecule_count)];
    const int end = table[min(molecule + 1, work.molecule_count)];
    const Share share = {is_shared ? start + item : start, end, is_shared ? GROUP_SIZE : 1};

    mixed3 sum = sum_positions(share, table, positions);
    if (is_shared) {
        sum.x = group_sum(sum.x, scratch, GROUP_SIZE);
        sum.y = group_sum(sum.y, scratch, GROUP_SIZE);
        sum.z = group_sum(sum.z, scratch, GROUP_SIZE);
    }
    const mixed3 shift =
        sum / (mixed)max(end - start, 1) * (mixed3)(work.strain_x, work.strain_y, work.strain_z);
    shift_positions(share, shift, table, positions, corrections);
}

/* Every work-group comes to the same decision, so none waits for another. The parts are subtracted before
 * they are added, which keeps more digits. NaN is accepted, as in OpenMM, so that the failure shows in the
 * next step. */
KERNEL(GROUP_SIZE)
judge_move(Rule rule, __global long *restrict forces, __global real4 *restrict positions,
           __global real4 *restrict corrections, __global real4 *restrict saved,
           __global MoveRecord *restrict record, __global StateBlock *restrict state) {
    __local mixed scratch[GROUP_SIZE];
    if (is_halted(state))
        return;
    const Results in = rule.results;
    const int atom = (int)get_global_id(0), part = (int)get_local_id(0);
    const mixed change = part < in.part_count ? record->energies[1][part] - record->energies[0][part] : 0;
    const mixed cost = group_sum(change, scratch, GROUP_SIZE) / rule.thermal_energy + rule.known_cost;
    const bool is_rejected = cost > rule.highest_cost;
    if (atom == 0) {
        record->outcome = (MoveOutcome){rule.number, cost > 0, !is_rejected};
        if (is_rejected)
            state->box = record->old_box;
    }
    if (!is_rejected || atom >= in.atom_count)
        return;
    vstore3(saved[atom].xyz, 0, (__global real *)(positions + atom));
    if (HAS_CORRECTIONS)
        corrections[atom] = saved[in.atom_count + atom];
    if (in.force_stride > 0)
        copy_force(atom, saved_forces(saved, in.atom_count), in.atom_count, forces, in.force_stride);
}
