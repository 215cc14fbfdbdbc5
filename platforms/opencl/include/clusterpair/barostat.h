/* Monte Carlo barostats. Each draws its random numbers in the order of OpenMM's, so that a seed keeps its
 * meaning. */
#ifndef CLUSTERPAIR_BAROSTAT_H
#define CLUSTERPAIR_BAROSTAT_H

#include <stdbool.h>

typedef enum {
    CP_ISOTROPIC,
    CP_ANISOTROPIC, /* one free axis in each move */
    CP_MEMBRANE,    /* the same with a surface tension, where x and y are always free */
    CP_FLEXIBLE     /* all six elements of the box */
} cp_barostat_kind;

typedef struct {
    cp_barostat_kind kind;
    int interval;    /* steps between moves; 0 for none */
    unsigned groups; /* of the forces that it feels */
    bool is_free[3];
    bool couples_plane, keeps_volume; /* CP_MEMBRANE: x and y move together; z makes up for them */
    double pressures[3];              /* in kJ/mol/nm^3; only CP_ANISOTROPIC has more than the first */
    double tension;                   /* in kJ/mol/nm^2 */
    double thermal_energy;
} cp_barostat;

#endif
