/* A bath says which motions of the atoms share a thermostat, and keeps the state of Nose-Hoover chains. */
#ifndef CLUSTERPAIR_BATH_H
#define CLUSTERPAIR_BATH_H

#include "clusterpair/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cp_bath cp_bath;

/* Two atoms whose relative motion has a thermostat of its own. The first is the Drude particle, if any. */
typedef struct {
    int first, second;
} cp_atom_pair;

typedef struct {
    const cp_atom_pair *pairs;
    int pair_count;
    /* For CP_NOSE_HOOVER. Atoms that a pair or a constraint joins share a subsystem. One in none has -1. */
    const int *subsystem_of_atom;
    int subsystem_count;
    int longest_chain;
} cp_bath_layout;

/* Subsystem s has chain 2 s for its single atoms and its pairs' centres of mass, and chain 2 s + 1 for the
 * motion within its pairs. A chain without degrees of freedom is idle. */
#define CP_MAX_CHAIN_WEIGHTS 7
typedef struct {
    double thermal_energy, frequency;
    int degrees_of_freedom, length;
    /* A step is divided evenly into substeps, and each of those by the weights, which add up to 1. */
    int substeps, weight_count;
    double weights[CP_MAX_CHAIN_WEIGHTS];
} cp_chain;

typedef struct {
    double position, velocity;
} cp_bead;

/* For a host that has reordered the atoms. The counts must be the same as before, and the chains go on. */
cp_status cp_bath_rearrange(cp_bath *bath, const cp_bath_layout *layout, cp_error *error);

/* Takes the settings of all the chains. Unchanged ones cost nothing. */
cp_status cp_bath_set_chains(cp_bath *bath, const cp_chain *chains, cp_error *error);

/* The rest wait for the device. Beads start at zero, and come as `longest_chain` for each chain. */
cp_status cp_bath_get_beads(cp_bath *bath, cp_bead *beads, cp_error *error);
cp_status cp_bath_set_beads(cp_bath *bath, const cp_bead *beads, cp_error *error);
/* What a subsystem's chains add to the conserved energy. */
cp_status cp_bath_energy(cp_bath *bath, int subsystem, double *energy, cp_error *error);
/* Those of the motions that a subsystem's two chains act on. */
cp_status cp_bath_kinetic_energies(cp_bath *bath, int subsystem, double energies[2], cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
