/* Where a team's results go. */

/* An array cannot be empty. */
#define DERIVATIVE_ROOM (DERIVATIVE_COUNT > 0 ? DERIVATIVE_COUNT : 1)
#define FOR_EACH_DERIVATIVE(k) UNROLL for (int k = 0; k < DERIVATIVE_COUNT; k++)

typedef struct {
    ForceSums sums;
    bool wants_forces;
    Tally tally;
    mixed derivatives[DERIVATIVE_ROOM];
    __global const int *atom_of_slot; /* and after it the slot of each atom */
    __global ulong *recording;        /* for RECORDS_PAIRS: the count, then the pairs */
    ulong recording_capacity;
} Output;

INLINE void output_force(const Output *output, int slot, real3 force) {
    if (output->wants_forces && !is_echo())
        add_force(output->sums, slot, force);
}

INLINE void record_pair(const Output *output, int slot_i, int slot_j) {
    const ulong place = take_places(output->recording, 1);
    if (place < output->recording_capacity)
        ((__global int2 *)(output->recording + 1))[place] =
            (int2)(output->atom_of_slot[slot_i], output->atom_of_slot[slot_j]);
}

/* In a fixed order. */
INLINE void write_team_sum(Team team, mixed value, __global mixed *cell, __local mixed *scratch) {
    scratch[team.lane] = value;
    UNROLL for (int step = TEAM_SIZE / 2; step > 0; step /= 2) {
        team_sync();
        if (team.lane < step)
            scratch[team.lane] = value += scratch[team.lane + step];
    }
    team_sync();
    if (team.lane == 0)
        *cell = value;
}

/* A custom potential may be finite where two atoms coincide, which a distance of zero would turn into NaN. */
INLINE real padded_square(real3 v) {
    return v.x * v.x + (v.y * v.y + (v.z * v.z + REAL(1e-20)));
}
