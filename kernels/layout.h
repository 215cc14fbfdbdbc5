/* Sizes and structures that the host and the kernels share, declared once.
 * The includer defines `real` and `Offset`. A structure with reals holds nothing else, so the host narrows
 * it as an array. */
#ifndef CLUSTERPAIR_LAYOUT_H
#define CLUSTERPAIR_LAYOUT_H

/* The force on each atom of a cluster stays in registers, and its exclusions against one atom fill a byte. */
#define CLUSTER_SIZE 8
/* The search descends from districts to super-clusters to clusters, with a lane of a warp for each part. */
#define DISTRICT_SUPERS 32
#define SUPER_CLUSTERS 32
#define SUPER_SIZE (CLUSTER_SIZE * SUPER_CLUSTERS)

#define INDEX_BITS 24
#define INDEX_MASK ((1U << INDEX_BITS) - 1)
/* A list entry is a cluster's index, its periodic shift above that, and this flag on top. */
#define ENTRY_HAS_EXCLUSIONS 0x80000000U

/* Atoms lie in the brick ax * by * cz, and the list radius is under 0.9 of its shortest edge.
 * A reduced box's skew adds up to half an edge for each step along a later vector. */
#define SHIFTS_A 7
#define SHIFTS_B 5
#define SHIFTS_C 3
#define SHIFT_COUNT (SHIFTS_A * SHIFTS_B * SHIFTS_C)
#define NO_SHIFT (SHIFT_COUNT / 2)

#define GROUP_SIZE 128   /* for kernels with one independent item a work-item */
#define CURVE_BITS 13    /* per axis: three of these and an atom's index make a 64-bit key */
#define SORT_RUN 1024    /* keys that one work-group sorts in local memory */
#define MERGE_WAYS 4     /* fewer launches than 2; more than 4 costs more probes than it saves */
#define LINKS_PER_TASK 8 /* exceptions that one work-item sums; an atom with more is split */

#define MIN_LOCAL_BYTES 32768 /* what OpenCL 1.2 promises */

#define SPLINE_ORDER 5
#define GATHER_GROUP_ATOMS 32 /* in a work-group that gives each atom SPLINE_ORDER work-items */
#define MAX_FIT_TERMS 22

/* Words of the status buffer. A flag is raised by writing the current pass's number, so none is ever reset.
 */
#define STATUS_HALT 0 /* the list is stale or too small, or a fault follows: later kernels do nothing */
#define STATUS_BAD_POSITION 1
#define STATUS_WRONG_WIDTH 2
#define STATUS_LIST_SIZE 3 /* a count, not a flag */
#define STATUS_WORDS 4

/* Squares of coordinates must stay finite in single precision. */
#define MAX_COORDINATE 1e15F

/* What a kernel sums beside forces. Each work-group writes one row: its energy, or all the columns. */
#define TALLY_NOTHING 0
#define TALLY_ENERGY 1
#define TALLY_DETAILS 2
#define COLUMN_LJ 0
#define COLUMN_COULOMB 1
#define COLUMN_LJ_14 2
#define COLUMN_COULOMB_14 3
#define COLUMN_VIRIAL 4 /* xx, yy, zz, xy, xz, yz */
#define COLUMN_COUNT 10

#define COULOMB_PLAIN 0
#define COULOMB_REACTION_FIELD 1
#define COULOMB_EWALD 2
#define COULOMB_EWALD_TABLE 3

#define RULE_LORENTZ_BERTHELOT 0
#define RULE_GEOMETRIC 1
#define RULE_TABLE 2

#define MODIFIER_SHIFT 0 /* also no modifier, as a shift of zero */
#define MODIFIER_POTENTIAL_SWITCH 1
#define MODIFIER_FORCE_SWITCH 2
#define MODIFIER_CHARMM_SWITCH 3

#define GRID_NONE 0
#define GRID_GEOMETRIC 1
#define GRID_LORENTZ_BERTHELOT 2

#define WEIGHT_IS_CHARGE (-1) /* in place of a dispersion weight's power */

/* With NVIDIA's driver a launch takes the host about 4.6 us, and 0.3 us more for each buffer. So arrays that
 * are written together share a buffer. One starts it, and these give the others' places in bytes. */

/* After the positions and charges by slot. */
typedef struct {
    Offset lj, bounds, anchors, super_anchors, shifts;
} ClusterSections;

/* After the list's entries. */
typedef struct {
    Offset masks, rows;
} ListSections;

/* After the Lennard-Jones parameters by atom. */
typedef struct {
    Offset charges, exceptions;
} ParameterSections;

/* After the start of each atom's links. */
typedef struct {
    Offset links, tasks;
} LinkSections;

/* What one launch of the pair kernel does. Each argument costs the host time too, so these travel as one. */
typedef struct {
    ClusterSections cluster_sections;
    ListSections list_sections;
    ParameterSections parameter_sections;
    LinkSections link_sections;
    int first_cluster, end_cluster, in_region, split_bits, task_count;
    int type_count, periodic_box, periodic_exceptions, feel_reaction_field;
    int stride, wants_forces, first_tally_row;
} PairWork;

/* A lower triangular matrix with rows a, b and c. */
typedef struct {
    real ax, bx, by, cx, cy, cz;
} Triangle;

typedef struct {
    Triangle vectors, inverse;
} Box;

/* How one power of r is modified: `shift` is added to it; a and b belong to the force switches. */
typedef struct {
    real shift, a, b;
} PowerModifier;

typedef struct {
    real cutoff, cutoff_squared, lj_cutoff_squared;
    real field_k, coulomb_shift, alpha, table_density;
    real switch_start, switch_inverse_width;
    PowerModifier power12, power6, power4;
    real dispersion_alpha, grid_shift;
    real fit_centre; /* fits are polynomials in r^2 - fit_centre */
} Potential;

/* The mesh's influence function, before its dependence on the wave vector. */
typedef struct {
    real scale;    /* energy per squared structure factor */
    real exponent; /* pi^2 / alpha^2 */
} Influence;

#endif
