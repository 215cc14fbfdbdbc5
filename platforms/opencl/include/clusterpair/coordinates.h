/* A host's atoms, the constraints between them, and the virtual sites among them. */
#ifndef CLUSTERPAIR_COORDINATES_H
#define CLUSTERPAIR_COORDINATES_H

#include "clusterpair/engine.h"
#include "clusterpair/sites.h"

/* The host's buffers, which must outlive the calls that use them. Fourth components are left alone. */
typedef struct {
    int atom_count;
    cl_mem positions;   /* real4 */
    cl_mem corrections; /* real4: under CP_MIXED, what rounding took from each position; otherwise NULL */
    cl_mem velocities;  /* four floats under CP_SINGLE, otherwise doubles; w is 1 / mass, or 0 */
    cl_mem order;       /* int: the particle that each place of the buffers above holds */
} cp_coordinates;

typedef struct {
    int atoms[2];
    double length;
} cp_constraint;

typedef struct {
    int atom_count, constraint_count;
    const double *masses;             /* an atom whose mass is zero or infinite stays where it is */
    const cp_constraint *constraints; /* one between two such atoms is ignored */
    int site_count, site_parent_count;
    const cp_site *sites;
    const cp_site_parent *site_parents;
} cp_topology;

#endif
