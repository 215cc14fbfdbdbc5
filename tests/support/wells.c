#include "wells.h"

#include "check.h"
#include "device.h"
#include "rig.h"

double wells_energy(wells *w) {
    molecules *m = w->now;
    const int stride = w->host->buffers.force_stride;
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
    CHECK_CL(clEnqueueWriteBuffer(w->rig->host.queue, w->host->buffers.forces, CL_TRUE, 0,
                                  3 * sizeof *forces * stride, forces, 0, NULL, NULL));
    return energy;
}

static cp_status evaluate(void *user, __attribute__((unused)) cp_evaluation evaluation, double *host_energy,
                          __attribute__((unused)) cp_error *error) {
    wells *w = user;
    driver_watch(NULL);
    *host_energy = wells_energy(w);
    const int count = w->host->buffers.energy_count;
    double *shares = test_alloc(count, sizeof *shares);
    *host_energy /= 2;
    for (int k = 0; k < count; k++)
        shares[k] = *host_energy / count;
    const size_t size = w->rig->host.precision == CP_SINGLE ? sizeof(float) : sizeof(double);
    write_reals(w->rig->host.queue, w->host->buffers.energies, size, count, shares);
    driver_watch(&w->rig->driver);
    return CP_OK;
}

wells *wells_open(const molecules *m, cp_precision precision) {
    wells *w = test_alloc(1, sizeof *w);
    w->host = simulation_rig_open(m, precision);
    w->rig = w->host->rig;
    w->now = molecules_new();
    *w->now = *m;
    rng random = {7};
    for (int i = 0; i < m->atom_count; i++) {
        w->stiffnesses[i] = pow(10, random_between(&random, 2, 5));
        for (int axis = 0; axis < 3; axis++)
            w->centres[i][axis] = m->positions[i][axis] + random_between(&random, -0.05, 0.05);
    }
    w->host->setup.callbacks = (cp_callbacks){.user = w, .evaluate = evaluate};
    w->host->setup.heeds_shortcuts = true;
    w->task = (cp_minimization){.tolerance = 1, .constraint_tolerance = 1e-5};
    return w;
}

cp_status wells_minimize(wells *w) {
    cp_status status = simulation_rig_start(w->host);
    if (status == CP_OK)
        status = SIMULATE(w->host, minimize, &w->task, &w->progress);
    simulation_rig_stop(w->host);
    return status;
}
