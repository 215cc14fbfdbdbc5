/* The physics of one nonbonded force, as data. Units are nm, kJ/mol and e.
 * docs/theory.md has the formulas. Every option's zero value is OpenMM's convention. */
#ifndef CLUSTERPAIR_MODEL_H
#define CLUSTERPAIR_MODEL_H

#include "clusterpair/status.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CP_MAX_ATOMS = 1 << 24, /* an atom's index shares a word with its exclusion mask */
    CP_MAX_EXCEPTIONS = 1 << 29,
    CP_MAX_TYPES = 4096,
    CP_MIN_GRID_SIZE = 5, /* the spline order */
    CP_MAX_GRID_SIZE = 4096,
    CP_MAX_GRID_POINTS = 1 << 30,
    CP_MAX_EWALD_VECTORS = 1 << 26
};

/* Numbered as NonbondedForce::NonbondedMethod. */
typedef enum {
    CP_NO_CUTOFF,
    CP_CUTOFF_NONPERIODIC,
    CP_CUTOFF_PERIODIC,
    CP_EWALD,
    CP_PME,
    CP_LJPME
} cp_method;

typedef enum { CP_REACTION_FIELD, CP_PLAIN_CUTOFF } cp_cutoff_electrostatics;
typedef enum { CP_EWALD_ANALYTICAL, CP_EWALD_TABULATED } cp_ewald_evaluation;

/* What happens to a potential at its cutoff. Coulomb takes the first three, and so does LJPME.
 * The default shifts Coulomb under the two cutoff methods and Lennard-Jones under LJPME. Elsewhere it is
 * the potential switch for Lennard-Jones if use_switch is set, and otherwise none.
 * CP_NO_CUTOFF ignores modifiers and both cutoffs. */
typedef enum {
    CP_MODIFIER_DEFAULT,
    CP_MODIFIER_NONE,
    CP_POTENTIAL_SHIFT,
    CP_POTENTIAL_SWITCH,
    CP_FORCE_SWITCH, /* GROMACS's */
    CP_CHARMM_FORCE_SWITCH
} cp_modifier;

typedef enum { CP_LORENTZ_BERTHELOT, CP_GEOMETRIC, CP_TYPE_TABLE } cp_combination_rule;

/* The rule of the LJPME mesh. With a table, each type's sigma and epsilon come from the diagonal. */
typedef enum { CP_GRID_GEOMETRIC, CP_GRID_LORENTZ_BERTHELOT } cp_grid_rule;

typedef struct {
    double charge, sigma, epsilon;
    int type; /* CP_TYPE_TABLE uses this, and ignores sigma and epsilon */
} cp_particle;

typedef struct {
    int first, second;
    double charge_product, sigma, epsilon;
} cp_exception;

/* Adds globals[global] times each scale to one particle's or exception's parameters. */
typedef struct {
    int global, target;
    double charge, sigma, epsilon;
} cp_offset;

/* V = c12/r^12 - c6/r^6 - c4/r^4. LJPME takes no c4. */
typedef struct {
    double c12, c6, c4;
} cp_type_pair;

typedef struct {
    double alpha;
    int size[3]; /* grid points; under CP_EWALD, wave numbers run over |k| < size */
    /* The window is the B-spline plus this multiple of its second derivative, in grid spacings. 0 gives
     * OpenMM's mesh. */
    float curvature;
} cp_mesh;

/* Up to this, no weight is negative or exceeds the B-spline's largest, which the fixed-point sums rely on. */
#define CP_MAX_CURVATURE 0.08

typedef struct {
    cp_method method;
    double cutoff;
    bool periodic_exceptions;
    bool dispersion_correction;

    cp_cutoff_electrostatics cutoff_electrostatics;
    double reaction_field_dielectric;
    bool exclusions_use_reaction_field; /* GROMACS's terms for excluded pairs and for each atom itself */
    cp_ewald_evaluation ewald_evaluation;
    cp_modifier coulomb_modifier;
    cp_mesh coulomb_mesh;

    cp_combination_rule combination_rule;
    cp_modifier lj_modifier;
    double lj_cutoff; /* at most cutoff; 0 means the same */
    bool use_switch;
    double switch_distance;
    cp_grid_rule grid_rule;
    cp_mesh dispersion_mesh;

    int particle_count, exception_count, type_count;
    const cp_particle *particles;
    const cp_exception *exceptions;
    const cp_type_pair *type_pairs; /* type_count x type_count, symmetric */

    int global_count, particle_offset_count, exception_offset_count;
    const double *global_defaults;
    const cp_offset *particle_offsets, *exception_offsets;
} cp_model;

/* Checks every value, index and limit. All options that do not go together are named in one message. */
cp_status cp_model_check(const cp_model *model, cp_error *error);

/* Zeroes each NaN or infinity that nothing reads, such as the sigma of a zero epsilon, so that the check
 * refuses only the others. It writes to the model's arrays. */
cp_status cp_model_drop_unused(cp_model *model, bool has_direct_space, cp_error *error);

/* What the model's defaults come to. */
cp_modifier cp_model_coulomb_modifier(const cp_model *model);
cp_modifier cp_model_lj_modifier(const cp_model *model);
double cp_model_lj_cutoff(const cp_model *model);

/* Fills particle_count `particles` with their offsets applied. A sigma or epsilon that comes out a rounding
 * below zero becomes zero. One further below is refused, except a sigma that is only ever averaged. */
cp_status cp_model_particles_at(const cp_model *model, const double *globals, cp_particle *particles,
                                cp_error *error);

/* The dispersion correction times the volume, at the globals' defaults; 0 if it is off or does not apply.
 * It restores the mean of (unmodified potential - potential used) over a uniform fluid, at all distances. */
cp_status cp_model_dispersion_correction(const cp_model *model, double *energy_times_volume, cp_error *error);

/* The smallest grid size of at least `minimum` whose transform is fast. */
int cp_fast_grid_size(int minimum);

/* A Coulomb mesh of fewer points that is no less accurate than `plain`, which is OpenMM's for this error
 * tolerance and this box, whose vectors are the rows. It is `plain` itself where there is nothing to gain. */
cp_mesh cp_cheaper_mesh(cp_mesh plain, double tolerance, const double box[3][3], int particle_count);

#ifdef __cplusplus
}
#endif
#endif
