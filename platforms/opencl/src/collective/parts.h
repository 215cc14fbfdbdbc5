/* The collective forces as the CPU keeps them: checked copies, each a row of parts. It needs no device. */
#ifndef CLUSTERPAIR_COLLECTIVE_PARTS_H
#define CLUSTERPAIR_COLLECTIVE_PARTS_H

#include "bonded/bonded.h"
#include "clusterpair/collective.h"
#include "kernels/collective/layout.h"

/* The atoms of an RMSD, or of a variable's centroids. */
typedef struct {
    int count, centroid_count;
    int *atoms;
    double (*weights)[4];
    Centroid *centroids;
    cp_centroids given_centroids;
    cp_rmsd given_rmsd;
    Pool memory;
} Members;

typedef struct {
    const BondedSet *set; /* NULL for an RMSD */
    int set_number;       /* or CP_NO_SET */
    Members members;
    bool is_function;
    Part record;

    /* What the device has. */
    bool has_members;
    long long revision, globals_revision;
} HostPart;

/* Its function, if it has one, is the part after the variables. */
typedef struct {
    Range variables;
    bool has_function;
    unsigned group_bit;
} CollectiveForce;

/* A zeroed one has no forces. */
typedef struct {
    int force_count, part_count;
    CollectiveForce *forces;
    HostPart **parts;
} Parts;

static inline Range parts_of(const CollectiveForce *force) {
    return (Range){force->variables.first, force->variables.end + force->has_function};
}

static inline int derivative_count_of(const HostPart *part) {
    return part->set != NULL ? part->set->function.derivative_count : 0;
}

/* As the functions of cp_simulation. The runtime of `bonded` owns the copies. */
cp_status cp_parts_add(Parts *parts, const Bonded *bonded, const cp_collective *force, cp_error *error);
cp_status cp_parts_update_rmsd(Parts *parts, const Bonded *bonded, int force, int variable,
                               const cp_rmsd *rmsd, cp_error *error);

#endif
