/* A tile's terms. */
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
