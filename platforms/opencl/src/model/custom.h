/* Questions about a custom model. */
#ifndef CLUSTERPAIR_MODEL_CUSTOM_H
#define CLUSTERPAIR_MODEL_CUSTOM_H

#include "clusterpair/custom.h"
#include "model/check.h"

static inline bool is_switched(const cp_custom_model *model) {
    return model->use_switch && model->method != CP_NO_CUTOFF;
}

static inline bool corrects_tail(const cp_custom_model *model) {
    return model->long_range_correction && model->method == CP_CUTOFF_PERIODIC;
}

/* The nodes that the energy is made of. Returns their count. */
enum { MAX_ENERGY_PARTS = 4 };
static inline int list_energy_parts(const cp_custom_model *model, int parts[MAX_ENERGY_PARTS]) {
    parts[0] = model->energy;
    parts[1] = model->many_body.own_energy;
    parts[2] = model->many_body.summands[0];
    parts[3] = model->many_body.summands[1];
    return model->many_body.is_used ? MAX_ENERGY_PARTS : 1;
}

static inline const double *parameters_of(const cp_custom_model *model, int particle) {
    return model->parameters + (size_t)particle * (size_t)model->parameter_count;
}

static inline Pairs exclusion_pairs(const cp_custom_model *model) {
    return (Pairs){model->exclusions, sizeof *model->exclusions, model->exclusion_count};
}

#endif
