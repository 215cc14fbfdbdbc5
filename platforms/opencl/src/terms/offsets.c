#include "terms/offsets.h"

#include "device/outbox.h"

#include <stdlib.h>

typedef struct {
    cp_offset offset; /* its target counts the atoms, then the exceptions */
    int rank;
} Row;

static int by_target(const void *first, const void *second) {
    const Row *a = first, *b = second;
    return a->offset.target != b->offset.target ? a->offset.target - b->offset.target : a->rank - b->rank;
}

static void write_amounts(const cp_model *model, cp_offset offset, double amounts[6]) {
    if (offset.target < model->particle_count) {
        const cp_particle *own = &model->particles[offset.target];
        amounts[0] = own->charge, amounts[1] = own->sigma, amounts[2] = own->epsilon;
    } else {
        const cp_exception *own = &model->exceptions[offset.target - model->particle_count];
        amounts[0] = own->charge_product, amounts[1] = own->sigma, amounts[2] = own->epsilon;
    }
    amounts[3] = offset.charge, amounts[4] = offset.sigma, amounts[5] = offset.epsilon;
}

static cp_status upload(const Queue *queue, Offsets *offsets, const cp_model *model, Pool *scratch) {
    Runtime *runtime = queue->runtime;
    const size_t count = (size_t)offsets->scalars.row_count;
    Row *rows;
    cl_int2 *targets;
    double *amounts;
    TRY(ALLOCATE_IN(scratch, runtime->error, rows, count));
    TRY(ALLOCATE_IN(scratch, runtime->error, targets, count));
    TRY(ALLOCATE_IN(scratch, runtime->error, amounts, 6 * count));
    for (int k = 0; k < offsets->scalars.row_count; k++) {
        const int past = k - model->particle_offset_count;
        rows[k] = (Row){past < 0 ? model->particle_offsets[k] : model->exception_offsets[past], k};
        rows[k].offset.target += past < 0 ? 0 : model->particle_count;
    }
    qsort(rows, count, sizeof *rows, by_target);
    for (size_t k = 0; k < count; k++) {
        targets[k] = (cl_int2){{rows[k].offset.target, rows[k].offset.global}};
        write_amounts(model, rows[k].offset, amounts + 6 * k);
    }
    const Section sections[] = {{&offsets->scalars.targets, count * sizeof *targets},
                                {&offsets->scalars.amounts, 6 * count * runtime->mixed_size},
                                {0}};
    TRY(cp_buffer_reserve_sections(runtime, &offsets->buffer,
                                   (size_t)model->global_count * runtime->mixed_size, sections));
    TRY(cp_buffer_write(queue, &offsets->buffer, offsets->scalars.targets, count * sizeof *targets, targets));
    return cp_buffer_write_narrowed(queue, &offsets->buffer, offsets->scalars.amounts, 6 * count,
                                    runtime->mixed_size, amounts);
}

cp_status cp_offsets_upload(const Queue *queue, Offsets *offsets, const cp_model *model) {
    offsets->scalars.row_count = model->particle_offset_count + model->exception_offset_count;
    if (offsets->scalars.row_count == 0)
        return CP_OK;
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, upload(queue, offsets, model, &scratch));
}

static cp_status build_kernel(Runtime *runtime, Kernel *kernel) {
    const char *const sources[] = {cp_source_terms_layout, cp_source_terms_packing, cp_source_terms_offsets};
    const Export exports[] = {{"apply_offsets", kernel}};
    return cp_build(runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_offsets_apply(Site site, Offsets *offsets, const Term *term, const Flavour *flavour,
                           const double *globals, int global_count) {
    Runtime *runtime = site.queue->runtime;
    OffsetScalars *scalars = &offsets->scalars;
    if (scalars->row_count == 0)
        return CP_OK;
    if (offsets->kernel.handle == NULL)
        TRY(build_kernel(runtime, &offsets->kernel));
    TRY(cp_outbox_send(site.queue, &offsets->buffer, 0, (size_t)global_count, runtime->mixed_size, globals));
    scalars->charges = scalar_place(runtime, site.atoms, term->points);
    scalars->lj = column_place(runtime, site.atoms, term->column);
    scalars->exceptions = term->links.sections.parameters;
    scalars->atom_count = site.atoms->count;
    scalars->rule = flavour->rule;
    scalars->grid = flavour->grid;
    site.atoms->values_are_stale = true;
    cp_queue_enter_stage(site.queue, CP_STAGE_REFRESH);
    return LAUNCH(site.queue, &offsets->kernel, groups_for(&offsets->kernel, scalars->row_count),
                  AS_IS(*scalars), BUFFER(offsets->buffer), BUFFER(site.atoms->columns),
                  BUFFER(term->links.buffer));
}
