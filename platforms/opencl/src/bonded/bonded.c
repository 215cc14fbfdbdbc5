#include "clusterpair/bonded.h"

#include "bonded/tiling.h"
#include "device/launch.h"

#include <math.h>
#include <stdlib.h>

/* So that the tiles' indices fit an int, and a periodicity fits a float. */
enum { MAX_TERMS = 1 << 27, MAX_PERIODICITY = 1 << 24 };

struct cp_bonded {
    Runtime runtime;
    Queue queue;
    Buffer tiles;
    Kernel kernel;
    TileWork constants;
    int atom_count, term_count;
    unsigned groups;
    int *places;             /* of each term in the tiles */
    double (*parameters)[4]; /* by place */
};

static cp_status check_periodicity(const cp_bonded_term *term, cp_error *error) {
    REQUIRE(term->atom_count != TERM_ATOMS ||
                (term->periodicity >= -MAX_PERIODICITY && term->periodicity <= MAX_PERIODICITY),
            "a torsion's periodicity may be at most %d, but one is %d", MAX_PERIODICITY, term->periodicity);
    return CP_OK;
}

static cp_status check_terms(int atom_count, const cp_bonded_term *terms, int term_count, cp_error *error) {
    REQUIRE(atom_count >= 1 && atom_count <= MAX_TERMS && term_count >= 1 && term_count <= MAX_TERMS &&
                terms != NULL,
            "there must be from 1 to %d particles and bonded terms, not %d and %d", MAX_TERMS, atom_count,
            terms == NULL ? 0 : term_count);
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

static cp_status write_parameters(const cp_bonded *bonded, int first_place, int end_place) {
    const size_t offset = bonded->constants.parameters + 4 * bonded->runtime.real_size * (size_t)first_place;
    return cp_buffer_write_reals(&bonded->queue, &bonded->tiles, offset,
                                 4 * (size_t)(end_place - first_place), bonded->parameters[first_place]);
}

static cp_status upload(cp_bonded *bonded, const Tiling *tiling) {
    TileWork *work = &bonded->constants;
    const size_t places = (size_t)tiling->tile_count * TILE_TERMS, term_bytes = places * sizeof(TileTerm);
    const size_t atom_bytes = (size_t)tiling->atom_starts[tiling->tile_count] * sizeof(TileAtom);
    const size_t start_bytes = ((size_t)tiling->tile_count + 1) * sizeof(int);
    const Section sections[] = {{&work->parameters, 4 * places * bonded->runtime.real_size},
                                {&work->atoms, atom_bytes},
                                {&work->atom_starts, start_bytes},
                                {0}};
    work->tile_count = tiling->tile_count;
    TRY(cp_buffer_reserve_sections(&bonded->runtime, &bonded->tiles, term_bytes, sections));
    TRY(cp_buffer_write(&bonded->queue, &bonded->tiles, 0, term_bytes, tiling->terms));
    TRY(cp_buffer_write(&bonded->queue, &bonded->tiles, work->atoms, atom_bytes, tiling->atoms));
    TRY(cp_buffer_write(&bonded->queue, &bonded->tiles, work->atom_starts, start_bytes, tiling->atom_starts));
    return write_parameters(bonded, 0, (int)places);
}

static cp_status set_up(cp_bonded *bonded, const cp_host *host, const cp_bonded_term *terms, Tiling *tiling,
                        cp_error *error) {
    TRY(cp_runtime_create(host, CP_LANES_BEST, &bonded->runtime, error));
    TRY(cp_queue_borrow(&bonded->runtime, host->queue, &bonded->queue));
    TRY(ALLOCATE(error, bonded->places, bonded->term_count));
    TRY(cp_tiling_create(bonded->atom_count, terms, bonded->term_count, bonded->places, tiling, error));
    TRY(ALLOCATE(error, bonded->parameters, tiling->tile_count * TILE_TERMS));
    for (int i = 0; i < bonded->term_count; i++) {
        pack_parameters(&terms[i], bonded->parameters[bonded->places[i]]);
        bonded->groups |= 1U << terms[i].group;
    }
    return upload(bonded, tiling);
}

cp_status cp_bonded_create(const cp_host *host, int atom_count, const cp_bonded_term *terms, int term_count,
                           cp_bonded **bonded, cp_error *error) {
    cp_bonded *created = NULL;
    Tiling tiling = {0};
    *bonded = NULL;
    TRY(check_terms(atom_count, terms, term_count, error));
    TRY(ALLOCATE(error, created, 1));
    created->atom_count = atom_count;
    created->term_count = term_count;
    const cp_status status = set_up(created, host, terms, &tiling, error);
    cp_tiling_free(&tiling);
    if (status == CP_OK)
        *bonded = created;
    else
        cp_bonded_destroy(created);
    return status;
}

void cp_bonded_destroy(cp_bonded *bonded) {
    if (bonded == NULL)
        return;
    cp_queue_release(&bonded->queue);
    cp_kernel_release(&bonded->kernel);
    cp_buffer_release(&bonded->runtime, &bonded->tiles);
    free(bonded->places);
    free(bonded->parameters);
    free(bonded);
}

cp_status cp_bonded_update(cp_bonded *bonded, int first, const cp_bonded_term *terms, int count,
                           cp_error *error) {
    bonded->runtime.error = error;
    REQUIRE(first >= 0 && count >= 0 && count <= bonded->term_count - first,
            "there are no %d bonded terms from number %d on, but %d in all", count, first,
            bonded->term_count);
    for (int i = 0; i < count; i++)
        TRY(check_periodicity(&terms[i], error));
    int first_place = MAX_TERMS, end_place = 0;
    for (int i = 0; i < count; i++) {
        const int place = bonded->places[first + i];
        pack_parameters(&terms[i], bonded->parameters[place]);
        first_place = smaller(first_place, place);
        end_place = larger(end_place, place + 1);
    }
    return count > 0 ? write_parameters(bonded, first_place, end_place) : CP_OK;
}

cp_status cp_bonded_evaluate(cp_bonded *bonded, const cp_bonded_request *request, cp_error *error) {
    bonded->runtime.error = error;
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
    if (bonded->kernel.handle == NULL) {
        const char *const sources[] = {cp_source_bonded_tiles, cp_source_bonded_bonded};
        const Export exports[] = {{"bonded_terms", &bonded->kernel}};
        TRY(cp_build(&bonded->runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)}));
    }
    const int groups = work.wants_energy ? smaller(work.tile_count, request->energy_count) : work.tile_count;
    return LAUNCH(&bonded->queue, &bonded->kernel, groups, AS_IS(work), BUFFER(bonded->tiles),
                  MEMORY(request->positions), MEMORY_IF(work.wants_forces, request->forces),
                  MEMORY_IF(work.wants_energy, request->energies));
}
