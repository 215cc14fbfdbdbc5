/* How the step divides the atoms by their constraints, for the CPU and the kernels.
 * docs/internals/dynamics.md has the reasons. The includer defines `mixed`. */
#ifndef CLUSTERPAIR_STEP_TABLES_H
#define CLUSTERPAIR_STEP_TABLES_H

#define SCHEME_VERLET 0
#define SCHEME_LANGEVIN_MIDDLE 1
#define SCHEME_DISPLACEMENTS 2
#define SCHEME_VELOCITIES 3
#define SCHEME_POSITIONS 4
#define SCHEME_COLLIDING_VERLET 5
#define SCHEME_LANGEVIN_LEAP 6 /* Drude's, and without inertia Brownian motion */
#define SCHEME_CHAIN_KICK 7    /* the two launches of a Nose-Hoover step */
#define SCHEME_CHAIN_MOVE 8

/* The most atoms, and the most constraints, of a patch. It is also the size of its work-group. */
#define PATCH_SIZE 192
/* An atom's constraints that the solver keeps at hand. A carbon has no more. */
#define NEAR_LINKS 4
/* Small, so that a small system's work-groups reach every compute unit. With patches it is PATCH_SIZE. */
#define SHAPE_GROUP_SIZE 64
#define CLEARED_BUFFERS 3

/* One work-item's: a triangle, or a star of up to three constraints on atoms[0]. An absent atom is -1.
 * With virtual sites a star may have no arms, and a work-item may have no atom at all, here or as a loose
 * one. */
#define SMALL_ATOMS 4
#define SMALL_CONSTRAINTS 3
typedef struct {
    int atoms[SMALL_ATOMS];
} SmallShape;

/* One work-group's: a run of entries and a run of constraints. It moves the first `core_count` atoms. The
 * others are a piece's halo, which other pieces move. */
typedef struct {
    int first_entry, atom_count, core_count, first_constraint, constraint_count;
    int network; /* a piece's */
} Patch;

/* An atom in a patch. Its links end where the next entry's start. A link is twice the place of a constraint
 * in the patch, plus one if the atom is its head. */
typedef struct {
    int atom, first_link;
} PatchEntry;

/* A constraint's two atoms. In a patch they are places in it, and for a seam the entries of the two pieces
 * that move them. */
typedef struct {
    int tail, head;
} Ends;

/* Coupled constraints that outgrow a patch. Seams are the constraints between the cores of its pieces. */
typedef struct {
    int first_piece, first_seam, seam_count;
} Network;

/* The table of patches holds each network as a whole, then the pieces, then the patches proper. */
typedef struct {
    int networks, pieces, patches, triangles, stars, loose_atoms;
    int site_kinds; /* a bit for each that is present */
    int site_levels, stray_bunches;
} StepCounts;

/* A length that is off by less than this share of itself is only strained. The angles that force fields give
 * methane contradict each other by up to a hundredth. */
#define BROKEN_MISS 0.05F

/* What the kernels come across; see cp_step_findings. */
enum { REPORT_BROKEN, REPORT_STRAINED, REPORT_RUNAWAY, REPORT_KINDS };

/* Starts the step's buffer. The momentum is in fixed point, so that the order of its sum does not matter. A
 * launch reads one slot, adds to the next and zeroes the third. */
#define MOMENTUM_SLOTS 3
typedef struct {
    int reports[REPORT_KINDS]; /* the first such atom plus one, or zero */
    int whole_solves;
    Offset momentum[MOMENTUM_SLOTS][3];
} StepStatus;

typedef struct {
    Offset loose_atoms, shapes, shape_lengths;
    Offset patches, entries, links, ends, lengths, networks;
    Offset bunch_starts, sites, far_parents, site_rules;
    Offset outcomes;                          /* by entry */
    Offset values, pushes, axes, knots, ties; /* the workspace of the networks as wholes */
} StepSections;

/* See baths.h and chains.cl. */
typedef struct {
    Offset chains, beads, old_beads, energies, scales;
    int subsystem_count, row_count;
    int is_propagated_by_each; /* work-group of the move, which spares a launch */
} BathWork;

typedef struct {
    StepSections sections;
    BathWork bath;
    StepCounts counts;
    int atom_count, force_stride, first_random;
    int removes_drift, momentum_slot, clears_forces, cleared_words[CLEARED_BUFFERS];
    int spreads_sites;      /* each work-group first spreads the forces on its bunch */
    int places_sites;       /* and at last places it, in a program's launch; a move always does */
    int keeps_broken_moves; /* instead of making them NaN */
    int is_rough;           /* SCHEME_POSITIONS only: one round, whatever it leaves */
    REALS_FOLLOW;           /* here of the type `mixed` */
    mixed shift_time;       /* SCHEME_VELOCITIES only: how long the forces act first */
    mixed total_mass;
    mixed collision_range, collision_energy; /* see cp_collisions */
    mixed length_tolerance, rate_tolerance;
    mixed last_miss; /* a small shape's relative miss, below which one more Newton step is the last */
} StepWork;

#endif
