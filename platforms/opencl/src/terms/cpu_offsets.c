#include "terms/cpu_offsets.h"

#include "device/error.h"
#include "device/shared.h"
#include "kernels/terms/layout.h"

#include <math.h>
#include <string.h>

cp_status cp_offset_particles(const cp_model *model, const double *globals, cp_particle *current,
                              cp_error *error) {
    const cp_offset *offsets = model->particle_offsets;
    const int count = model->particle_offset_count;
    const bool only_averages_sigma =
        model->combination_rule == CP_LORENTZ_BERTHELOT && model->method != CP_LJPME;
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
        p->sigma = p->sigma < -OFFSET_ROUNDING ? p->sigma : fmax(p->sigma, 0);
        if (p->epsilon < -OFFSET_ROUNDING || (p->sigma < 0 && !only_averages_sigma))
            return FAIL(error, CP_BAD_INPUT,
                        "offsets give particle %d sigma %g and epsilon %g, but neither can be negative",
                        offsets[k].target, p->sigma, p->epsilon);
        p->epsilon = fmax(p->epsilon, 0);
    }
    return CP_OK;
}

cp_status cp_model_particles_at(const cp_model *model, const double *globals, cp_particle *particles,
                                cp_error *error) {
    memcpy(particles, model->particles, (size_t)model->particle_count * sizeof *particles);
    return cp_offset_particles(model, globals, particles, error);
}
