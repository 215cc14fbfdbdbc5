/* A work-group takes a chain of a collective force, a strip or a tile. They come in that order, the slowest
 * first. Work-groups past the tiles deliver pair forces. */
#define IS_PLAIN (!HAS_CHAINS && !HAS_STRIPS && !HAS_PERIODIC_TILES)

INLINE void add_group_sum(mixed value, __global mixed *sum, __local mixed *scratch) {
    value = group_sum(value, scratch, TILE_TERMS);
    if (get_local_id(0) == 0)
        *sum += value;
}

KERNEL(TILE_TERMS)
bonded_terms(BondedWork work, __global const TileTerm *restrict terms,
             __global const real4 *restrict positions, __global long *restrict forces,
             __global mixed *restrict energies, __global long *restrict force_planes,
             __global const int *restrict atom_of_slot
#if !IS_PLAIN
             ,
             __global StateBlock *state, __global const Strip *restrict strips,
             __global mixed *restrict derivatives
#endif
#if HAS_CHAINS
             ,
             ChainWork chains, __global const Job *restrict jobs, __global Row *rows
#endif
) {
    __local real slots[TILE_SLOTS][3];
    __local mixed scratch[TILE_TERMS];
#if IS_PLAIN
    __global const Box *box = 0;
#else
    __global const Box *box = &state->box;
#endif
    const int group = (int)get_group_id(0), group_count = (int)get_num_groups(0);
    __global mixed *accumulator = energies + work.first_energy + group;
    mixed energy = 0;
    int job = group;
#if HAS_CHAINS
    __local Exchange exchange;
    const Memory memory = {(__global const char *)jobs,
                           SECTION(const Part, jobs, chains.parts),
                           positions,
                           rows,
                           box,
                           work.wants_forces ? forces : 0,
                           work.force_stride};
    job = run_chains(work, chains.heads, memory, accumulator, derivatives + group * work.derivative_stride,
                     &exchange);
#endif
#if HAS_STRIPS
    const bool has_strip = job < work.strip_count;
    mixed rates[DERIVATIVE_COUNT + 1] = {0};
    for (; job < work.strip_count; job += group_count)
        energy += run_strip(work, strips, job, positions, box, forces, rates);
    if (DERIVATIVE_COUNT > 0 && work.derivative_stride > 0 && has_strip) {
        UNROLL for (int k = 0; k < DERIVATIVE_COUNT; k++) {
            add_group_sum(rates[k], derivatives + group * work.derivative_stride + k, scratch);
        }
    }
    job -= work.strip_count;
#endif
    for (; job < work.tile_count; job += group_count)
        energy += run_tile(work, terms, job, positions, box, forces, slots);
    const int slot = (job - work.tile_count) * TILE_TERMS + (int)get_local_id(0);
    if (slot < work.slot_count)
        deliver_force((ForceSums){force_planes, work.slot_stride}, slot,
                      read_planes(force_planes + slot, work.slot_stride), (real3)0,
                      forces + atom_of_slot[slot], work.force_stride);
    if (work.wants_energy)
        add_group_sum(energy, accumulator, scratch);
}
