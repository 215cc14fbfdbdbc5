/* The reciprocal group: what is summed, and the plain sum over wave vectors. */
#include "check.h"
#include "internal.h"

#include <complex.h>

static lattice_sum empty_sum(cp_term term, cp_mesh mesh, int channels, int count) {
    lattice_sum sum = {.term = term, .mesh = mesh, .channels = channels, .weight = {1}};
    for (int c = 0; c < channels; c++)
        sum.strength[c] = test_alloc(count, sizeof(double));
    return sum;
}

lattice_sum coulomb_sum(const cp_model *model, const cp_particle *particles) {
    lattice_sum sum = empty_sum(CP_TERM_COULOMB_RECIPROCAL, model->coulomb_mesh, 1, model->particle_count);
    for (int i = 0; i < model->particle_count; i++)
        sum.strength[0][i] = sqrt(COULOMB_CONSTANT) * particles[i].charge;
    return sum;
}

/* The binomial expansion of (sigma_i + sigma_j)^6 makes the Lorentz-Berthelot rule a sum of seven products.
 */
static lattice_sum dispersion_sum(const cp_model *model, const cp_particle *particles) {
    bool geometric = model->grid_rule == CP_GRID_GEOMETRIC;
    lattice_sum sum =
        empty_sum(CP_TERM_LJ_RECIPROCAL, model->dispersion_mesh, geometric ? 1 : 7, model->particle_count);
    for (int c = 1; c < sum.channels; c++)
        sum.weight[c] = sum.weight[c - 1] * (7 - c) / c;
    for (int i = 0; i < model->particle_count; i++) {
        cp_particle seen = as_the_grid_sees(model, &particles[i]);
        for (int c = 0; c < sum.channels; c++)
            sum.strength[c][i] =
                2 * sqrt(seen.epsilon) * (geometric ? pow(seen.sigma, 3) : pow(seen.sigma, c) / 8);
    }
    return sum;
}

wave_kernel kernel_at(const lattice_sum *sum, const cell *box, const int numbers[3], vec3 k) {
    cell reciprocal = cell_reciprocal(box);
    cell_point(&reciprocal, (vec3){numbers[0], numbers[1], numbers[2]}, k);
    double alpha = sum->mesh.alpha, volume = cell_volume(box), k2 = dot(k, k);
    double b = M_PI * sqrt(k2) / alpha, b2_by_k2 = M_PI * M_PI / (alpha * alpha), gaussian = exp(-b * b);
    if (sum->term == CP_TERM_LJ_RECIPROCAL) {
        double factor = -pow(M_PI, 1.5) * pow(alpha, 3) / (3 * volume), tail = sqrt(M_PI) * b * erfc(b);
        return (wave_kernel){factor * ((1 - 2 * b * b) * gaussian + 2 * b * b * tail),
                             factor * 3 * (tail - gaussian) * b2_by_k2};
    }
    if (k2 == 0)
        return (wave_kernel){0, 0};
    double value = gaussian / (M_PI * volume * k2);
    return (wave_kernel){value, -value * (b2_by_k2 + 1 / k2)};
}

/* A strain e changes the volume by its trace and k^2 by -2 k e k, and leaves the structure factor alone. */
void add_wave(const oracle *o, const lattice_sum *sum, wave_kernel kernel, const vec3 k, double power) {
    expectation *result = o->result;
    double energy = kernel.value * power / 2;
    result->terms[sum->term] += energy;
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            result->virial[a][b] += (a == b ? energy : 0) + kernel.slope * power * k[a] * k[b];
    result->term_errors[sum->term].sum += ROUNDINGS * o->rounding * fabs(energy);
    result->virial_error.sum +=
        ROUNDINGS * o->rounding * (fabs(energy) + fabs(kernel.slope * power) * dot(k, k));
}

/* An atom's energy in the mesh's potential is at most energy_size, and varies over 1 / steepness. */
void allow_for_mesh_force(const oracle *o, int atom, double energy_size, double steepness) {
    double alpha = o->model->coulomb_mesh.alpha;
    o->result->force_errors[atom].sum +=
        energy_size * (ROUNDINGS * o->rounding * steepness + o->position_error * alpha * alpha);
}

static void add_one_wave(const oracle *o, const lattice_sum *sum, const int numbers[3],
                         double complex *phases) {
    vec3 k;
    wave_kernel kernel = kernel_at(sum, &o->sample->box, numbers, k);
    int count = o->model->particle_count;
    double complex factor[MOST_CHANNELS] = {0};
    for (int i = 0; i < count; i++) {
        phases[i] = cexp(2 * M_PI * I * dot(k, o->sample->positions[i]));
        for (int c = 0; c < sum->channels; c++)
            factor[c] += sum->strength[c][i] * phases[i];
    }
    for (int c = 0; c < sum->channels; c++) {
        double complex partner = sum->weight[c] * conj(factor[sum->channels - 1 - c]);
        add_wave(o, sum, kernel, k, creal(factor[c] * partner));
        for (int i = 0; i < count; i++) {
            double complex energy = kernel.value * sum->strength[c][i] * phases[i] * partner;
            double push = 2 * M_PI * cimag(energy), size = fabs(creal(energy)) + fabs(cimag(energy));
            double phase_error = ROUNDINGS * o->rounding + 2 * M_PI * length(k) * o->position_error;
            for (int axis = 0; axis < 3; axis++)
                o->result->forces[i][axis] += push * k[axis];
            /* The waves k and -k err alike. */
            double error = 2 * size * phase_error;
            o->result->force_errors[i].squares += pow(2 * M_PI * length(k) * error, 2);
            o->result->term_errors[sum->term].squares += error * error;
            o->result->virial_error.squares += error * error;
        }
    }
}

void add_wave_sum(const oracle *o, const lattice_sum *sum, const int limit[3]) {
    double complex *phases = test_alloc(o->model->particle_count, sizeof *phases);
    for (int x = 1 - limit[0]; x < limit[0]; x++)
        for (int y = 1 - limit[1]; y < limit[1]; y++)
            for (int z = 1 - limit[2]; z < limit[2]; z++)
                add_one_wave(o, sum, (int[3]){x, y, z}, phases);
}

static void add_sum(const oracle *o, const lattice_sum *sum) {
    if (o->options.exact_meshes) {
        int limit[3]; /* the Gaussian is below 1e-13 outside */
        for (int axis = 0; axis < 3; axis++)
            limit[axis] = 1 + (int)ceil(5.5 * sum->mesh.alpha * length(o->sample->box.row[axis]) / M_PI);
        add_wave_sum(o, sum, limit);
    } else if (o->model->method == CP_EWALD) {
        add_wave_sum(o, sum, sum->mesh.size);
    } else {
        add_mesh_sum(o, sum);
    }
}

void add_reciprocal_space(const oracle *o) {
    const cp_model *model = o->model;
    lattice_sum coulomb = coulomb_sum(model, o->particles);
    add_sum(o, &coulomb);
    double alpha = model->coulomb_mesh.alpha, net = 0;
    for (int i = 0; i < model->particle_count; i++) {
        double charge = coulomb.strength[0][i];
        net += charge;
        add_constant(o, coulomb.term, -alpha / sqrt(M_PI) * charge * charge);
    }
    add_inverse_volume_term(o, coulomb.term, -M_PI * net * net / (2 * alpha * alpha));
    if (model->method != CP_LJPME)
        return;
    lattice_sum dispersion = dispersion_sum(model, o->particles);
    add_sum(o, &dispersion);
    for (int i = 0; i < model->particle_count; i++)
        add_constant(o, dispersion.term,
                     pow(dispersion.mesh.alpha, 6) / 12 * grid_c6(model, &o->particles[i], &o->particles[i]));
}
