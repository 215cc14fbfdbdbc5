/* Smooth particle-mesh Ewald with a window of five points, in double precision. */
#include "check.h"
#include "dft.h"
#include "internal.h"

enum { ORDER = 5, STENCIL = ORDER * ORDER * ORDER };

/* The cardinal B-spline, which is not zero between 0 and its order. */
static double spline(int order, double u) {
    if (order == 2)
        return fmax(0, 1 - fabs(u - 1));
    return (u * spline(order - 1, u) + (order - u) * spline(order - 1, u - 1)) / (order - 1);
}

static double derivative(int count, int order, double u) {
    if (count == 0)
        return spline(order, u);
    return derivative(count - 1, order - 1, u) - derivative(count - 1, order - 1, u - 1);
}

/* The window, or its slope. */
static double window(const cp_mesh *mesh, int count, double u) {
    return derivative(count, ORDER, u) + mesh->curvature * derivative(count + 2, ORDER, u);
}

typedef struct {
    size_t point[STENCIL];
    double weight[STENCIL];
    vec3 gradient[STENCIL];
} stencil;

/* An atom at grid coordinate u covers the points from floor(u) upwards, as in OpenMM. */
static void find_stencil(const sample *s, const cp_mesh *mesh, int atom, stencil *result) {
    const int *size = mesh->size;
    cell reciprocal = cell_reciprocal(&s->box);
    int first[3];
    double value[3][ORDER], slope[3][ORDER];
    for (int axis = 0; axis < 3; axis++) {
        double fraction = dot(reciprocal.row[axis], s->positions[atom]);
        double u = (fraction - floor(fraction)) * size[axis];
        first[axis] = (int)u;
        for (int k = 0; k < ORDER; k++) {
            double argument = u - first[axis] + ORDER - 1 - k;
            value[axis][k] = window(mesh, 0, argument);
            slope[axis][k] = size[axis] * window(mesh, 1, argument);
        }
    }
    for (int n = 0; n < STENCIL; n++) {
        int x = n / (ORDER * ORDER), y = n / ORDER % ORDER, z = n % ORDER;
        result->point[n] =
            ((size_t)((first[0] + x) % size[0]) * size[1] + (first[1] + y) % size[1]) * size[2] +
            (first[2] + z) % size[2];
        result->weight[n] = value[0][x] * value[1][y] * value[2][z];
        vec3 along_rows = {slope[0][x] * value[1][y] * value[2][z], value[0][x] * slope[1][y] * value[2][z],
                           value[0][x] * value[1][y] * slope[2][z]};
        cell_point(&reciprocal, along_rows, result->gradient[n]);
    }
}

static double complex *spread(const sample *s, const cp_mesh *mesh, const double *strength) {
    double complex *grid = test_alloc(grid_points(mesh->size), sizeof *grid);
    for (int i = 0; i < s->model.particle_count; i++) {
        stencil around;
        find_stencil(s, mesh, i, &around);
        for (int n = 0; n < STENCIL; n++)
            grid[around.point[n]] += strength[i] * around.weight[n];
    }
    return grid;
}

static double raw_modulus(int n, int size) {
    double complex sum = 0;
    for (int j = 1; j < ORDER; j++)
        sum += spline(ORDER, j) * cexp(2 * M_PI * I * n * j / size);
    return creal(sum * conj(sum));
}

/* The sum over a wave's aliases is the transform of the window's autocorrelation at the integers. */
static double curved_modulus(int n, int size, double c) {
    double angle = 2 * M_PI * (n < (size + 1) / 2 ? n : n - size) / size, power = 0;
    for (int j = 1; j < 2 * ORDER; j++)
        power += cos(angle * (j - ORDER)) * (spline(2 * ORDER, j) + 2 * c * derivative(2, 2 * ORDER, j) +
                                             c * c * derivative(4, 2 * ORDER, j));
    double own = n == 0 ? 1 : pow(sin(angle / 2) / (angle / 2), ORDER) * (1 - c * angle * angle);
    return pow(power / own, 2);
}

static double *moduli(const cp_mesh *mesh, int axis) {
    const int size = mesh->size[axis];
    double *modulus = test_alloc(size, sizeof *modulus);
    for (int n = 0; n < size; n++) {
        modulus[n] = mesh->curvature == 0 ? raw_modulus(n, size) : curved_modulus(n, size, mesh->curvature);
        if (mesh->curvature == 0 && modulus[n] < 1e-7)
            modulus[n] = (raw_modulus(n - 1, size) + raw_modulus(n + 1, size)) / 2;
    }
    return modulus;
}

typedef struct {
    wave_kernel kernel; /* divided by the splines' moduli */
    vec3 k;
} mesh_wave;

static mesh_wave *mesh_waves(const sample *s, const lattice_sum *sum) {
    const int *size = sum->mesh.size;
    const double *modulus[3] = {moduli(&sum->mesh, 0), moduli(&sum->mesh, 1), moduli(&sum->mesh, 2)};
    mesh_wave *waves = test_alloc(grid_points(size), sizeof *waves);
    for (size_t point = 0; point < grid_points(size); point++) {
        int numbers[3] = {(int)(point / size[2] / size[1]), (int)(point / size[2] % size[1]),
                          (int)(point % size[2])};
        double moduli_product = 1;
        for (int axis = 0; axis < 3; axis++) {
            moduli_product *= modulus[axis][numbers[axis]];
            if (numbers[axis] >= (size[axis] + 1) / 2)
                numbers[axis] -= size[axis];
        }
        wave_kernel kernel = kernel_at(sum, &s->box, numbers, waves[point].k);
        waves[point].kernel = (wave_kernel){kernel.value / moduli_product, kernel.slope / moduli_product};
    }
    return waves;
}

static void gather(const oracle *o, const lattice_sum *sum, int channel, const double complex *field) {
    const int *size = sum->mesh.size;
    double largest = 0, steepness = 0;
    for (size_t point = 0; point < grid_points(size); point++)
        largest = fmax(largest, fabs(creal(field[point])));
    for (int axis = 0; axis < 3; axis++)
        steepness = fmax(steepness, size[axis] / o->sample->box.row[axis][axis]);
    for (int i = 0; i < o->model->particle_count; i++) {
        double strength = sum->weight[channel] * sum->strength[channel][i];
        stencil around;
        find_stencil(o->sample, &sum->mesh, i, &around);
        for (int n = 0; n < STENCIL; n++)
            for (int axis = 0; axis < 3; axis++)
                o->result->forces[i][axis] -=
                    strength * creal(field[around.point[n]]) * around.gradient[n][axis];
        allow_for_mesh_force(o, i, fabs(strength) * largest, steepness);
        double shift_error = fabs(strength) * largest * sum->mesh.alpha * o->position_error;
        o->result->term_errors[sum->term].squares += shift_error * shift_error;
        o->result->virial_error.squares += shift_error * shift_error;
    }
}

void add_mesh_sum(const oracle *exact, const lattice_sum *sum) {
    /* The grid is summed in fixed point, even in double precision. */
    oracle o = *exact;
    o.rounding = fmax(o.rounding, 0x1p-35);
    const int *size = sum->mesh.size;
    const mesh_wave *waves = mesh_waves(o.sample, sum);
    double complex *spectrum[MOST_CHANNELS], *field = test_alloc(grid_points(size), sizeof *field);
    for (int c = 0; c < sum->channels; c++) {
        spectrum[c] = spread(o.sample, &sum->mesh, sum->strength[c]);
        dft(spectrum[c], size, true);
    }
    for (int c = 0; c < sum->channels; c++) {
        const double complex *partner = spectrum[sum->channels - 1 - c];
        for (size_t point = 0; point < grid_points(size); point++) {
            double power = sum->weight[c] * creal(spectrum[c][point] * conj(partner[point]));
            add_wave(&o, sum, waves[point].kernel, waves[point].k, power);
            field[point] = waves[point].kernel.value * partner[point];
        }
        dft(field, size, false);
        gather(&o, sum, c, field);
    }
}

double *oracle_spread_charges(const sample *s) {
    lattice_sum sum = coulomb_sum(&s->model, s->particles);
    const double complex *grid = spread(s, &sum.mesh, sum.strength[0]);
    double *values = test_alloc(grid_points(sum.mesh.size), sizeof *values);
    for (size_t point = 0; point < grid_points(sum.mesh.size); point++)
        values[point] = creal(grid[point]);
    return values;
}

double *oracle_coulomb_influence(const sample *s) {
    lattice_sum sum = coulomb_sum(&s->model, s->particles);
    const mesh_wave *waves = mesh_waves(s, &sum);
    double *values = test_alloc(grid_points(sum.mesh.size), sizeof *values);
    for (size_t point = 0; point < grid_points(sum.mesh.size); point++)
        values[point] = waves[point].kernel.value;
    return values;
}
