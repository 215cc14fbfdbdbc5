/* A bath's tables, for the CPU and the kernels. Its buffer starts with a Role for each atom. */
#ifndef CLUSTERPAIR_BATHS_H
#define CLUSTERPAIR_BATHS_H

/* One atom of each pair rides: the work-item that moves its partner moves it too. */
typedef struct {
    int partner, subsystem; /* or -1 */
    int first_random;       /* of the pair's two, among the step's */
    short is_first, rides;
} Role;

#define CHAIN_WEIGHTS 7

/* A cp_chain. The CPU narrows it as an array. */
typedef struct {
    mixed thermal_energy, frequency, degrees_of_freedom, length, substeps, weight_count;
    mixed weights[CHAIN_WEIGHTS];
} Chain;

#endif
