/* The work of the collective forces is a list of jobs, each for one work-group. A job needs the results of
 * the jobs with earlier tasks. So the jobs of a small force are chained, and one work-group does them all in
 * one launch. Those of a large force run side by side, in a launch for each task. It follows bonded/layout.h.
 */
#ifndef CLUSTERPAIR_COLLECTIVE_LAYOUT_H
#define CLUSTERPAIR_COLLECTIVE_LAYOUT_H

#define JOB_ITEMS TILE_TERMS
#define MEMBERS_AT_ONCE 4 /* whose loads a work-item has in flight together */

#define TASK_GATHER 0  /* sums the moments of atoms */
#define TASK_MEASURE 1 /* sums a variable */
#define TASK_APPLY 2   /* adds a variable's forces, times the function's slope */
#define TASK_SPREAD 3  /* hands a centroid's force to its atoms */
#define TASK_COUNT 4

/* A position times each of four weights. A centroid has only the first. */
#define MOMENT_COUNT 12

#define NO_INDEX (-1)

typedef struct {
    int first, end;
} Range;

typedef struct {
    int task;
    int part, function; /* the second is NO_INDEX if the energy is this variable */
    Range range;        /* of the part's members or terms */
    int row;            /* that it writes, or whose force it spreads */
    int adds_function;  /* the function's energy and derivatives are this job's to add */
    unsigned group_bit;
    int next; /* in its chain, or NO_INDEX */
} Job;

/* A variable or a function. A force's variables come just before its function. */
typedef struct {
    Offset points, parameters, uniforms, table; /* of a set */
    Offset atoms, weights, centroids;           /* of the members */
    int shape; /* which generated function a set takes; NO_INDEX for an RMSD */
    int parameter_count, variable_count;
    Range moments, values; /* rows */
    int unused;
} Part;

/* A small one has no rows. */
typedef struct {
    Range members, rows;
} Centroid;

/* A job's sums. The first row of a centroid also has its force, in fixed point. */
typedef struct {
    mixed sums[MOMENT_COUNT];
    Offset force[4];
} Row;

/* The jobs start the buffer. */
typedef struct {
    Offset parts;
    Range heads; /* the jobs that start this launch's chains */
} ChainWork;

#endif
