/* The scalars of transfers.cl, scaling.cl and keep_forces.cl, and the sizes that their launches depend on. */

/* A larger molecule is scaled by a whole work-group. */
#define SMALL_MOLECULE 16
/* Atoms, or cells of the potential energy, that a work-item adds up before another work-group is taken. */
#define ENERGY_TERMS 2

typedef struct {
    int atom_count;
} AtomRange;

typedef struct {
    int atom_count, cell_count;
} EnergyRange;

typedef struct {
    int atom_count;
    int takes_places; /* and the masses */
} Unpacking;

/* Each particle's position with its place, and then its velocity with its inverse mass. */
#define PACKED_NUMBERS 8

/* The first particle of each kind, or INT_MAX. */
typedef struct {
    int too_far, too_fast;
} Runaways;

typedef struct {
    int atom_count;
    REALS_FOLLOW;
    Triangle box, box_remainder; /* their sum has the precision of a position */
} Unwrapping;

typedef struct {
    int length, number;
} KeptRow;

/* The large molecules come first. */
typedef struct {
    int large_count, molecule_count;
    REALS_FOLLOW;
    real strain_x, strain_y, strain_z;
    Box box;
} Scaling;

/* What a move's evaluations leave in the host's buffers. */
typedef struct {
    int atom_count;
    int force_stride;           /* 0 if there are no forces */
    int cell_count, part_count; /* of the energy */
} Results;

typedef struct {
    Results results;
    int is_trial;
} Weighing;

/* Metropolis' rule. A move's cost is in units of kT. */
typedef struct {
    Results results;
    Offset number;
    REALS_FOLLOW;
    mixed thermal_energy;
    mixed known_cost; /* all but the change of the energy that is on the device */
    mixed highest_cost;
} Rule;

typedef struct {
    Offset number; /* of the last move that was judged */
    int is_uphill, is_accepted;
} MoveOutcome;

/* What a barostat's kernels leave for each other. The CPU reads only the outcome. */
typedef struct {
    MoveOutcome outcome;
    mixed energies[2][GROUP_SIZE]; /* in parts: before the move, and of the trial */
    Box old_box;
} MoveRecord;
