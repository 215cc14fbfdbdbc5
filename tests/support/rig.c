#include "rig.h"

#include "check.h"
#include "device.h"
#include "listing.h"

#include <stdio.h>

const char *const PRECISION_NAMES[] = {"single", "mixed", "double"};
const char *const METHOD_NAMES[] = {"NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME",
                                    "LJPME"};

/* One more accumulator and PADDING more atoms lie behind those that the engine is told of. */
enum { ENERGY_COUNT = 37, PADDING = 3 };
static const cl_long FORCE_START = -0x123456789;
static const double ENERGY_START = 0x1p-20;

void name_precision(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", PRECISION_NAMES[index]);
}

static size_t energy_size(const rig *r) {
    return r->host.precision == CP_SINGLE ? sizeof(float) : sizeof(double);
}

static size_t force_bytes(const rig *r) {
    return 3 * sizeof(cl_long) * r->stride;
}

cp_status rig_end_watch(cp_status status) {
    driver_watch(NULL);
    return status;
}

void rig_stop(rig *r) {
    driver_watch(&r->driver);
    cp_engine_destroy(r->engine);
    driver_watch(NULL);
    r->engine = NULL;
    check_nothing_held(&r->driver);
    CHECK_EQUAL(r->fft.live_plans, 0);
}

static void close_rig(void *r) {
    rig_stop(r);
}

cp_lanes joint_lanes(void) {
    cl_uint vendor = 0;
    CHECK_CL(clGetDeviceInfo(test_device()->id, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL));
    if (test_device()->is_gpu && vendor != CARDS[H100].vendor_id)
        test_skip("needs a CPU, or a GPU of NVIDIA's");
    return test_device()->is_gpu ? CP_LANES_PTX : CP_LANES_BARRIER;
}

rig *rig_without_engine(int count, setup how) {
    rig *r = test_alloc(1, sizeof *r);
    r->fft.precision = how.precision;
    r->options = how.options;
    r->host = device_host(how.precision);
    r->host.fft = host_fft_callbacks(&r->fft);
    r->count = count;
    r->stride = count + PADDING;
    r->positions = device_buffer(4 * real_size(how.precision) * r->stride);
    r->forces = device_buffer(force_bytes(r));
    r->energies = device_buffer((ENERGY_COUNT + 1) * energy_size(r));
    r->staged_positions = test_alloc(r->stride, 4 * sizeof(double));
    r->staged_forces = test_alloc(1, force_bytes(r));
    test_defer(close_rig, r);
    return r;
}

cp_status rig_try_start(rig *r, const sample *s) {
    const cp_force force = {.nonbonded = &s->model};
    return WATCHED(r, cp_engine_create(&r->host, &force, 1, &r->options, &r->engine, &r->error));
}

rig *rig_open(const sample *s, setup how) {
    rig *r = rig_without_engine(s->model.particle_count, how);
    CHECK_OK(r, rig_try_start(r, s));
    return r;
}

cp_status rig_try_update(rig *r, const sample *s) {
    const cp_force force = {.nonbonded = &s->model};
    return WATCHED(r, cp_engine_update(r->engine, 0, force, NULL, &r->error));
}

void rig_update(rig *r, const sample *s) {
    CHECK_OK(r, rig_try_update(r, s));
}

cp_description rig_describe(const rig *r) {
    cp_description description;
    cp_engine_describe(r->engine, 0, &description);
    return description;
}

cp_request rig_request(rig *r, const sample *s, unsigned want, force_groups groups) {
    cl_command_queue queue = r->host.queue;
    for (int i = 0; i < r->stride; i++)
        for (int axis = 0; axis < 4; axis++)
            r->staged_positions[4 * i + axis] = i < r->count && axis < 3 ? s->positions[i][axis] : NAN;
    write_reals(queue, r->positions, real_size(r->host.precision), 4 * (size_t)r->stride,
                r->staged_positions);

    for (int k = 0; k < 3 * r->stride; k++)
        r->staged_forces[k] = FORCE_START;
    CHECK_CL(
        clEnqueueWriteBuffer(queue, r->forces, CL_TRUE, 0, force_bytes(r), r->staged_forces, 0, NULL, NULL));
    double energies[ENERGY_COUNT + 1];
    for (int k = 0; k < COUNT_OF(energies); k++)
        energies[k] = ENERGY_START;
    write_reals(queue, r->energies, energy_size(r), COUNT_OF(energies), energies);

    cp_selection *selection = test_alloc(1, sizeof *selection);
    *selection = (cp_selection){groups & DIRECT_GROUP, groups & RECIPROCAL_GROUP, s->globals};
    cp_request request = {.want = want,
                          .selections = selection,
                          .positions = r->positions,
                          .forces = r->forces,
                          .force_stride = r->stride,
                          .energies = r->energies,
                          .energy_count = ENERGY_COUNT};
    memcpy(request.box, s->box.row, sizeof request.box);
    return request;
}

cp_status rig_try(rig *r, const cp_request *request, cp_result *result) {
    cp_status status = WATCHED(r, cp_engine_begin(r->engine, request, &r->error));
    return status == CP_OK ? WATCHED(r, cp_engine_finish(r->engine, result, &r->error)) : status;
}

static vec3 *read_forces(rig *r, bool wanted) {
    vec3 *forces = test_alloc(r->count, sizeof *forces);
    CHECK_CL(clEnqueueReadBuffer(r->host.queue, r->forces, CL_TRUE, 0, force_bytes(r), r->staged_forces, 0,
                                 NULL, NULL));
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < r->stride; i++) {
            cl_long added = r->staged_forces[axis * r->stride + i] - FORCE_START;
            if (wanted && i < r->count)
                forces[i][axis] = ldexp((double)added, -32);
            else
                CHECK_THAT(added == 0, "force %d of %d was written unasked", i, r->count);
        }
    return forces;
}

static double read_energy(rig *r, bool wanted) {
    double energies[ENERGY_COUNT + 1], sum = 0;
    read_reals(r->host.queue, r->energies, energy_size(r), COUNT_OF(energies), energies);
    for (int k = 0; k < COUNT_OF(energies); k++) {
        sum += energies[k] - ENERGY_START;
        CHECK_THAT((wanted && k < ENERGY_COUNT) || energies[k] == ENERGY_START,
                   "energy %d was written unasked", k);
    }
    return sum;
}

outcome rig_read(rig *r, const cp_request *request, const cp_result *result) {
    outcome found = {.count = r->count,
                     .forces = read_forces(r, request->want & CP_WANT_FORCES),
                     .energy = read_energy(r, request->want & CP_WANT_ENERGY)};
    if (request->want & CP_WANT_ENERGY)
        found.energy += result->host_energy;
    if (request->want & CP_WANT_DETAILS) {
        memcpy(found.terms, result->terms, sizeof found.terms);
        memcpy(found.virial, result->virial, sizeof found.virial);
    }
    return found;
}

outcome rig_evaluate_groups(rig *r, const sample *s, unsigned want, force_groups groups) {
    cp_request request = rig_request(r, s, want, groups);
    cp_result result;
    memset(&result, 0xff, sizeof result); /* NaN wherever the engine does not write */
    CHECK_OK(r, rig_try(r, &request, &result));
    return rig_read(r, &request, &result);
}

outcome rig_evaluate(rig *r, const sample *s, unsigned want) {
    return rig_evaluate_groups(r, s, want, BOTH_GROUPS);
}

size_t rig_count_pairs(rig *r, const sample *s) {
    cp_request request = rig_request(r, s, CP_WANT_FORCES, BOTH_GROUPS);
    size_t count = 0;
    int pair[1][2];
    CHECK_OK(r, WATCHED(r, list_engine_pairs(r->engine, &request, pair, 1, &count, &r->error)));
    return count;
}

void outcome_add(outcome *sum, const outcome *part) {
    sum->energy += part->energy;
    for (int term = 0; term < CP_TERM_COUNT; term++)
        sum->terms[term] += part->terms[term];
    for (int a = 0; a < 3; a++) {
        for (int i = 0; i < sum->count; i++)
            sum->forces[i][a] += part->forces[i][a];
        for (int b = 0; b < 3; b++)
            sum->virial[a][b] += part->virial[a][b];
    }
}
