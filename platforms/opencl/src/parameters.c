#include "parameters.h"

#include "method.h"
#include "model_copy.h"
#include "offsets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 512 };

static cp_status find_blocks(int items, const cp_offset *offsets, int offset_count, Blocks *blocks,
                             cp_error *error) {
    blocks->count = divide_up(items, BLOCK_SIZE);
    TRY(ALLOCATE(error, blocks->has_offsets, blocks->count));
    for (int k = 0; k < offset_count; k++)
        blocks->has_offsets[offsets[k].target / BLOCK_SIZE] = true;
    return CP_OK;
}

cp_status cp_parameters_create(const cp_model *model, Parameters *p, cp_error *error) {
    *p = (Parameters){.has_power4 = cp_model_has_power4(model)};
    TRY(cp_model_copy(model, &p->model, error));
    model = &p->model;
    TRY(cp_model_dispersion_correction(model, &p->dispersion_correction, error));
    TRY(ALLOCATE(error, p->type_has_lj, model->type_count));
    for (int k = 0; k < model->type_count * model->type_count; k++) {
        const cp_type_pair pair = model->type_pairs[k];
        p->type_has_lj[k / model->type_count] |= pair.c12 != 0 || pair.c6 != 0 || pair.c4 != 0;
    }
    TRY(ALLOCATE(error, p->globals, model->global_count));
    TRY(ALLOCATE(error, p->particles, model->particle_count));
    TRY(ALLOCATE(error, p->exceptions, model->exception_count));
    memcpy(p->particles, model->particles, (size_t)model->particle_count * sizeof *p->particles);
    memcpy(p->exceptions, model->exceptions, (size_t)model->exception_count * sizeof *p->exceptions);
    TRY(find_blocks(model->particle_count, model->particle_offsets, model->particle_offset_count,
                    &p->particle_blocks, error));
    TRY(find_blocks(model->exception_count, model->exception_offsets, model->exception_offset_count,
                    &p->exception_blocks, error));
    TRY(ALLOCATE(error, p->block_totals, p->particle_blocks.count));
    return cp_offset_particles(model, model->global_defaults, p->particles, error);
}

void cp_parameters_free(Parameters *p) {
    cp_model_free(&p->model);
    free(p->type_has_lj);
    free(p->globals);
    free(p->particles);
    free(p->exceptions);
    free(p->particle_blocks.has_offsets);
    free(p->exception_blocks.has_offsets);
    free(p->block_totals);
    *p = (Parameters){0};
}

/* The layout is at the top of terms.cl. Returns the particle's grid C6 with itself. */
static double pack_lj(const Parameters *p, const cp_particle *particle, double lj[4]) {
    const cp_model *model = &p->model;
    double sigma = particle->sigma, epsilon = particle->epsilon, c6 = 4 * epsilon * cube(square(sigma));
    if (model->combination_rule == CP_TYPE_TABLE) {
        const cp_type_pair own = model->type_pairs[(size_t)particle->type * ((size_t)model->type_count + 1)];
        const bool has_well = own.c6 > 0 && own.c12 > 0 && model->method == CP_LJPME;
        sigma = has_well ? pow(own.c12 / own.c6, 1 / 6.0) : 0;
        epsilon = has_well ? square(own.c6) / (4 * own.c12) : 0;
        c6 = fmax(own.c6, 0);
        lj[0] = particle->type;
        lj[1] = p->type_has_lj[particle->type];
    } else if (model->combination_rule == CP_GEOMETRIC) {
        lj[0] = sqrt(12 * c6) * cube(sigma);
        lj[1] = sqrt(6 * c6);
    } else {
        lj[0] = pow(2, 1 / 6.0) * sigma / 2;
        lj[1] = sqrt(12 * epsilon);
    }
    const bool is_geometric = model->grid_rule == CP_GRID_GEOMETRIC;
    lj[2] = is_geometric ? sqrt(c6) : 2 * sqrt(epsilon);
    lj[3] = is_geometric ? 0 : sigma / 2;
    return square(lj[2]) * (is_geometric ? 1 : cube(square(sigma)));
}

static void add_totals(Totals *sum, const Totals *part) {
    sum->charge += part->charge;
    sum->charge_squared += part->charge_squared;
    sum->grid_c6 += part->grid_c6;
    sum->max_charge = fmax(sum->max_charge, part->max_charge);
    for (int k = 0; k < GRID_POWERS; k++)
        sum->max_grid_weight[k] = fmax(sum->max_grid_weight[k], part->max_grid_weight[k]);
}

typedef cp_status (*Uploader)(Parameters *p, int first, int end, double *scratch, const Queue *queue,
                              const ParameterBuffers *buffers);

static cp_status upload_particles(Parameters *p, int first, int end, double *scratch, const Queue *queue,
                                  const ParameterBuffers *buffers) {
    const size_t count = (size_t)(end - first);
    double *charge = scratch, *lj = scratch + count;
    for (int i = first; i < end; i++, charge++, lj += 4) {
        const cp_particle *particle = &p->particles[i];
        *charge = sqrt(COULOMB_CONSTANT) * particle->charge;
        Totals own = {
            particle->charge, square(particle->charge), pack_lj(p, particle, lj), fabs(*charge), {0}};
        for (int k = 0; k < GRID_POWERS; k++)
            own.max_grid_weight[k] = k == 0 ? lj[2] : own.max_grid_weight[k - 1] * lj[3];
        if (i % BLOCK_SIZE == 0)
            p->block_totals[i / BLOCK_SIZE] = own;
        else
            add_totals(&p->block_totals[i / BLOCK_SIZE], &own);
    }
    const size_t skipped = (size_t)first * queue->runtime->real_size;
    TRY(cp_buffer_write_reals(queue, &buffers->values, buffers->sections.charges + skipped, count, scratch));
    return cp_buffer_write_reals(queue, &buffers->values, 4 * skipped, 4 * count, scratch + count);
}

static cp_status upload_exceptions(Parameters *p, int first, int end, double *scratch, const Queue *queue,
                                   const ParameterBuffers *buffers) {
    double *packed = scratch;
    for (int k = first; k < end; k++, packed += 4) {
        packed[0] = COULOMB_CONSTANT * p->exceptions[k].charge_product;
        packed[1] = p->exceptions[k].sigma;
        packed[2] = 4 * p->exceptions[k].epsilon;
    }
    const size_t skipped = 4 * (size_t)first * queue->runtime->real_size;
    return cp_buffer_write_reals(queue, &buffers->values, buffers->sections.exceptions + skipped,
                                 4 * (size_t)(end - first), scratch);
}

/* Uploads each run of blocks that is out of date. */
static cp_status upload_blocks(Parameters *p, const Blocks *blocks, int items, Uploader upload,
                               const Queue *queue, const ParameterBuffers *buffers) {
    for (int block = 0; block < blocks->count; block++) {
        const int first = block * BLOCK_SIZE;
        while (block < blocks->count && (!p->is_uploaded || blocks->has_offsets[block]))
            block++;
        const int end = smaller(block * BLOCK_SIZE, items);
        if (end <= first)
            continue;
        double *scratch = NULL;
        TRY(ALLOCATE(queue->runtime->error, scratch, 5 * (size_t)(end - first)));
        const cp_status status = upload(p, first, end, scratch, queue, buffers);
        free(scratch);
        TRY(status);
    }
    return CP_OK;
}

static cp_status upload_table(const cp_model *model, const Queue *queue, Buffer *buffer) {
    const size_t count = (size_t)model->type_count * (size_t)model->type_count;
    double *packed = NULL;
    TRY(ALLOCATE(queue->runtime->error, packed, 4 * count));
    for (size_t k = 0; k < count; k++) {
        packed[4 * k] = 12 * model->type_pairs[k].c12;
        packed[4 * k + 1] = 6 * model->type_pairs[k].c6;
        packed[4 * k + 2] = 4 * model->type_pairs[k].c4;
    }
    const cp_status status = cp_buffer_assign_reals(queue, buffer, 4 * count, packed);
    free(packed);
    return status;
}

static cp_status prepare_buffers(const cp_model *model, const Queue *queue, ParameterBuffers *buffers) {
    Runtime *runtime = queue->runtime;
    const size_t per_particle = (size_t)model->particle_count * runtime->real_size;
    const Section sections[] = {
        {&buffers->sections.charges, per_particle},
        {&buffers->sections.exceptions, 4 * (size_t)model->exception_count * runtime->real_size},
        {0}};
    TRY(cp_buffer_reserve_sections(runtime, &buffers->values, 4 * per_particle, sections));
    return model->combination_rule == CP_TYPE_TABLE ? upload_table(model, queue, &buffers->type_table)
                                                    : CP_OK;
}

cp_status cp_parameters_upload(Parameters *p, const double *globals, const Queue *queue,
                               ParameterBuffers *buffers) {
    const cp_model *model = &p->model;
    cp_error *error = queue->runtime->error;
    globals = globals != NULL ? globals : model->global_defaults;
    for (int k = 0; k < model->global_count; k++) {
        if (!isfinite(globals[k]))
            return FAIL(error, CP_BAD_INPUT, "global parameter %d is %g, but must be finite", k, globals[k]);
        p->globals_apply &= globals[k] == p->globals[k];
        p->globals[k] = globals[k];
    }
    if (p->globals_apply)
        return CP_OK;

    TRY(cp_offset_particles(model, globals, p->particles, error));
    cp_offset_exceptions(model, globals, p->exceptions);
    if (!p->is_uploaded)
        TRY(prepare_buffers(model, queue, buffers));
    TRY(upload_blocks(p, &p->particle_blocks, model->particle_count, upload_particles, queue, buffers));
    TRY(upload_blocks(p, &p->exception_blocks, model->exception_count, upload_exceptions, queue, buffers));
    p->totals = (Totals){0};
    for (int block = 0; block < p->particle_blocks.count; block++)
        add_totals(&p->totals, &p->block_totals[block]);
    p->is_uploaded = p->globals_apply = true;
    p->version++;
    return CP_OK;
}

void cp_parameter_buffers_release(Runtime *runtime, ParameterBuffers *buffers) {
    cp_buffer_release(runtime, &buffers->values);
    cp_buffer_release(runtime, &buffers->type_table);
}
