#include "offsets.h"

#include "error.h"

#include <math.h>

/* Offsets that cancel a parameter can leave it this far below zero. */
#define ROUNDING 1e-12

cp_status cp_offset_particles(const cp_model *model, const double *globals, cp_particle *current,
                              cp_error *error) {
    const cp_offset *offsets = model->particle_offsets;
    const int count = model->particle_offset_count;
    for (int k = 0; k < count; k++)
        current[offsets[k].target] = model->particles[offsets[k].target];
    for (int k = 0; k < count; k++) {
        cp_particle *p = &current[offsets[k].target];
        const double value = globals[offsets[k].global];
        p->charge += value * offsets[k].charge;
        p->sigma += value * offsets[k].sigma;
        p->epsilon += value * offsets[k].epsilon;
    }
    for (int k = 0; k < count; k++) {
        cp_particle *p = &current[offsets[k].target];
        if (p->sigma < -ROUNDING || p->epsilon < -ROUNDING)
            return FAIL(error, CP_BAD_INPUT,
                        "offsets give particle %d sigma %g and epsilon %g, but neither can be negative",
                        offsets[k].target, p->sigma, p->epsilon);
        p->sigma = fmax(p->sigma, 0);
        p->epsilon = fmax(p->epsilon, 0);
    }
    return CP_OK;
}

void cp_offset_exceptions(const cp_model *model, const double *globals, cp_exception *current) {
    const cp_offset *offsets = model->exception_offsets;
    const int count = model->exception_offset_count;
    for (int k = 0; k < count; k++)
        current[offsets[k].target] = model->exceptions[offsets[k].target];
    for (int k = 0; k < count; k++) {
        cp_exception *e = &current[offsets[k].target];
        const double value = globals[offsets[k].global];
        e->charge_product += value * offsets[k].charge;
        e->sigma += value * offsets[k].sigma;
        e->epsilon += value * offsets[k].epsilon;
    }
}
