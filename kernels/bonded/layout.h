/* The bonded terms, of which a work-item computes one.
 *
 * Harmonic bonds and angles and periodic torsions are in tiles of neighbours. A term puts each of its forces
 * in a slot of local memory. An atom's slots adjoin, so a tile adds to the host's buffer once for each atom.
 * Other terms are in strips, each of one set, and add their forces themselves. */
#ifndef CLUSTERPAIR_BONDED_LAYOUT_H
#define CLUSTERPAIR_BONDED_LAYOUT_H

#define TILE_TERMS 128 /* and those of a strip */
#define TERM_ATOMS 4

/* In the masks of what a launch leaves out. Those that share a bit are left out together. */
#define BIT_OF(number) (1U << (unsigned)(number) % 32)

/* The kernel reads it as two int4. */
typedef struct {
    int atoms[TERM_ATOMS]; /* a bond or an angle repeats its last */
    unsigned short slots[TERM_ATOMS];
    short atom_count, is_periodic;
    unsigned group_bit; /* zero in the padding of the last tile */
} TileTerm;

typedef struct {
    int atom;
    unsigned short first_slot, slot_count;
} TileAtom;

/* The terms start the buffer. Each has a real4 of parameters. */
typedef struct {
    Offset parameters, atoms;
    Offset atom_starts; /* of each tile, and their end */
} TileSections;

typedef struct {
    int shape; /* which of the generated functions it takes */
    int term_count, parameter_count;
    unsigned group_bit;
    int points;                      /* where its own start in that section */
    int parameters, uniforms, table; /* and among the reals */
    int set;
} Strip;

/* The strips start the buffer. */
typedef struct {
    Offset points, reals;
} StripSections;

typedef struct {
    TileSections tiles;
    StripSections strips;
    int tile_count, strip_count;
    int force_stride, derivative_stride; /* the second is zero if they are not wanted */
    int wants_forces, wants_energy;
    int slot_count, slot_stride; /* of the pair forces that it delivers */
    int first_energy;
    unsigned groups;
    unsigned omitted_sets, omitted_collectives; /* the second by the number of a force's last part */
} BondedWork;

#endif
