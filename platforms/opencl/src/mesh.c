#include "mesh.h"

#include "influence.h"

#include <math.h>
#include <stdlib.h>

/* The largest weight, in fixed point, is just under two to this power. In single precision a work-group's 128
 * atoms, each with at most 0.22 of its weight at one point, fit a tile's 32 bits; in double, all atoms
 * fit 64. */
enum { FLOAT_WEIGHT_BITS = 26, DOUBLE_WEIGHT_BITS = 40 };

enum { MAX_SOLVE_GROUPS = 2048, COUPLED_SOLVES = 4 };

static int point_count(const Mesh *mesh) {
    return mesh->size.s[0] * mesh->size.s[1] * mesh->size.s[2];
}

static int wave_count(const Mesh *mesh) {
    return mesh->size.s[0] * mesh->size.s[1] * (mesh->size.s[2] / 2 + 1);
}

/* The quartic B-spline is (1, 11, 11, 1) / 24 at the integers. */
static double spline_modulus(int index, int size) {
    const double angle = PI * index / size;
    return square((cos(3 * angle) + 11 * cos(angle)) / 12);
}

static cp_status upload_deconvolution(const Queue *queue, Mesh *mesh) {
    const cl_int *size = mesh->size.s;
    double *factors = NULL;
    TRY(ALLOCATE(queue->runtime->error, factors, size[0] + size[1] + size[2]));
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < size[axis]; k++) {
            /* The modulus vanishes at the Nyquist index, where OpenMM takes its neighbours' mean. */
            const double own = spline_modulus(k, size[axis]);
            const double mean = (spline_modulus(k - 1, size[axis]) + spline_modulus(k + 1, size[axis])) / 2;
            factors[count++] = 1 / (own < 1e-7 ? mean : own);
        }
    }
    const cp_status status = cp_buffer_assign_reals(queue, &mesh->deconvolution, count, factors);
    free(factors);
    return status;
}

cp_status cp_mesh_create(const Queue *queue, const cp_model *model, const cp_options *options,
                         bool is_dispersion, cp_fft fft, Mesh *mesh) {
    Runtime *runtime = queue->runtime;
    const cp_mesh *settings = is_dispersion ? &model->dispersion_mesh : &model->coulomb_mesh;
    *mesh = (Mesh){.size = {{settings->size[0], settings->size[1], settings->size[2], 0}},
                   .alpha = settings->alpha,
                   .is_dispersion = is_dispersion,
                   .couples_powers = is_dispersion && model->grid_rule == CP_GRID_LORENTZ_BERTHELOT,
                   .fft = fft};
    mesh->uses_host_fft = options->host_fft_only || mesh->couples_powers ||
                          !cp_convolution_plan(runtime, settings->size, is_dispersion, &mesh->convolution);
    if (!mesh->uses_host_fft)
        TRY(cp_convolution_upload_roots(queue, &mesh->convolution));
    else if (fft.create == NULL || fft.run == NULL || fft.destroy == NULL)
        return FAIL(runtime->error, CP_BAD_INPUT, "this PME grid needs the host's FFT callbacks");
    const size_t points = (size_t)point_count(mesh),
                 spectrum_bytes = 2 * (size_t)wave_count(mesh) * runtime->real_size;
    TRY(cp_buffer_reserve(runtime, &mesh->sums, points * sizeof(cl_long)));
    /* The host's transform may use its real array as room for a spectrum. */
    TRY(cp_buffer_reserve(runtime, &mesh->potential, spectrum_bytes));
    for (int k = 0; k < (mesh->couples_powers ? 2 : 1); k++)
        TRY(cp_buffer_reserve(runtime, &mesh->spectra[k], spectrum_bytes));
    return upload_deconvolution(queue, mesh);
}

void cp_mesh_release(Runtime *runtime, Mesh *mesh) {
    if (mesh->plan != NULL)
        mesh->fft.destroy(mesh->fft.user, mesh->plan);
    mesh->plan = NULL;
    cp_convolution_release(runtime, &mesh->convolution);
    Kernel *kernels[] = {&mesh->spread, &mesh->gather, &mesh->convert_grid, &mesh->solve};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        cp_kernel_release(kernels[i]);
    Buffer *buffers[] = {&mesh->sums, &mesh->potential, &mesh->spectra[0], &mesh->spectra[1],
                         &mesh->deconvolution};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        cp_buffer_release(runtime, buffers[i]);
}

int cp_mesh_max_rows(const Mesh *mesh) {
    if (mesh->uses_host_fft)
        return COUPLED_SOLVES * MAX_SOLVE_GROUPS;
    return mesh->sums.memory != NULL ? cp_convolution_tally_rows(&mesh->convolution) : 0;
}

static cp_status build_atom_kernels(Runtime *runtime, Mesh *mesh) {
    const char *const sources[] = {cp_source_splines, cp_source_spread, cp_source_interpolate,
                                   cp_source_gather, NULL};
    const Define defines[] = {{"GATHER_LANES", gather_lanes(runtime)},

                              {0}};
    const Export exports[] = {{"spread", &mesh->spread}, {"gather", &mesh->gather}, {0}};
    return cp_build(runtime, (Recipe){sources, defines, exports});
}

static cp_status build_grid_kernels(Runtime *runtime, Mesh *mesh) {
    const char *const sources[] = {cp_source_influence, cp_source_solve, cp_source_host_transform, NULL};
    const Export exports[] = {{"convert_grid", &mesh->convert_grid}, {"solve", &mesh->solve}, {0}};
    return cp_build(runtime, (Recipe){sources, NULL, exports});
}

typedef struct {
    Queue *queue;

    Mesh *mesh;
    const PairList *list;
    const Pass *pass;
} Job;

static cp_status transform(Job job, const Buffer *spectrum, bool forward) {
    const Mesh *mesh = job.mesh;
    if (job.queue->timers != NULL)
        job.queue->timers->host_transform_queued = true;
    return mesh->fft.run(mesh->fft.user, mesh->plan, job.queue->handle, mesh->potential.memory,
                         spectrum->memory, forward, job.queue->runtime->error);
}

static double fixed_point_scale(Job job, int power) {
    const Totals *totals = &job.pass->parameters->totals;
    int exponent = 0;
    (void)frexp(power == WEIGHT_IS_CHARGE ? totals->max_charge : totals->max_grid_weight[power], &exponent);
    /* The floor keeps the scale of vanishing weights inside a float's range. */
    return ldexp(1, (is_double(job.queue->runtime) ? DOUBLE_WEIGHT_BITS : FLOAT_WEIGHT_BITS) -
                        larger(exponent, -64));
}

static Influence influence_of(Job job) {
    return (job.mesh->is_dispersion ? dispersion_influence : coulomb_influence)(job.mesh->alpha,
                                                                                &job.pass->box);
}

static cp_status spread(Job job, int power) {
    Mesh *mesh = job.mesh;
    const PairList *list = job.list;
    if (!mesh->sums_are_clear)
        TRY(cp_buffer_reserve_zeroed(job.queue, &mesh->sums, mesh->sums.bytes));
    mesh->sums_are_clear = false;
    cp_queue_enter_stage(job.queue, CP_STAGE_SPREAD);
    return LAUNCH(job.queue, &mesh->spread, groups_for(&mesh->spread, list->atom_count),
                  BUFFER(list->clusters), AS_IS(list->cluster_sections), INT(list->atom_count), INT(power),
                  REAL(fixed_point_scale(job, power)), REALS(job.pass->box), AS_IS(mesh->size),
                  BUFFER(mesh->sums), ULONG(job.pass->number), MEMORY(job.pass->status));
}

static cp_status gather(Job job, int power) {
    const Mesh *mesh = job.mesh;
    const PairList *list = job.list;
    if (power == WEIGHT_IS_CHARGE || !job.pass->wants_forces)
        return CP_OK;
    cp_queue_enter_stage(job.queue, CP_STAGE_GATHER);
    return LAUNCH(job.queue, &mesh->gather, gather_groups(&mesh->gather, list->atom_count),
                  BUFFER(list->clusters), AS_IS(list->cluster_sections), INT(list->atom_count), INT(power),
                  REALS(job.pass->box), AS_IS(mesh->size), BUFFER(mesh->potential),
                  BUFFER(list->force_planes), INT(list->stride), ULONG(job.pass->number),
                  MEMORY(job.pass->status));
}

static cp_status convolve(Job job, int power) {
    Mesh *mesh = job.mesh;
    const ConvolutionInput input = {&mesh->sums,
                                    &mesh->spectra[0],
                                    &mesh->potential,
                                    &mesh->deconvolution,
                                    1 / fixed_point_scale(job, power),
                                    influence_of(job)};
    TRY(spread(job, power));
    TRY(cp_convolution_enqueue(job.queue, &mesh->convolution, input, job.pass));
    mesh->sums_are_clear = true;
    return gather(job, power);
}

static cp_status find_spectrum(Job job, int power, const Buffer *spectrum) {
    Mesh *mesh = job.mesh;
    TRY(spread(job, power));
    TRY(LAUNCH(job.queue, &mesh->convert_grid, groups_for(&mesh->convert_grid, point_count(mesh)),
               BUFFER(mesh->sums), INT(point_count(mesh)), REAL(1 / fixed_point_scale(job, power)),
               BUFFER(mesh->potential)));
    mesh->sums_are_clear = true;
    return transform(job, spectrum, true);
}

static cp_status solve(Job job, bool are_distinct, double multiplicity) {
    const Mesh *mesh = job.mesh;
    const Pass *pass = job.pass;
    Influence influence = influence_of(job);
    influence.scale *= multiplicity;
    const int groups = smaller(groups_for(&mesh->solve, wave_count(mesh)), MAX_SOLVE_GROUPS);
    const int first_row = cp_tallies_claim(pass->tallies, groups);
    cp_queue_enter_stage(job.queue, CP_STAGE_SOLVE);
    return LAUNCH(job.queue, &mesh->solve, groups, BUFFER(mesh->spectra[0]),
                  BUFFER(mesh->spectra[are_distinct]), INT(are_distinct), REALS(influence), REALS(pass->box),
                  AS_IS(mesh->size), BUFFER(mesh->deconvolution), INT(mesh->is_dispersion),
                  INT(pass->tallies->kind), BUFFER(pass->tallies->rows), INT(first_row));
}

/* The sum over atom pairs of one's weight of the first power times the other's of the second. */
static cp_status couple(Job job, int first, int second, double multiplicity) {
    const int powers[] = {first, second}, count = first == second ? 1 : 2;
    for (int k = 0; k < count; k++)
        TRY(find_spectrum(job, powers[k], &job.mesh->spectra[k]));
    TRY(solve(job, count == 2, multiplicity));
    for (int k = 0; k < count && job.pass->wants_forces; k++) {
        TRY(transform(job, &job.mesh->spectra[k], false));
        TRY(gather(job, powers[k]));
    }
    return CP_OK;
}

cp_status cp_mesh_enqueue(Queue *queue, Mesh *mesh, const PairList *list, const Pass *pass) {
    const Job job = {queue, mesh, list, pass};
    const int only_power = mesh->is_dispersion ? 0 : WEIGHT_IS_CHARGE;
    if (mesh->spread.handle == NULL)
        TRY(build_atom_kernels(queue->runtime, mesh));
    if (!mesh->uses_host_fft)
        return convolve(job, only_power);
    if (mesh->solve.handle == NULL)
        TRY(build_grid_kernels(queue->runtime, mesh));
    if (mesh->plan == NULL)
        TRY(mesh->fft.create(mesh->fft.user, mesh->size.s, &mesh->plan, queue->runtime->error));
    if (!mesh->couples_powers)
        return couple(job, only_power, only_power, 1);
    for (int power = 0; power < COUPLED_SOLVES; power++)
        TRY(couple(job, power, 6 - power, binomial(6, power)));
    return CP_OK;
}
