/* Sizes and structures that the CPU and all the kernels share, declared once. Each folder's layout.h adds
 * its own. The includer defines `real`, `mixed` and `Offset`. */
#ifndef CLUSTERPAIR_LAYOUT_H
#define CLUSTERPAIR_LAYOUT_H

/* In a kernel's scalars, this parts the integers from the reals, which the CPU holds as doubles and narrows
 * as an array. Nothing but reals may follow it. */
#define REALS_FOLLOW Offset reals_follow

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

#define GROUP_SIZE 128 /* for kernels with one independent item a work-item */

#define MIN_LOCAL_BYTES 32768 /* what OpenCL 1.2 promises */

/* Words of the status buffer. A flag is raised by writing the current pass's number, so none is ever reset.
 */
#define STATUS_PASS 0 /* that number, from the refresh on */
#define STATUS_HALT 1 /* the list is stale or too small, or a fault follows: later kernels do nothing */
#define STATUS_BAD_POSITION 2
#define STATUS_WRONG_WIDTH 3
#define STATUS_HALTED_TICKET 4 /* not a flag: the first pass with a ticket that halted, or zero */
#define STATUS_STALLED 5       /* not a flag: not zero once a work-group has given up its wait for others */
#define STATUS_LIST_SIZES 6    /* from here on, a count for each list */

/* Squares of coordinates must stay finite in single precision. */
#define MAX_COORDINATE 1e15F
/* In nm/ps, over a hundred times that of light. The sum of the momentum must hold it. */
#define MAX_SPEED 5e7F

/* What a kernel sums beside forces. Each work-group writes one row: its energy, or all the columns. */
#define TALLY_NOTHING 0
#define TALLY_ENERGY 1
#define TALLY_DETAILS 2
#define COLUMN_LJ 0
#define COLUMN_COULOMB 1
#define COLUMN_LJ_14 2
#define COLUMN_COULOMB_14 3
#define COLUMN_CUSTOM 4
#define COLUMN_VIRIAL 5 /* xx, yy, zz, xy, xz, yz; the columns before it are energies */
#define COLUMN_COUNT 11

/* A lower triangular matrix with rows a, b and c. */
typedef struct {
    real ax, bx, by, cx, cy, cz;
} Triangle;

#define IDENTITY {1, 0, 1, 0, 0, 1}

typedef struct {
    Triangle vectors, inverse;
} Box;

typedef struct {
    mixed step_size, inverse_step_size;
    /* A Langevin step leaves `decay` of a velocity, and adds `noise` over the root of the mass. Where the
     * force acts along with them, it does so for the time `kick`. */
    mixed decay, noise, kick;
    mixed relative_decay, relative_noise, relative_kick, relative_thermal_energy; /* within pairs */
    mixed wall_distance;
} Thermostat;

/* A run's state. The CPU narrows the thermostat and the box as two arrays. */
typedef struct {
    Offset halt; /* not zero from a stale list on, until the next search */
    Thermostat thermostat;
    Box box;
} StateBlock;

#endif
