/* Questions about a model that several parts ask. */
#ifndef CLUSTERPAIR_METHOD_H
#define CLUSTERPAIR_METHOD_H

#include "clusterpair/model.h"

static inline bool is_periodic(const cp_model *model) {
    return model->method >= CP_CUTOFF_PERIODIC;
}

static inline bool uses_ewald(const cp_model *model) {
    return model->method >= CP_EWALD;
}

static inline bool uses_mesh(const cp_model *model) {
    return model->method >= CP_PME;
}

static inline bool has_bare_cutoff(const cp_model *model) {
    return model->method == CP_CUTOFF_NONPERIODIC || model->method == CP_CUTOFF_PERIODIC;
}

static inline bool corrects_dispersion(const cp_model *model) {
    return model->dispersion_correction && is_periodic(model) && model->method != CP_LJPME;
}

static inline bool is_switch(cp_modifier modifier) {
    return modifier >= CP_POTENTIAL_SWITCH;
}

bool cp_model_has_power4(const cp_model *model);

/* Under CP_NO_CUTOFF, a cutoff beyond any two usable positions, whose square is still a float. */
static inline double pair_cutoff(const cp_model *model) {
    return model->method == CP_NO_CUTOFF ? 1e16 : model->cutoff;
}

#endif
