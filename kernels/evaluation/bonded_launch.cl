/* A work-group takes a chain of a collective force, a strip or a tile. They come in that order, the slowest
 * first. Work-groups past the tiles deliver pair forces. */
#define IS_PLAIN (!HAS_CHAINS && !HAS_STRIPS && !HAS_PERIODIC_TILES)

INLINE void add_group_sum(mixed value, __global mixed *sum, __local mixed *scratch) {
    value = group_sum(value, scratch, TILE_TERMS);
    if (get_local_id(0) == 0)
        *sum += value;
}

typedef struct {
    real slots[TILE_SLOTS][3];
    mixed scratch[TILE_TERMS];
} BondedSpace;

typedef struct {
    __global const TileTerm *terms;
    __global const Strip *strips;
    __global const real4 *positions;
    __global const Box *box;
    __global long *forces;
    __global mixed *derivatives; /* the work-group's own */
} BondedMemory;

/* Takes every `step`th of the strips and then the tiles, from *job on, and leaves that counting from their
 * end. Returns the work-item's energy. */
INLINE mixed run_bonded_jobs(int *job, int step, BondedWork work, BondedMemory memory,
                             __local BondedSpace *space) {
    mixed energy = 0;
#if HAS_STRIPS
    const bool has_strip = *job < work.strip_count;
    mixed rates[BONDED_DERIVATIVES + 1] = {0};
    for (; *job < work.strip_count; *job += step)
        energy += run_strip(work, memory.strips, *job, memory.positions, memory.box, memory.forces, rates);
    if (BONDED_DERIVATIVES > 0 && work.derivative_stride > 0 && has_strip) {
        UNROLL for (int k = 0; k < BONDED_DERIVATIVES; k++) {
            add_group_sum(rates[k], memory.derivatives + k, space->scratch);
        }
    }
    *job -= work.strip_count;
#endif
    for (; *job < work.tile_count; *job += step)
        energy +=
            run_tile(work, memory.terms, *job, memory.positions, memory.box, memory.forces, space->slots);
    *job -= work.tile_count;
    return energy;
}

#if !IS_JOINT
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
    __local BondedSpace space;
    const int group = (int)get_group_id(0), group_count = (int)get_num_groups(0);
    __global mixed *accumulator = energies + work.first_energy + group;
    BondedMemory own = {.terms = terms, .positions = positions, .forces = forces};
#if !IS_PLAIN
    own.strips = strips;
    own.box = &state->box;
    own.derivatives = derivatives + group * work.derivative_stride;
#endif
    int job = group;
#if HAS_CHAINS
    __local Exchange exchange;
    const Memory memory = {(__global const char *)jobs,
                           SECTION(const Part, jobs, chains.parts),
                           positions,
                           rows,
                           own.box,
                           work.wants_forces ? forces : 0,
                           work.force_stride};
    job = run_chains(work, chains.heads, memory, accumulator, own.derivatives, &exchange);
#endif
    const mixed energy = run_bonded_jobs(&job, group_count, work, own, &space);
    const int slot = job * TILE_TERMS + (int)get_local_id(0);
    if (slot < work.slot_count)
        deliver_force((ForceSums){force_planes, work.slot_stride}, slot,
                      read_planes(force_planes + slot, work.slot_stride), (real3)0,
                      forces + atom_of_slot[slot], work.force_stride);
    if (work.wants_energy)
        add_group_sum(energy, accumulator, space.scratch);
}
#endif
