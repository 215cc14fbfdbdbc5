#include "bonded/tiles.h"

static cp_status write_parameters(const Tiles *tiles, Runtime *runtime, int first_place, int end_place) {
    const size_t offset = tiles->sections.parameters + 4 * runtime->real_size * (size_t)first_place;
    return cp_buffer_write_reals(&runtime->queue, &tiles->buffer, offset,
                                 4 * (size_t)(end_place - first_place), tiles->parameters[first_place]);
}

static cp_status upload(Tiles *tiles, Runtime *runtime, const Tiling *tiling) {
    TileSections *at = &tiles->sections;
    const size_t places = (size_t)tiling->tile_count * TILE_TERMS, term_bytes = places * sizeof(TileTerm);
    const size_t atom_bytes = (size_t)tiling->atom_starts[tiling->tile_count] * sizeof(TileAtom);
    const size_t start_bytes = ((size_t)tiling->tile_count + 1) * sizeof(int);
    const Section sections[] = {{&at->parameters, 4 * places * runtime->real_size},
                                {&at->atoms, atom_bytes},
                                {&at->atom_starts, start_bytes},
                                {0}};
    TRY(cp_buffer_reserve_sections(runtime, &tiles->buffer, term_bytes, sections));
    TRY(cp_buffer_write(&runtime->queue, &tiles->buffer, 0, term_bytes, tiling->terms));
    TRY(cp_buffer_write(&runtime->queue, &tiles->buffer, at->atoms, atom_bytes, tiling->atoms));
    TRY(cp_buffer_write(&runtime->queue, &tiles->buffer, at->atom_starts, start_bytes, tiling->atom_starts));
    return write_parameters(tiles, runtime, 0, (int)places);
}

static void list_terms(Tiles *tiles, const cp_bonded_set *model, TileTerm *terms) {
    const unsigned group_bit = model->term_count > 0 ? 1U << model->group : 0;
    tiles->groups |= group_bit;
    tiles->is_periodic |= model->is_periodic && model->term_count > 0;
    for (int i = 0; i < model->term_count; i++) {
        terms[i] = (TileTerm){.atom_count = (short)model->point_count,
                              .is_periodic = model->is_periodic,
                              .group_bit = group_bit};
        for (int k = 0; k < TERM_ATOMS; k++)
            terms[i].atoms[k] = model->points[i * model->point_count + smaller(k, model->point_count - 1)];
    }
}

static cp_status lay(Pool *scratch, Tiles *tiles, Runtime *runtime, BondedSet *const *sets, int set_count,
                     int atom_count) {
    cp_error *error = runtime->error;
    cp_pool_drop(&runtime->pool, tiles->first_terms);
    TRY(ALLOCATE_FOR(runtime, tiles->first_terms, set_count));
    int term_count = 0;
    for (int s = 0; s < set_count; s++) {
        tiles->first_terms[s] = term_count;
        term_count += fits_tiles(sets[s]) ? sets[s]->model.term_count : 0;
        REQUIRE(term_count <= MAX_BONDED_TERMS && atom_count <= MAX_BONDED_TERMS,
                "there may be at most %d bonded terms, on as many particles", MAX_BONDED_TERMS);
    }
    if (term_count == 0)
        return CP_OK;
    TileTerm *terms = NULL;
    TRY(ALLOCATE_IN(scratch, error, terms, term_count));
    for (int s = 0; s < set_count; s++) {
        if (fits_tiles(sets[s]))
            list_terms(tiles, &sets[s]->model, terms + tiles->first_terms[s]);
    }
    Tiling tiling;
    cp_pool_drop(&runtime->pool, tiles->places);
    TRY(ALLOCATE_FOR(runtime, tiles->places, term_count));
    TRY(cp_tiling_create(scratch, atom_count, terms, term_count, tiles->places, &tiling, error));
    tiles->count = tiling.tile_count;
    cp_pool_drop(&runtime->pool, tiles->parameters);
    TRY(ALLOCATE_FOR(runtime, tiles->parameters, tiling.tile_count * TILE_TERMS));
    for (int s = 0; s < set_count; s++)
        for (int i = 0; fits_tiles(sets[s]) && i < sets[s]->model.term_count; i++)
            cp_set_pack_term(sets[s], i, tiles->parameters[tiles->places[tiles->first_terms[s] + i]]);
    return upload(tiles, runtime, &tiling);
}

cp_status cp_tiles_lay(Tiles *tiles, Runtime *runtime, BondedSet *const *sets, int set_count,
                       int atom_count) {
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, lay(&scratch, tiles, runtime, sets, set_count, atom_count));
}

cp_status cp_tiles_update(Tiles *tiles, Runtime *runtime, const BondedSet *set, int number, int first,
                          int count) {
    int first_place = MAX_BONDED_TERMS, end_place = 0;
    for (int i = first; i < first + count; i++) {
        const int place = tiles->places[tiles->first_terms[number] + i];
        cp_set_pack_term(set, i, tiles->parameters[place]);
        first_place = smaller(first_place, place);
        end_place = larger(end_place, place + 1);
    }
    return end_place > 0 ? write_parameters(tiles, runtime, first_place, end_place) : CP_OK;
}
