#include "bonded/tiling.h"

#include <string.h>

/* A molecule's atoms are numbered along it, so terms with a like second atom share their others. */
static void sort_by_second_atom(int atom_count, const TileTerm *terms, int term_count, int *starts,
                                int *order) {
    for (int i = 0; i < term_count; i++)
        starts[terms[i].atoms[1] + 1]++;
    for (int atom = 0; atom < atom_count; atom++)
        starts[atom + 1] += starts[atom];
    for (int i = 0; i < term_count; i++)
        order[starts[terms[i].atoms[1]]++] = i;
    memset(starts, 0, ((size_t)atom_count + 1) * sizeof *starts);
}

/* Terms of one kind go together, so that neighbouring work-items take the same branch. */
static void fill_tile(const TileTerm *terms, const int *members, int count, int tile, int *places,
                      Tiling *tiling) {
    int place = tile * TILE_TERMS;
    for (int size = TERM_ATOMS; size >= 2; size--) {
        for (int i = 0; i < count; i++) {
            const TileTerm *term = &terms[members[i]];
            if (term->atom_count != size)
                continue;
            tiling->terms[place] = *term;
            places[members[i]] = place++;
        }
    }
}

/* `numbers` is all zero before and after. In between it has each atom's place in the tile, plus one. */
static void give_out_slots(Tiling *tiling, int tile, int *numbers) {
    TileTerm *terms = tiling->terms + tile * TILE_TERMS;
    TileAtom *atoms = tiling->atoms + tiling->atom_starts[tile];
    int count = 0;
    for (int i = 0; i < TILE_TERMS; i++) {
        for (int k = 0; k < terms[i].atom_count; k++) {
            const int atom = terms[i].atoms[k];
            if (numbers[atom] == 0) {
                atoms[count].atom = atom;
                numbers[atom] = ++count;
            }
            terms[i].slots[k] = atoms[numbers[atom] - 1].slot_count++;
        }
    }
    for (int i = 1; i < count; i++)
        atoms[i].first_slot = atoms[i - 1].first_slot + atoms[i - 1].slot_count;
    for (int i = 0; i < TILE_TERMS; i++)
        for (int k = 0; k < terms[i].atom_count; k++)
            terms[i].slots[k] += atoms[numbers[terms[i].atoms[k]] - 1].first_slot;
    for (int i = 0; i < count; i++)
        numbers[atoms[i].atom] = 0;
    tiling->atom_starts[tile + 1] = tiling->atom_starts[tile] + count;
}

cp_status cp_tiling_create(Pool *pool, int atom_count, const TileTerm *terms, int term_count, int *places,
                           Tiling *tiling, cp_error *error) {
    *tiling = (Tiling){.tile_count = divide_up(term_count, TILE_TERMS)};
    TRY(ALLOCATE_IN(pool, error, tiling->terms, tiling->tile_count * TILE_TERMS));
    TRY(ALLOCATE_IN(pool, error, tiling->atoms, term_count * TERM_ATOMS));
    TRY(ALLOCATE_IN(pool, error, tiling->atom_starts, tiling->tile_count + 1));
    int *order = NULL;
    TRY(ALLOCATE_IN(pool, error, order, term_count + atom_count + 1));
    int *by_atom = order + term_count;
    sort_by_second_atom(atom_count, terms, term_count, by_atom, order);
    for (int tile = 0; tile < tiling->tile_count; tile++) {
        const int first = tile * TILE_TERMS;
        fill_tile(terms, order + first, smaller(TILE_TERMS, term_count - first), tile, places, tiling);
        give_out_slots(tiling, tile, by_atom);
    }
    return CP_OK;
}
