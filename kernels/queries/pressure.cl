/* The molecular pressure times the volume: the atoms' virial, less the part that acts inside molecules, plus
 * the molecules' flow of momentum. Each work-group leaves one row of nine numbers. */

/* A molecule's sums. Its positions count from its first atom, which keeps them small. */
#define FORCE 0
#define WEIGHTED_POSITION 3
#define MOMENTUM 6
#define WEIGHT 9
#define MASS 10
#define SUM_COUNT 11

INLINE void add_outer(mixed *tensor, const mixed *left, const mixed *right, mixed scale) {
    UNROLL for (int k = 0; k < 9; k++) {
        tensor[k] += scale * left[k / 3] * right[k % 3];
    }
}

INLINE void add_virial_rows(mixed *tensor, __global const mixed *tallies, int count) {
    for (int row = (int)get_global_id(0); row < count; row += (int)get_global_size(0)) {
        __global const mixed *virial = tallies + (size_t)row * COLUMN_COUNT + COLUMN_VIRIAL;
        UNROLL for (int k = 0; k < 9; k++) {
            tensor[k] += virial[k / 3 == k % 3 ? k / 3 : 2 + k / 3 + k % 3];
        }
    }
}

INLINE void check_ties(__global const Box *box, __global const int2 *ties, int count,
                       __global const real4 *positions, __global int *broken_tie) {
    for (int k = (int)get_global_id(0); k < count; k += (int)get_global_size(0)) {
        const real3 raw = positions[ties[k].x].xyz - positions[ties[k].y].xyz;
        if (any(image_near(raw, (real3)0, *box) != raw))
            atomic_max(broken_tie, k + 1);
    }
}

/* The large molecules come first. `work` starts with the pair forces. */
KERNEL(GROUP_SIZE)
pressure(PressureScalars in, __global const int *restrict starts, __global const real4 *restrict positions,
         __global const mixed *restrict velocities, __global const mixed *restrict tallies,
         __global const real4 *restrict slots, __global long *work) {
    __local mixed scratch[GROUP_SIZE];
    __global const int *atoms = SECTION(const int, starts, in.atoms);
    const int group = (int)get_group_id(0), item = (int)get_local_id(0);
    const bool is_large = group < in.large_count;
    const int molecule = is_large ? group : in.large_count + (group - in.large_count) * GROUP_SIZE + item;
    const int start = starts[min(molecule, in.molecule_count)],
              end = starts[min(molecule + 1, in.molecule_count)];
    mixed tensor[9] = {0}, sums[SUM_COUNT] = {0};
    for (int k = start + (is_large ? item : 0); k < end; k += is_large ? GROUP_SIZE : 1) {
        const int atom = atoms[k];
        const real3 offset = positions[atom].xyz - positions[atoms[start]].xyz;
        const mixed mass = SECTION(const mixed, starts, in.masses)[atom],
                    weight = in.weighs_masses ? mass : 1;
        const mixed arm[3] = {offset.x, offset.y, offset.z};
        mixed force[3];
        UNROLL for (int axis = 0; axis < 3; axis++) {
            force[axis] = (mixed)work[axis * in.force_stride + atom] / (mixed)FINE_SCALE;
            sums[FORCE + axis] += force[axis];
            sums[WEIGHTED_POSITION + axis] += weight * arm[axis];
            sums[MOMENTUM + axis] += in.has_velocities ? mass * velocities[4 * atom + axis] : 0;
        }
        sums[WEIGHT] += weight;
        sums[MASS] += mass;
        add_outer(tensor, force, arm, -1);
    }
    if (is_large) {
        UNROLL for (int k = 0; k < SUM_COUNT; k++) {
            const mixed sum = group_sum(sums[k], scratch, GROUP_SIZE);
            sums[k] = item == 0 ? sum : 0;
        }
    }
    add_outer(tensor, sums + FORCE, sums + WEIGHTED_POSITION, sums[WEIGHT] > 0 ? 1 / sums[WEIGHT] : 0);
    add_outer(tensor, sums + MOMENTUM, sums + MOMENTUM, sums[MASS] > 0 ? 1 / sums[MASS] : 0);
    add_virial_rows(tensor, tallies, in.tally_rows);
    check_ties(box_in(slots, in.box), SECTION(const int2, starts, in.ties), in.tie_count, positions,
               SECTION(int, work, in.broken_tie));
    UNROLL for (int k = 0; k < 9; k++) {
        const mixed sum = group_sum(tensor[k], scratch, GROUP_SIZE);
        if (item == 0)
            SECTION(mixed, work, in.rows)[9 * group + k] = sum;
    }
}
