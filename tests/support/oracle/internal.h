/* What the oracle's files share. */
#ifndef TESTS_ORACLE_INTERNAL_H
#define TESTS_ORACLE_INTERNAL_H

#include "geometry.h"
#include "oracle.h"

/* The roundings that one interaction or one mesh value may collect. */
enum { ROUNDINGS = 16 };

typedef struct {
    const sample *sample;
    const cp_model *model;
    const cp_particle *particles; /* with their offsets applied */
    const cp_exception *exceptions;
    oracle_options options;
    double rounding, position_error;
    expectation *result;
} oracle;

/* parameters.c */
cp_particle *particles_at(const cp_model *model, const double *globals);
cp_exception *exceptions_at(const cp_model *model, const double *globals);
cp_type_pair lj_coefficients(double sigma, double epsilon);
cp_type_pair mixed_lj(const cp_model *model, const cp_particle *a, const cp_particle *b);
cp_particle as_the_grid_sees(const cp_model *model, const cp_particle *particle);
double grid_c6(const cp_model *model, const cp_particle *a, const cp_particle *b);
cp_modifier lj_modifier(const cp_model *model);
double lj_cutoff(const cp_model *model);

/* potentials.c. These are energies only: forces come from differentiating them numerically, in extended
 * precision. `in_switch` picks the branch, so that a difference never straddles a kink. */
typedef long double wide;
typedef struct {
    const cp_model *model;
    double charges; /* f q q */
    cp_type_pair lj;
    double grid_c6;
    bool in_switch;
} interaction;
typedef wide potential(const interaction *pair, wide r);

potential plain_coulomb, plain_lj, ordinary_coulomb, ordinary_lj, excluded_coulomb, excluded_lj;
bool is_in_switch(const cp_model *model, double r);
wide modified_power(const cp_model *model, int power, wide r, bool in_switch);

void add_direct_space(const oracle *o);
void add_reciprocal_space(const oracle *o);
void add_constant(const oracle *o, cp_term term, double energy);
void add_inverse_volume_term(const oracle *o, cp_term term, double energy_times_volume);

/* A reciprocal sum is E = 1/2 sum over k of kernel(k^2) / V * sum over channels c of
 * weight[c] Re(S_c(k) conj(S_partner(k))), where the partner of channel c is channels - 1 - c. */
enum { MOST_CHANNELS = 7 };
typedef struct {
    cp_term term;
    cp_mesh mesh;
    int channels;
    double weight[MOST_CHANNELS];
    double *strength[MOST_CHANNELS]; /* for each atom */
} lattice_sum;

typedef struct {
    double value, slope; /* kernel / V, and its derivative by k^2 */
} wave_kernel;

lattice_sum coulomb_sum(const cp_model *model, const cp_particle *particles);
wave_kernel kernel_at(const lattice_sum *sum, const cell *box, const int numbers[3], vec3 k);
void add_wave(const oracle *o, const lattice_sum *sum, wave_kernel kernel, const vec3 k, double power);
void allow_for_mesh_force(const oracle *o, int atom, double energy_size, double steepness);
void add_wave_sum(const oracle *o, const lattice_sum *sum, const int limit[3]);
void add_mesh_sum(const oracle *exact, const lattice_sum *sum);

#endif
