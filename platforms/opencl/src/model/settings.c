/* What a model's settings mean. */
#include "model/method.h"

cp_modifier cp_model_coulomb_modifier(const cp_model *model) {
    if (model->method == CP_NO_CUTOFF)
        return CP_MODIFIER_NONE;
    if (model->coulomb_modifier != CP_MODIFIER_DEFAULT)
        return model->coulomb_modifier;
    return uses_ewald(model) ? CP_MODIFIER_NONE : CP_POTENTIAL_SHIFT;
}

cp_modifier cp_model_lj_modifier(const cp_model *model) {
    if (model->method == CP_NO_CUTOFF)
        return CP_MODIFIER_NONE;
    if (model->lj_modifier != CP_MODIFIER_DEFAULT)
        return model->lj_modifier;
    if (model->method == CP_LJPME)
        return CP_POTENTIAL_SHIFT;
    return model->use_switch ? CP_POTENTIAL_SWITCH : CP_MODIFIER_NONE;
}

double cp_model_lj_cutoff(const cp_model *model) {
    return model->lj_cutoff > 0 ? model->lj_cutoff : model->cutoff;
}

bool cp_model_has_power4(const cp_model *model) {
    const int count = model->combination_rule == CP_TYPE_TABLE ? model->type_count * model->type_count : 0;
    for (int k = 0; k < count; k++) {
        if (model->type_pairs[k].c4 != 0)
            return true;
    }
    return false;
}

bool cp_model_has_lj_offsets(const cp_model *m) {
    for (int k = 0; k < m->particle_offset_count; k++) {
        if (m->particle_offsets[k].sigma != 0 || m->particle_offsets[k].epsilon != 0)
            return true;
    }
    return false;
}
