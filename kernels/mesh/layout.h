/* What the CPU and the mesh's kernels share. */
#ifndef CLUSTERPAIR_MESH_LAYOUT_H
#define CLUSTERPAIR_MESH_LAYOUT_H

#define SPLINE_ORDER 5

#define WEIGHT_IS_CHARGE (-1) /* in place of a dispersion weight's power */

/* The mesh's influence function, before its dependence on the wave vector. */
typedef struct {
    real scale;    /* energy per squared structure factor; in a launch's scalars, times the volume */
    real exponent; /* pi^2 / alpha^2 */
} Influence;

typedef struct {
    int x, y, z;
} GridSize;

/* The atoms as one mesh sees them. */
typedef struct {
    Offset points, lj; /* columns by slot */
    Offset box;
    int atom_count, power;
    GridSize size;
    float curvature; /* of the window; a float in every precision */
} Weights;

typedef struct {
    Weights weights;
    REALS_FOLLOW;
    real scale;
} SpreadScalars;

typedef struct {
    Weights weights;
    int stride;
} GatherScalars;

/* For turning fixed-point sums into reals. */
typedef struct {
    int point_count;
    REALS_FOLLOW;
    real inverse_scale;
} ConversionScalars;

typedef struct {
    int is_forward;
} TransformScalars;

typedef struct {
    Offset box;
    GridSize size;
    int is_dispersion, has_two_spectra, tally_kind, first_tally_row;
    REALS_FOLLOW;
    Influence influence;
} SolveScalars;

typedef struct {
    Offset points, box;
    GridSize limit;
    int atom_count, stride, wave_count, tally_kind, first_tally_row;
    REALS_FOLLOW;
    Influence influence;
} WaveScalars;

#endif
