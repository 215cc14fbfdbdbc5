/* All the bonded terms, laid out for their launch. */
#ifndef CLUSTERPAIR_BONDED_BONDED_H
#define CLUSTERPAIR_BONDED_BONDED_H

#include "bonded/strips.h"
#include "bonded/tiles.h"

/* It starts with its first two members, and without sets. */
typedef struct {
    Runtime *runtime;
    int atom_count, set_count;
    BondedSet **sets;
    unsigned periodic_groups; /* those that read the state's box */

    bool are_tiles_laid, are_strips_laid; /* by the next evaluation */
    Tiles tiles;
    Strips strips;
} Bonded;

/* As the functions of cp_simulation. */
cp_status cp_bonded_add(Bonded *bonded, const cp_bonded_set *set, cp_error *error);
cp_status cp_bonded_update_terms(Bonded *bonded, int number, int first, int count, const double *parameters,
                                 cp_error *error);
cp_status cp_bonded_update_functions(Bonded *bonded, int number, const cp_bonded_set *set, cp_error *error);
cp_status cp_bonded_set_globals(Bonded *bonded, int number, const double *values, cp_error *error);

/* Brings the device and the source up to date, but for the globals. */
cp_status cp_bonded_lay(Bonded *bonded);

#endif
