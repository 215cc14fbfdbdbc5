#include "flavour.h"

#include <stdio.h>

void flavour_apply(flavour f, sample *s) {
    cp_model *model = &s->model;
    model->method = f.electrostatics < EWALD ? CP_CUTOFF_PERIODIC : CP_PME;
    if (f.grid != NO_GRID)
        model->method = CP_LJPME;
    sample_set_cutoff(s, FLAVOUR_CUTOFF);
    model->switch_distance = FLAVOUR_SWITCH;
    model->lj_cutoff = f.electrostatics >= EWALD_TWIN ? FLAVOUR_TWIN_CUTOFF : 0;
    model->cutoff_electrostatics = f.electrostatics == PLAIN ? CP_PLAIN_CUTOFF : CP_REACTION_FIELD;
    bool tabulated = f.electrostatics == TABULATED || f.electrostatics == TABULATED_TWIN;
    model->ewald_evaluation = tabulated ? CP_EWALD_TABULATED : CP_EWALD_ANALYTICAL;
    model->coulomb_modifier = f.coulomb_modifier;
    model->combination_rule = f.rule >= TABLE ? CP_TYPE_TABLE : (cp_combination_rule)f.rule;
    model->lj_modifier = f.lj_modifier;
    model->grid_rule = f.grid == BERTHELOT_GRID ? CP_GRID_LORENTZ_BERTHELOT : CP_GRID_GEOMETRIC;
    /* Type 0 is an ion, whose r^-4 term also reaches the type with no other term. */
    for (int type = 0; type < model->type_count && f.rule == TABLE_WITH_C4; type++)
        s->type_pairs[type].c4 = s->type_pairs[(size_t)type * model->type_count].c4 = 0.004 * (type + 1);
}

void flavour_name(flavour f, char *name, size_t capacity) {
    const char *const electrostatics_names[] = {"plain",     "field",     "ewald",
                                                "tabulated", "ewaldTwin", "tabulatedTwin"};
    const char *const rule_names[] = {"berthelot", "geometric", "table", "tableC4"};
    const char *const modifier_names[] = {"default", "none",        "shift",
                                          "switch",  "forceSwitch", "charmmSwitch"};
    const char *const grid_names[] = {"", "_geometricGrid", "_berthelotGrid"};
    snprintf(name, capacity, "%s_%s_%s_%s%s", electrostatics_names[f.electrostatics],
             modifier_names[f.coulomb_modifier], rule_names[f.rule], modifier_names[f.lj_modifier],
             grid_names[f.grid]);
}

enum { LJ_MODIFIERS = 5, COMBINATIONS = 2 * LJ_MODIFIERS * ELECTROSTATICS_COUNT * RULE_COUNT * GRID_COUNT };

/* The shifts vary fastest, since they share a kernel. */
static flavour combination(int index) {
    flavour f = {.coulomb_modifier = CP_MODIFIER_NONE + index % 2};
    index /= 2;
    f.lj_modifier = CP_MODIFIER_NONE + index % LJ_MODIFIERS;
    index /= LJ_MODIFIERS;
    f.electrostatics = index % ELECTROSTATICS_COUNT;
    index /= ELECTROSTATICS_COUNT;
    f.rule = index % RULE_COUNT;
    f.grid = index / RULE_COUNT;
    return f;
}

static bool is_valid(flavour f) {
    return f.grid == NO_GRID ||
           (f.electrostatics >= EWALD && f.rule != TABLE_WITH_C4 && f.lj_modifier <= CP_POTENTIAL_SHIFT);
}

int flavour_count(void) {
    int count = 0;
    for (int k = 0; k < COMBINATIONS; k++)
        count += is_valid(combination(k));
    return count;
}

flavour flavour_at(int index) {
    for (int k = 0;; k++)
        if (is_valid(combination(k)) && index-- == 0)
            return combination(k);
}
