/* The settings and the state of a bath's Nose-Hoover chains. */
#include "dynamics/bath.h"

#include "clusterpair/simulation.h"

#include <limits.h>
#include <string.h>

_Static_assert(CP_MAX_CHAIN_WEIGHTS == CHAIN_WEIGHTS, "the interface and the kernels must agree");

static const Queue *queue_of(const cp_bath *bath, cp_error *error) {
    return queue_for(bath->step->atoms.runtime, error);
}

static int count_chains(const cp_bath *bath) {
    return 2 * bath->work.subsystem_count;
}

static size_t count_beads(const cp_bath *bath) {
    return (size_t)count_chains(bath) * bath->longest_chain;
}

static cp_status read_chain(const cp_bath *bath, const cp_chain *given, Chain *chain, cp_error *error) {
    *chain = (Chain){0};
    if (given->degrees_of_freedom <= 0)
        return CP_OK;
    REQUIRE(given->length >= 1 && given->length <= bath->longest_chain,
            "a chain must have 1 to %d beads, but one has %d", bath->longest_chain, given->length);
    REQUIRE(given->substeps >= 0 && given->substeps <= INT_MAX / CHAIN_WEIGHTS && given->weight_count >= 1 &&
                given->weight_count <= CHAIN_WEIGHTS,
            "a chain cannot take %d substeps of %d parts", given->substeps, given->weight_count);
    *chain = (Chain){given->thermal_energy,
                     given->frequency,
                     given->degrees_of_freedom,
                     given->length,
                     given->substeps,
                     given->weight_count,
                     {0}};
    memcpy(chain->weights, given->weights, given->weight_count * sizeof *given->weights);
    return CP_OK;
}

static cp_status set_chain(cp_bath *bath, int k, const Chain *chain, cp_error *error) {
    enum { NUMBERS = sizeof(Chain) / sizeof(double) };
    if (memcmp((const char *)chain, (const char *)&bath->chains[k], sizeof *chain) == 0)
        return CP_OK;
    const Queue *queue = queue_of(bath, error);
    const size_t size = queue->runtime->mixed_size;
    TRY(cp_buffer_write_narrowed(queue, &bath->buffer, bath->work.chains + size * NUMBERS * k, NUMBERS, size,
                                 (const double *)chain));
    bath->chains[k] = *chain;
    return CP_OK;
}

cp_status cp_bath_set_chains(cp_bath *bath, const cp_chain *chains, cp_error *error) {
    for (int k = 0; k < count_chains(bath); k++) {
        Chain chain;
        TRY(read_chain(bath, &chains[k], &chain, error));
        TRY(set_chain(bath, k, &chain, error));
    }
    return CP_OK;
}

cp_status cp_bath_check_chains(const cp_bath *bath, cp_error *error) {
    REQUIRE(bath->pair_count == 0 || count_chains(bath) > 0,
            "a Nose-Hoover step needs its pairs in subsystems");
    for (int k = 0; k < count_chains(bath); k++) {
        const Chain *chain = &bath->chains[k];
        REQUIRE(chain->degrees_of_freedom == 0 || (chain->thermal_energy > 0 && chain->frequency > 0),
                "Nose-Hoover thermostat %d needs a positive %stemperature and collision frequency", k / 2,
                k % 2 != 0 ? "relative " : "");
    }
    return CP_OK;
}

cp_status cp_bath_get_beads(cp_bath *bath, cp_bead *beads, cp_error *error) {
    return cp_buffer_read_mixed(queue_of(bath, error), &bath->buffer, bath->work.beads, 2 * count_beads(bath),
                                (double *)beads);
}

cp_status cp_bath_set_beads(cp_bath *bath, const cp_bead *beads, cp_error *error) {
    const Queue *queue = queue_of(bath, error);
    return cp_buffer_write_narrowed(queue, &bath->buffer, bath->work.beads, 2 * count_beads(bath),
                                    queue->runtime->mixed_size, (const double *)beads);
}

cp_status cp_bath_take_chains(cp_bath *bath, cp_bath *source, cp_error *error) {
    for (int k = 0; k < count_chains(bath); k++)
        TRY(set_chain(bath, k, &source->chains[k], error));
    cp_bead *beads = NULL;
    TRY(ALLOCATE(error, beads, count_beads(bath)));
    cp_status status = cp_bath_get_beads(source, beads, error);
    if (status == CP_OK)
        status = cp_bath_set_beads(bath, beads, error);
    free(beads);
    return status;
}

cp_status cp_baths_rest(cp_bath *first, cp_error *error) {
    for (cp_bath *bath = first; bath != NULL; bath = bath->next) {
        cp_bead *zeros = NULL;
        TRY(ALLOCATE(error, zeros, count_beads(bath)));
        const cp_status status = cp_bath_set_beads(bath, zeros, error);
        free(zeros);
        TRY(status);
    }
    return CP_OK;
}

/* A bead's mass is the thermal energy of what it acts on, over the square of the frequency. */
static double energy_of(const Chain *chain, const cp_bead *beads) {
    double sum = 0;
    for (int k = 0; k < (int)chain->length; k++)
        sum += (k == 0 ? chain->degrees_of_freedom : 1) *
               (beads[k].position + 0.5 * square(beads[k].velocity / chain->frequency));
    return sum * chain->thermal_energy;
}

static cp_status check_subsystem(const cp_bath *bath, int subsystem, cp_error *error) {
    REQUIRE(subsystem >= 0 && subsystem < bath->work.subsystem_count, "there is no subsystem %d", subsystem);
    return CP_OK;
}

cp_status cp_bath_energy(cp_bath *bath, int subsystem, double *energy, cp_error *error) {
    TRY(check_subsystem(bath, subsystem, error));
    cp_bead *beads = NULL;
    TRY(ALLOCATE(error, beads, count_beads(bath)));
    const cp_status status = cp_bath_get_beads(bath, beads, error);
    *energy = 0;
    for (int k = 2 * subsystem; status == CP_OK && k < 2 * subsystem + 2; k++)
        *energy += energy_of(&bath->chains[k], beads + k * bath->longest_chain);
    free(beads);
    return status;
}

cp_status cp_bath_kinetic_energies(cp_bath *bath, int subsystem, double energies[2], cp_error *error) {
    TRY(check_subsystem(bath, subsystem, error));
    int row_count;
    TRY(cp_step_measure_heat(bath->step, bath, &row_count, error));
    const size_t columns = count_chains(bath), count = row_count * columns;
    double *rows = NULL;
    TRY(ALLOCATE(error, rows, count));
    const cp_status status =
        cp_buffer_read_mixed(queue_of(bath, error), &bath->buffer, bath->work.energies, count, rows);
    energies[0] = energies[1] = 0;
    for (size_t i = 2 * (size_t)subsystem; status == CP_OK && i < count; i += columns) {
        energies[0] += rows[i];
        energies[1] += rows[i + 1];
    }
    free(rows);
    TRY(status);
    return cp_simulation_prepare_read(bath->run, error);
}
