#include "queries/reading.h"

#include <stdlib.h>

cp_status cp_reading_create(const cp_host *host, cp_reading **reading, cp_error *error) {
    *reading = NULL;
    cp_reading *created = NULL;
    TRY(ALLOCATE(error, created, 1));
    const cp_status status = cp_runtime_create(host, CP_LANES_BARRIER, &created->runtime, error);
    if (status == CP_OK)
        *reading = created;
    else
        cp_reading_destroy(created);
    return status;
}

void cp_reading_destroy(cp_reading *reading) {
    if (reading == NULL)
        return;
    if (reading->numbers.arrival != NULL)
        (void)clWaitForEvents(1, &reading->numbers.arrival);
    cp_event_release(&reading->ready);
    cp_runtime_release(&reading->runtime);
    free(reading);
}

static cp_status await_numbers(cp_reading *reading, cp_error *error) {
    reading->runtime.error = error;
    return cp_pinned_await(&reading->runtime, &reading->numbers);
}

cp_status cp_reading_start(cp_reading *reading, cp_error *error) {
    reading->contents = (Contents){0};
    return await_numbers(reading, error);
}

cp_status cp_reading_reserve(cp_reading *reading, Contents contents) {
    const size_t bytes = number_count(contents) * reading->runtime.mixed_size;
    TRY(cp_buffer_reserve(&reading->runtime, &reading->results, bytes));
    return cp_pinned_reserve(&reading->runtime.queue, &reading->numbers, bytes);
}

cp_status cp_reading_send(cp_reading *reading, Contents contents, Queue *worker, const Queue *courier) {
    const bool crosses = courier->handle != worker->handle;
    if (number_count(contents) == 0)
        return CP_OK;
    if (crosses) {
        TRY(cp_queue_mark(worker, &reading->ready));
        TRY(cp_queue_flush(worker));
    }
    TRY(cp_pinned_fetch(courier, &reading->numbers, &reading->results,
                        number_count(contents) * reading->runtime.mixed_size,
                        crosses ? reading->ready : NULL));
    reading->contents = contents;
    return cp_queue_flush(courier);
}

static double number_at(const cp_reading *reading, size_t index) {
    return mixed_at(&reading->runtime, reading->numbers.data, index);
}

/* An infinite slope does no harm where the offset does not move along it. */
static double weighed(double rate, double slope) {
    return rate != 0 ? rate * slope : 0;
}

static double particle_derivative(const cp_reading *reading, const ParticleRates *rates, size_t lead) {
    const Contents contents = reading->contents;
    double slopes[GRADIENT_SIZE] = {0}, sum = rates->constant;
    size_t place = lead * (size_t)contents.share_count * GRADIENT_SIZE;
    for (int share = 0; share < contents.share_count; share++) {
        for (int k = 0; k < GRADIENT_SIZE; k++)
            slopes[k] += number_at(reading, place++);
    }
    for (int k = 0; k < GRADIENT_SIZE; k++)
        sum += weighed(rates->slopes[k], slopes[k]);
    place = first_potential(contents) + lead;
    for (int plane = 0; plane < contents.plane_count; plane++, place += (size_t)contents.particle_count)
        sum += weighed(rates->potentials[plane], number_at(reading, place));
    return sum;
}

static double exception_derivative(const ExceptionRates *rates, double squared_length) {
    const double inverse2 = 1 / squared_length, inverse6 = cube(inverse2);
    return weighed(rates->coulomb, sqrt(inverse2)) + weighed(rates->dispersion, inverse6) +
           weighed(rates->repulsion, square(inverse6));
}

cp_status cp_reading_add(cp_reading *reading, const char *const *names, double *values, cp_error *error) {
    TRY(await_numbers(reading, error));
    const Contents contents = reading->contents;
    for (size_t k = 0; k < (size_t)contents.particle_count; k++) {
        const ParticleRates *rates = (const ParticleRates *)reading->particles.data + k;
        values[rates->global] += particle_derivative(reading, rates, k);
        REQUIRE(isfinite(values[rates->global]),
                "the derivative by '%s' is infinite: particle %d is on top of another", names[rates->global],
                rates->particle);
    }
    for (size_t k = 0; k < (size_t)contents.exception_count; k++) {
        const ExceptionRates *rates = (const ExceptionRates *)reading->exceptions.data + k;
        values[rates->global] += exception_derivative(rates, number_at(reading, first_length(contents) + k));
        REQUIRE(isfinite(values[rates->global]),
                "the derivative by '%s' is infinite: the particles of exception %d coincide",
                names[rates->global], rates->exception);
    }
    for (int k = 0; k < contents.column_count * contents.part_count; k++)
        values[k / contents.part_count] += number_at(reading, first_part(contents) + (size_t)k);
    return CP_OK;
}
