#include "wells.h"

#include "check.h"
#include "device.h"
#include "rig.h"

enum { ACCUMULATORS = 300 };

double wells_energy(wells *w) {
    molecules *m = w->now;
    const int stride = w->buffers.force_stride;
    cl_long *forces = test_alloc(stride, 3 * sizeof *forces);
    double energy = 0;
    step_rig_read(w->rig, m);
    for (int i = 0; i < m->atom_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double arm = m->positions[i][axis] - w->centres[i][axis];
            m->forces[i][axis] = -w->stiffnesses[i] * arm;
            forces[axis * stride + i] = llround(m->forces[i][axis] * 0x1p32);
            energy += w->stiffnesses[i] * arm * arm / 2;
        }
    CHECK_CL(clEnqueueWriteBuffer(w->rig->host.queue, w->buffers.forces, CL_TRUE, 0,
                                  3 * sizeof *forces * stride, forces, 0, NULL, NULL));
    return energy;
}

static cp_status evaluate(void *user, __attribute__((unused)) cp_evaluation evaluation, double *host_energy,
                          __attribute__((unused)) cp_error *error) {
    wells *w = user;
    driver_watch(NULL);
    *host_energy = wells_energy(w);
    if (w->buffers.energies != NULL) {
        double shares[ACCUMULATORS];
        *host_energy /= 2;
        for (int k = 0; k < ACCUMULATORS; k++)
            shares[k] = *host_energy / ACCUMULATORS;
        const size_t size = w->rig->host.precision == CP_SINGLE ? sizeof(float) : sizeof(double);
        write_reals(w->rig->host.queue, w->buffers.energies, size, ACCUMULATORS, shares);
    }
    driver_watch(&w->rig->driver);
    return CP_OK;
}

wells *wells_open(const molecules *m, cp_precision precision) {
    wells *w = test_alloc(1, sizeof *w);
    w->rig = step_rig_without_handle(m, precision);
    w->now = molecules_new();
    *w->now = *m;
    rng random = {7};
    int *order = test_alloc(m->atom_count, sizeof *order);
    for (int i = 0; i < m->atom_count; i++) {
        order[i] = i;
        w->stiffnesses[i] = pow(10, random_between(&random, 2, 5));
        for (int axis = 0; axis < 3; axis++)
            w->centres[i][axis] = m->positions[i][axis] + random_between(&random, -0.05, 0.05);
    }
    CHECK_CL(clEnqueueWriteBuffer(w->rig->host.queue, w->rig->atoms.order, CL_TRUE, 0,
                                  m->atom_count * sizeof *order, order, 0, NULL, NULL));
    w->task = (cp_minimization){.tolerance = 1, .constraint_tolerance = 1e-5};
    w->buffers = (cp_buffers){.forces = w->rig->forces,
                              .force_stride = step_rig_move(w->rig, CP_VERLET).force_stride,
                              .energies = device_buffer(ACCUMULATORS * sizeof(double)),
                              .energy_count = ACCUMULATORS};
    return w;
}

cp_status wells_minimize(wells *w) {
    step_rig *r = w->rig;
    const cp_setup setup = {.devices = &r->host,
                            .device_count = 1,
                            .coordinates = r->atoms,
                            .topology = molecules_topology(w->now),
                            .callbacks = {.user = w, .evaluate = evaluate},
                            .heeds_shortcuts = true};
    cp_simulation *simulation = NULL;
    driver_watch(&r->driver);
    cp_status status = cp_simulation_create(&setup, &simulation, &r->error);
    if (status == CP_OK) {
        cp_simulation_set_buffers(simulation, 0, &w->buffers);
        status = cp_simulation_minimize(simulation, &w->task, &w->progress, &r->error);
    }
    r->driver.failing_call = 0; /* nothing could report it */
    cp_simulation_destroy(simulation);
    driver_watch(NULL);
    check_nothing_held(&r->driver);
    return status;
}
