#include "bonded/bonded.h"

/* So that the tiles' indices fit an int, and a periodicity fits a float. */
enum { MAX_TERMS = 1 << 27, MAX_PERIODICITY = 1 << 24 };

static cp_status check_periodicity(const cp_bonded_term *term, cp_error *error) {
    REQUIRE(term->atom_count != TERM_ATOMS ||
                (term->periodicity >= -MAX_PERIODICITY && term->periodicity <= MAX_PERIODICITY),
            "a torsion's periodicity may be at most %d, but one is %d", MAX_PERIODICITY, term->periodicity);
    return CP_OK;
}

static cp_status check_terms(int atom_count, const cp_bonded_term *terms, int term_count, cp_error *error) {
    REQUIRE(atom_count <= MAX_TERMS, "bonded terms allow at most %d particles, not %d", MAX_TERMS,
            atom_count);
    for (int i = 0; i < term_count; i++) {
        const cp_bonded_term *term = &terms[i];
        REQUIRE(term->atom_count >= 2 && term->atom_count <= TERM_ATOMS && term->group >= 0 &&
                    term->group <= 31,
                "bonded term %d must have 2 to 4 particles and a group from 0 to 31, not %d and %d", i,
                term->atom_count, term->group);
        for (int k = 0; k < term->atom_count; k++)
            REQUIRE(term->atoms[k] >= 0 && term->atoms[k] < atom_count,
                    "bonded term %d names particle %d of %d", i, term->atoms[k], atom_count);
        TRY(check_periodicity(term, error));
    }
    return CP_OK;
}

static void pack_parameters(const cp_bonded_term *term, double parameters[4]) {
    const bool is_torsion = term->atom_count == TERM_ATOMS;
    parameters[0] = term->strength;
    parameters[1] = is_torsion ? cos(term->ideal) : term->ideal;
    parameters[2] = is_torsion ? sin(term->periodicity < 0 ? -term->ideal : term->ideal) : 0;
    parameters[3] = is_torsion ? abs(term->periodicity) : 0;
}

static cp_status write_parameters(const Bonded *bonded, int first_place, int end_place) {
    const size_t offset = bonded->constants.parameters + 4 * bonded->runtime->real_size * (size_t)first_place;
    return cp_buffer_write_reals(&bonded->runtime->queue, &bonded->tiles, offset,
                                 4 * (size_t)(end_place - first_place), bonded->parameters[first_place]);
}

static cp_status upload(Bonded *bonded, const Tiling *tiling) {
    TileWork *work = &bonded->constants;
    const size_t places = (size_t)tiling->tile_count * TILE_TERMS, term_bytes = places * sizeof(TileTerm);
    const size_t atom_bytes = (size_t)tiling->atom_starts[tiling->tile_count] * sizeof(TileAtom);
    const size_t start_bytes = ((size_t)tiling->tile_count + 1) * sizeof(int);
    const Section sections[] = {{&work->parameters, 4 * places * bonded->runtime->real_size},
                                {&work->atoms, atom_bytes},
                                {&work->atom_starts, start_bytes},
                                {0}};
    work->tile_count = tiling->tile_count;
    TRY(cp_buffer_reserve_sections(bonded->runtime, &bonded->tiles, term_bytes, sections));
    TRY(cp_buffer_write(&bonded->runtime->queue, &bonded->tiles, 0, term_bytes, tiling->terms));
    TRY(cp_buffer_write(&bonded->runtime->queue, &bonded->tiles, work->atoms, atom_bytes, tiling->atoms));
    TRY(cp_buffer_write(&bonded->runtime->queue, &bonded->tiles, work->atom_starts, start_bytes,
                        tiling->atom_starts));
    return write_parameters(bonded, 0, (int)places);
}

static cp_status lay_tiles(Bonded *bonded, Pool *scratch, cp_error *error) {
    Pool *pool = &bonded->runtime->pool;
    Tiling tiling;
    TRY(check_terms(bonded->atom_count, bonded->terms, bonded->term_count, error));
    cp_pool_drop(pool, bonded->places);
    TRY(ALLOCATE_IN(pool, error, bonded->places, bonded->term_count));
    TRY(cp_tiling_create(scratch, bonded->atom_count, bonded->terms, bonded->term_count, bonded->places,
                         &tiling, error));
    cp_pool_drop(pool, bonded->parameters);
    TRY(ALLOCATE_IN(pool, error, bonded->parameters, tiling.tile_count * TILE_TERMS));
    for (int i = 0; i < bonded->term_count; i++) {
        pack_parameters(&bonded->terms[i], bonded->parameters[bonded->places[i]]);
        bonded->groups |= 1U << bonded->terms[i].group;
    }
    TRY(upload(bonded, &tiling));
    bonded->is_tiled = true;
    return CP_OK;
}

cp_status cp_bonded_add(Bonded *bonded, const cp_bonded_term *terms, int count, cp_error *error) {
    REQUIRE(count >= 0 && count <= MAX_TERMS - bonded->term_count, "%d more bonded terms cannot be added",
            count);
    cp_bonded_term *all = cp_pool_resize(&bonded->runtime->pool, bonded->terms,
                                         ((size_t)bonded->term_count + count + 1) * sizeof *all);
    if (all == NULL)
        return OUT_OF_MEMORY(error);
    bonded->terms = all;
    for (int k = 0; k < count; k++)
        all[bonded->term_count++] = terms[k];
    bonded->is_tiled = false;
    return CP_OK;
}

cp_status cp_bonded_update(Bonded *bonded, int first, const cp_bonded_term *terms, int count,
                           cp_error *error) {
    bonded->runtime->error = error;
    REQUIRE(first >= 0 && count >= 0 && count <= bonded->term_count - first,
            "there are no %d bonded terms from number %d on, but %d in all", count, first,
            bonded->term_count);
    for (int i = 0; i < count; i++)
        TRY(check_periodicity(&terms[i], error));
    int first_place = MAX_TERMS, end_place = 0;
    for (int i = 0; i < count; i++) {
        cp_bonded_term *term = &bonded->terms[first + i];
        term->periodicity = terms[i].periodicity;
        term->strength = terms[i].strength;
        term->ideal = terms[i].ideal;
        if (!bonded->is_tiled)
            continue;
        const int place = bonded->places[first + i];
        pack_parameters(term, bonded->parameters[place]);
        first_place = smaller(first_place, place);
        end_place = larger(end_place, place + 1);
    }
    return end_place > 0 ? write_parameters(bonded, first_place, end_place) : CP_OK;
}

static cp_status build_kernel(Bonded *bonded) {
    Runtime *runtime = bonded->runtime;
    const char *const sources[] = {cp_source_bonded_tiles, cp_source_bonded_bonded};
    const Export exports[] = {{"bonded_terms", &bonded->kernel}};
    TeamKind team; /* the best one brings the fastest atomic addition */
    TRY(cp_device_choose_team(&runtime->device, CP_LANES_BEST, &team, runtime->error));
    return cp_build_for_team(runtime, team, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_bonded_evaluate(Bonded *bonded, const BondedRequest *request, cp_error *error) {
    bonded->runtime->error = error;
    if (bonded->term_count > 0 && !bonded->is_tiled) {
        Pool scratch = {0};
        TRY(cp_pool_release_after(&scratch, lay_tiles(bonded, &scratch, error)));
    }
    TileWork work = bonded->constants;
    work.force_stride = request->force_stride;
    work.wants_forces = (request->want & CP_WANT_FORCES) != 0;
    work.wants_energy = (request->want & CP_WANT_ENERGY) != 0;
    work.groups = request->groups;
    if ((request->groups & bonded->groups) == 0 || !(work.wants_forces || work.wants_energy))
        return CP_OK;
    REQUIRE(request->positions != NULL &&
                (!work.wants_forces ||
                 (request->forces != NULL && request->force_stride >= bonded->atom_count)) &&
                (!work.wants_energy || (request->energies != NULL && request->energy_count >= 1)),
            "the buffer of positions, forces or energies is NULL or too short");
    if (bonded->kernel.handle == NULL)
        TRY(build_kernel(bonded));
    const int groups = work.wants_energy ? smaller(work.tile_count, request->energy_count) : work.tile_count;
    return LAUNCH(&bonded->runtime->queue, &bonded->kernel, groups, AS_IS(work), BUFFER(bonded->tiles),
                  MEMORY(request->positions), MEMORY_IF(work.wants_forces, request->forces),
                  MEMORY_IF(work.wants_energy, request->energies));
}
