/* The scalars of transfers.cl, scaling.cl and keep_forces.cl, and the sizes that their launches depend on. */

/* A larger molecule is scaled by a whole work-group. */
#define SMALL_MOLECULE 16
/* Atoms that a work-item adds up before the kinetic energy takes another work-group. */
#define KINETIC_ATOMS 2

typedef struct {
    int atom_count;
} AtomRange;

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
} Scaling;
