/* What the CPU and the queries' kernels share. It follows the layouts of atoms/, list/, terms/ and mesh/. */
#ifndef CLUSTERPAIR_QUERIES_LAYOUT_H
#define CLUSTERPAIR_QUERIES_LAYOUT_H

/* The energy's slopes by an atom's packed charge, and then by its four Lennard-Jones values. */
#define GRADIENT_SIZE 5

/* The sums of a pair of groups: a fine and a coarse one for each term. */
#define CELL_TERMS 3
#define CELL_WORDS (2 * CELL_TERMS)
/* A harvested cell has its terms, and then its number as an int in the room of another. */
#define RECORD_SIZE (CELL_TERMS + 1)
#define HUGE_PAIR_ENERGY 1e15F

typedef struct {
    int record_count;
    int huge_cell; /* one more than a cell in which a pair's energy was past the limit, or 0 */
} Harvest;

/* For a kernel whose teams each take a share of one atom's partners. */
typedef struct {
    SlotSections sections;
    LinkSections links;
    Offset points, leads; /* the force's point column; the atoms among the query's words */
    Offset harvest;
    int atom_count, stride, periodic, type_count, periodic_exceptions, feel_reaction_field;
    int lead_count, share_count;
    int exception_count, rule, grid;    /* for the gradients */
    int column_count, leads_are_second; /* for the groups */
    int first_job_word;                 /* of a force with interaction groups */
    REALS_FOLLOW;
    PairConstants potential;
} VisitScalars;

typedef struct {
    Offset harvest;
    int cell_count;
} HarvestScalars;

typedef struct {
    Offset points, lj;
    int atom_count, list, group;
} MaskScalars;

typedef struct {
    Offset points, box, targets, results;
    GridSize size;
    float curvature;
    int stride, target_count;
} PotentialScalars;

typedef struct {
    int row_count, column_count, part_count;
    int first_part; /* where its own start in their buffer */
} FoldScalars;

/* Molecules with more atoms than this get a work-group each. */
#define SMALL_MOLECULE 32

typedef struct {
    Offset atoms, masses, ties; /* after the molecules' starts */
    Offset broken_tie, rows;    /* after the forces */
    Offset box;                 /* among the slots */
    int molecule_count, large_count, tie_count, force_stride, tally_rows, weighs_masses, has_velocities;
} PressureScalars;

#endif
