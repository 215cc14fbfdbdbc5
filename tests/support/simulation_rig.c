#include "simulation_rig.h"

#include "check.h"
#include "device.h"

enum { ENERGY_CELLS = 300 };

static double draw_uniform(void *user) {
    return random_between(&((simulation_rig *)user)->uniform, 0, 1);
}

static double peek_uniform(void *user) {
    rng copy = ((simulation_rig *)user)->uniform;
    return random_between(&copy, 0, 1);
}

static cp_status reserve_gaussians(void *user, int count, int kept, cl_mem *random, int *first,
                                   __attribute__((unused)) cp_error *error) {
    simulation_rig *s = user;
    static double values[4 * 2 * MAX_MOLECULE_ATOMS];
    CHECK(count <= s->buffers.force_stride && kept < GAUSSIAN_BUFFERS);
    cl_mem *next = &s->gaussians[s->reservations++ % GAUSSIAN_BUFFERS];
    for (int k = 0; k < 4 * count; k++) {
        const double radius = sqrt(-2 * log(1 - random_between(&s->random, 0, 1)));
        values[k] = radius * cos(2 * M_PI * random_between(&s->random, 0, 1));
    }
    driver *watcher = driver_watch(NULL);
    if (*next == NULL)
        *next = device_buffer(4 * sizeof(float) * s->buffers.force_stride);
    write_reals(s->rig->host.queue, *next, sizeof(float), 4 * count, values);
    driver_watch(watcher);
    *random = *next;
    *first = 0;
    return CP_OK;
}

void simulation_rig_stop(void *opened) {
    simulation_rig *s = opened;
    s->rig->driver.failing_call = 0; /* nothing could report it */
    driver_watch(&s->rig->driver);
    cp_simulation_destroy(s->simulation);
    s->simulation = NULL;
    step_rig_stop(s->rig);
}

simulation_rig *simulation_rig_open(const molecules *m, cp_precision precision) {
    return simulation_rig_on(step_rig_without_handle(m, precision), m);
}

simulation_rig *simulation_rig_on(step_rig *r, const molecules *m) {
    simulation_rig *s = test_alloc(1, sizeof *s);
    s->rig = r;
    int *order = test_alloc(r->count, sizeof *order);
    for (int i = 0; i < r->count; i++)
        order[i] = i;
    CHECK_CL(clEnqueueWriteBuffer(r->host.queue, r->atoms.order, CL_TRUE, 0, r->count * sizeof *order, order,
                                  0, NULL, NULL));
    s->fft.precision = r->host.precision;
    r->host.fft = host_fft_callbacks(&s->fft);
    s->random = (rng){3};
    s->uniform = (rng){4};
    s->setup = (cp_setup){.devices = &r->host,
                          .device_count = 1,
                          .coordinates = r->atoms,
                          .topology = molecules_topology(m),
                          .callbacks = {.user = s,
                                        .reserve_gaussians = reserve_gaussians,
                                        .draw_uniform = draw_uniform,
                                        .peek_uniform = peek_uniform}};
    s->buffers = (cp_buffers){.positions = r->atoms.positions,
                              .forces = r->forces,
                              .energies = device_buffer(ENERGY_CELLS * sizeof(double)),
                              .force_stride = step_rig_move(r, CP_VERLET).force_stride,
                              .energy_count = ENERGY_CELLS};
    test_defer(simulation_rig_stop, s);
    return s;
}

cp_status simulation_rig_start(simulation_rig *s) {
    const cp_status status = WATCHED(s->rig, cp_simulation_create(&s->setup, &s->simulation, &s->rig->error));
    if (status == CP_OK)
        cp_simulation_set_buffers(s->simulation, 0, &s->buffers);
    return status;
}
