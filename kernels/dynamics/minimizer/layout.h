/* The minimizer's state, for the CPU and the kernels. docs/internals/minimizer.md has the method. */
#ifndef CLUSTERPAIR_MINIMIZER_LAYOUT_H
#define CLUSTERPAIR_MINIMIZER_LAYOUT_H

/* The moves that L-BFGS remembers. A trial writes its own to one slot more, before it is judged. */
#define HISTORY 8
#define HISTORY_SLOTS (HISTORY + 1)

/* The base, which is the last point that was accepted, and the trial take turns in the first two sets of
 * points. */
#define ORIGIN 2
#define POINT_SETS 3

/* What each work-group leaves in its row: three maxima, then sums. */
enum {
    LARGEST_FORCE,
    LONGEST_MOVE,
    WORST_MISS, /* of a constraint, relative to its length; infinite if a position is unusable */
    FORCE_SQUARES,
    SLOPE_BEFORE, /* the trial's move times the force at the base */
    SLOPE_AFTER,  /* and times the force at the trial */
    CHANGE_SQUARES,
    CHANGE_FORCE,
    MOVE_FORCES, /* these two for each remembered move, newest first */
    CHANGE_FORCES = MOVE_FORCES + HISTORY,
    ROW_LENGTH = CHANGE_FORCES + HISTORY
};
#define MAXIMA FORCE_SQUARES
/* A probe's use of the same columns. */
enum { LARGEST_STIFFNESS = LARGEST_FORCE, STIFFNESSES = SLOPE_BEFORE, INVERSE_STIFFNESSES = SLOPE_AFTER };

/* As cp_outcome, and one more. */
#define OUTCOME_CONVERGED 0
#define OUTCOME_STOPPED 1
#define OUTCOME_STALLED 2
#define OUTCOME_UNBOUNDED 3
#define OUTCOME_NOT_FINITE 4
#define SEARCHING 5

enum { PROGRESS_ENERGY, PROGRESS_FORCE, PROGRESS_MISS, PROGRESS_VALUES };

/* What the CPU reads. The values are the base's. */
typedef struct {
    int outcome, iterations, evaluations, base;
    mixed values[PROGRESS_VALUES];
} Progress;

enum {
    TRIAL_START,
    TRIAL_MOVE,
    TRIAL_KICK,   /* uphill, for the atoms with the largest forces */
    TRIAL_PROBE,  /* a small random move, which measures each atom's stiffness */
    TRIAL_REWEIGH /* the base again, with the mobilities that the probes gave */
};

/* The next point to evaluate. An atom moves by `fraction` of a sum that is cut to `reach`: its mobility times
 * its force and its remembered changes of force, plus its remembered moves, each with its share. */
typedef struct {
    int kind, probe, probe_count, newest_slot, move_count;
    real reach, fraction, mean_stiffness;
    real force_share, move_shares[HISTORY], change_shares[HISTORY]; /* newest first */
} Trial;

/* Products of the remembered moves, the changes of force that they made, and the base's force, by slot. Those
 * of two forces are weighted by the mobilities. */
typedef struct {
    real scale; /* nm for each kJ/mol/nm, where the history says nothing */
    real move_force[HISTORY_SLOTS], change_force[HISTORY_SLOTS];
    real move_change[HISTORY_SLOTS][HISTORY_SLOTS]; /* only where the move is no newer than the change */
    real change_change[HISTORY_SLOTS][HISTORY_SLOTS];
} History;

typedef struct {
    Progress progress;
    Trial trial;
    History history;
    int rejections, last_record, next_probe, kicks;
    int surges; /* moves in a row that have doubled a clash's force */
    real largest_force, least_force, least_miss, stretch, travelled;
    real gain; /* the energy's drop outside clashes */
    mixed first_energy, least_energy;
} Search;

/* The Search starts the buffer. */
typedef struct {
    Offset rows, row_energies;
    Offset points, forces, moves, changes; /* each several runs of atom_count vectors */
    Offset ends, lengths;
} MinimizerSections;

typedef struct {
    MinimizerSections sections;
    int atom_count, mobile_count, constraint_count, row_count;
    int energy_count, max_iterations;
    int is_over;  /* whatever the device thinks */
    REALS_FOLLOW; /* here of the type `mixed` */
    mixed host_energy;
    mixed tolerance; /* of the length of all forces together */
} MinimizerWork;

/* Forces may be saturated from here on, or their sums may have wrapped round. */
#define WILD_FORCE 1e9F

#endif
