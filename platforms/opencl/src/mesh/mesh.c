#include "mesh/splines.h"
#include "mesh/stages.h"

#include <stdlib.h>

enum { COUPLED_SOLVES = 4 };

/* The roots of unity, unless the host transforms, and then the deconvolution: each along x, y and z. */
static cp_status upload_tables(const Queue *queue, Mesh *mesh, size_t spectrum_bytes) {
    const int size[3] = {mesh->size.x, mesh->size.y, mesh->size.z};
    const size_t count = (size_t)size[0] + size[1] + size[2];
    const size_t table_bytes = mesh->uses_host_fft ? 0 : 3 * count * queue->runtime->real_size;
    TRY(cp_buffer_reserve(queue->runtime, &mesh->spectra[0], spectrum_bytes + table_bytes));
    double *roots = NULL;
    TRY(ALLOCATE(queue->runtime->error, roots, 3 * count));
    double *factors = roots + 2 * count;
    for (int axis = 0, place = 0; axis < 3; axis++) {
        for (int k = 0; k < size[axis]; k++, place++) {
            roots[2 * place] = cos(2 * PI * k / size[axis]);
            roots[2 * place + 1] = -sin(2 * PI * k / size[axis]);
            factors[place] = cp_spline_deconvolution(k, size[axis], mesh->curvature);
        }
    }
    const cp_status status =
        mesh->uses_host_fft
            ? cp_buffer_assign_reals(queue, &mesh->deconvolution, count, factors)
            : cp_buffer_write_reals(queue, &mesh->spectra[0], spectrum_bytes, 3 * count, roots);
    free(roots);
    return status;
}

cp_status cp_mesh_create(const Queue *queue, const cp_model *model, const cp_options *options,
                         bool is_dispersion, cp_fft fft, Mesh *mesh) {
    Runtime *runtime = queue->runtime;
    const cp_mesh *settings = is_dispersion ? &model->dispersion_mesh : &model->coulomb_mesh;
    *mesh = (Mesh){.size = {settings->size[0], settings->size[1], settings->size[2]},
                   .alpha = settings->alpha,
                   .curvature = settings->curvature,
                   .is_dispersion = is_dispersion,
                   .couples_powers = is_dispersion && model->grid_rule == CP_GRID_LORENTZ_BERTHELOT,
                   .host = {.fft = fft}};
    mesh->uses_host_fft = options->host_fft_only || mesh->couples_powers ||
                          !cp_convolution_plan(runtime, settings->size, &mesh->convolution);
    if (mesh->uses_host_fft && (fft.create == NULL || fft.run == NULL || fft.destroy == NULL))
        return FAIL(runtime->error, CP_BAD_INPUT, "this PME grid needs the host's FFT callbacks");
    const size_t points = (size_t)point_count(mesh),
                 spectrum_bytes = 2 * (size_t)wave_count(mesh) * runtime->real_size;
    TRY(cp_buffer_reserve(runtime, &mesh->sums, points * sizeof(cl_long)));
    /* The host's transform may use its real array as room for a spectrum. */
    TRY(cp_buffer_reserve(runtime, &mesh->potential, spectrum_bytes));
    if (mesh->couples_powers)
        TRY(cp_buffer_reserve(runtime, &mesh->spectra[1], spectrum_bytes));
    return upload_tables(queue, mesh, spectrum_bytes);
}

int cp_mesh_max_rows(const Mesh *mesh) {
    if (mesh->uses_host_fft)
        return COUPLED_SOLVES * MAX_SOLVE_GROUPS;
    return mesh->sums.memory != NULL ? cp_convolution_tally_rows(&mesh->convolution) : 0;
}

Weights cp_mesh_weights(MeshJob job, int power) {
    const Runtime *runtime = job.queue->runtime;
    const Term *term = &job.force->term;
    return (Weights){.points = column_place(runtime, job.atoms, term->points),
                     .lj = job.atoms->sections.values + column_place(runtime, job.atoms, term->column),
                     .box = job.atoms->sections.box,
                     .atom_count = job.atoms->count,
                     .power = power,
                     .size = job.mesh->size,
                     .curvature = job.mesh->curvature};
}

/* The sum over atom pairs of one's weight of the first power times the other's of the second. */
static cp_status couple(MeshJob job, int first, int second, double multiplicity) {
    const int powers[] = {first, second}, count = first == second ? 1 : 2;
    for (int k = 0; k < count; k++) {
        ConversionScalars conversion;
        TRY(cp_spread(job, powers[k], &conversion));
        TRY(cp_host_transform_forward(job, conversion, k));
    }
    TRY(cp_host_transform_solve(job, count == 2, multiplicity));
    for (int k = 0; k < count && job.pass->outputs->forces; k++) {
        TRY(cp_host_transform_back(job, k));
        TRY(cp_gather(job, powers[k]));
    }
    return CP_OK;
}

cp_status cp_mesh_enqueue(MeshJob job) {
    const int only_power = job.mesh->is_dispersion ? 0 : WEIGHT_IS_CHARGE;
    if (!job.mesh->uses_host_fft) {
        ConversionScalars conversion;
        TRY(cp_spread(job, only_power, &conversion));
        TRY(cp_convolve(job, conversion));
        return cp_gather(job, only_power);
    }
    if (!job.mesh->couples_powers)
        return couple(job, only_power, only_power, 1);
    for (int power = 0; power < COUPLED_SOLVES; power++)
        TRY(couple(job, power, 6 - power, binomial(6, power)));
    return CP_OK;
}
