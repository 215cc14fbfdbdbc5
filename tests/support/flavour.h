/* The options that choose a pair kernel. */
#ifndef TESTS_FLAVOUR_H
#define TESTS_FLAVOUR_H

#include "sample.h"

#include <stddef.h>

typedef enum {
    PLAIN,
    FIELD,
    EWALD,
    TABULATED,
    EWALD_TWIN,
    TABULATED_TWIN,
    ELECTROSTATICS_COUNT
} electrostatics;
typedef enum { BERTHELOT, GEOMETRIC, TABLE, TABLE_WITH_C4, RULE_COUNT } rule;
typedef enum { NO_GRID, GEOMETRIC_GRID, BERTHELOT_GRID, GRID_COUNT } grid;

typedef struct {
    electrostatics electrostatics;
    cp_modifier coulomb_modifier;
    rule rule;
    cp_modifier lj_modifier;
    grid grid;
} flavour;

/* The distances that flavour_apply sets. Single precision holds them exactly. */
#define FLAVOUR_CUTOFF 0.875
#define FLAVOUR_TWIN_CUTOFF 0.8125
#define FLAVOUR_SWITCH 0.625

void flavour_apply(flavour f, sample *s);
void flavour_name(flavour f, char *name, size_t capacity);

/* Every combination that the engine takes. */
int flavour_count(void);
flavour flavour_at(int index);

#endif
