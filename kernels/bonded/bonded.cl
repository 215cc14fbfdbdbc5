/* All the bonded terms. The strips come first, because they take longest. Work-groups past the tiles deliver
 * pair forces. */
#define TILE_SLOTS (TERM_ATOMS * TILE_TERMS)

/* Three jobs add an atom's force, one for each axis. A job beyond the tile's last gets the last atom. */
INLINE TileAtom target_of(__global const TileAtom *atoms, int2 range, int job) {
    return atoms[min(range.x + job / 3, range.y - 1)];
}

/* Returns the energy of this work-item's term. */
INLINE real run_tile(BondedWork work, __global const TileTerm *terms, int tile,
                     __global const real4 *positions, __global const Box *box, __global long *forces,
                     __local real (*slots)[3]) {
    const int item = (int)get_local_id(0), index = tile * TILE_TERMS + item;
    const int4 atoms = ((__global const int4 *)terms)[2 * index];
    const int4 rest = ((__global const int4 *)terms)[2 * index + 1];
    const real4 parameters = SECTION(const real4, terms, work.tiles.parameters)[index];
    const int2 range = vload2(0, SECTION(const int, terms, work.tiles.atom_starts) + tile);
    const real3 at[TERM_ATOMS] = {positions[atoms.x].xyz, positions[atoms.y].xyz, positions[atoms.z].xyz,
                                  positions[atoms.w].xyz};
    /* Each target is fetched a turn ahead, so that the sums wait for no load. */
    __global const TileAtom *targets = SECTION(const TileAtom, terms, work.tiles.atoms);
    TileAtom next = target_of(targets, range, item);
    const ushort4 own = as_ushort4(rest.xy);
    const int places[TERM_ATOMS] = {own.x, own.y, own.z, own.w}, atom_count = as_short2(rest.z).x;
    real3 arms[TERM_ATOMS - 1], pushes[TERM_ATOMS] = {(real3)0, (real3)0, (real3)0, (real3)0};
    const bool counts = rest.w & work.groups;
    find_arms(at, TERM_ATOMS, HAS_PERIODIC_TILES && counts && as_short2(rest.z).y, box, arms);
    real energy = 0;
    if (counts)
        energy = atom_count == 4   ? periodic_torsion(arms, parameters, pushes)
                 : atom_count == 3 ? harmonic_angle(arms, parameters, pushes)
                                   : harmonic_bond(arms, parameters, pushes);
    if (!work.wants_forces)
        return energy;
    UNROLL for (int i = 0; i < TERM_ATOMS; i++) {
        if (i < atom_count)
            vstore3(pushes[i], 0, slots[places[i]]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int job = item; job < 3 * (range.y - range.x); job += TILE_TERMS) {
        const TileAtom target = next;
        next = target_of(targets, range, job + TILE_TERMS);
        real sum = 0;
        for (int k = 0; k < target.slot_count; k++)
            sum += slots[target.first_slot + k][job % 3];
        add_long(forces + target.atom + job % 3 * work.force_stride, to_host_force(sum));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return energy;
}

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
#if HAS_STRIPS || HAS_PERIODIC_TILES
             ,
             __global StateBlock *states, __global const Strip *restrict strips,
             __global mixed *restrict derivatives
#endif
) {
    __local real slots[TILE_SLOTS][3];
    __local mixed scratch[TILE_TERMS];
#if HAS_STRIPS || HAS_PERIODIC_TILES
    __global const Box *box = &state_of(states)->box;
#else
    __global const Box *box = 0;
#endif
    const int group = (int)get_group_id(0), group_count = (int)get_num_groups(0);
    mixed energy = 0;
    int job = group;
#if HAS_STRIPS
    mixed rates[DERIVATIVE_COUNT + 1] = {0};
    for (; job < work.strip_count; job += group_count)
        energy += run_strip(work, strips, job, positions, box, forces, rates);
    if (DERIVATIVE_COUNT > 0 && work.derivative_stride > 0 && group < work.strip_count) {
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
        add_group_sum(energy, energies + group, scratch);
}
