/* Collective forces, as data. The energy of one is a function of a few variables, and each variable is a sum
 * over many terms or atoms. Its formulas are bonded sets in CP_NO_GROUP, which it names by their numbers, and
 * whose updates and globals it follows. */
#ifndef CLUSTERPAIR_COLLECTIVE_H
#define CLUSTERPAIR_COLLECTIVE_H

#define CP_NO_SET (-1)

/* Centroid k is the sum of weight times position over the members from starts[k] to before starts[k + 1]. It
 * sees no periodic box. */
typedef struct {
    int count;
    const int *starts;
    const int *atoms;
    const double *weights;
} cp_centroids;

/* The root-mean-square distance of atoms from a reference that is shifted and turned to fit them best. One
 * that is lost in the rounding of the positions is zero, and exerts no force. */
typedef struct {
    int count;
    const int *atoms;
    const double *reference; /* three for each of those */
} cp_rmsd;

/* The energy of a set, whose points are centroids if there are any, and otherwise atoms. For CP_NO_SET, the
 * RMSD. */
typedef struct {
    int set;
    cp_centroids centroids;
    cp_rmsd rmsd;
} cp_variable;

typedef struct {
    int group; /* from 0 to 31 */
    int variable_count;
    const cp_variable *variables;
    /* A set whose formula has variable k for its coordinate k, and no parameter or measure. It is evaluated
     * in double precision if the device has that. With CP_NO_SET, the energy is the only variable. */
    int function;
} cp_collective;

#endif
