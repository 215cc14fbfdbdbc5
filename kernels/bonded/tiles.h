/* The bonded terms, in tiles of neighbours. A work-item computes one term, and puts each of its forces in a
 * slot of local memory. An atom's slots adjoin, so a tile adds to the host's buffer once for each atom. */
#ifndef CLUSTERPAIR_TILES_H
#define CLUSTERPAIR_TILES_H

#define TILE_TERMS 128
#define TERM_ATOMS 4

/* The kernel reads it as two int4. */
typedef struct {
    int atoms[TERM_ATOMS]; /* a bond or an angle repeats its last */
    unsigned short slots[TERM_ATOMS];
    int atom_count;
    unsigned group_bit; /* zero in the padding of the last tile */
} TileTerm;

typedef struct {
    int atom;
    unsigned short first_slot, slot_count;
} TileAtom;

/* The terms start the buffer. Each has a real4 of parameters: the strength and the ideal value, or for a
 * torsion the strength, the cosine and sine of the phase, and the periodicity. */
typedef struct {
    Offset parameters, atoms;
    Offset atom_starts; /* of each tile, and their end */
    int tile_count, force_stride, wants_forces, wants_energy;
    unsigned groups;
} TileWork;

#endif
