#include "mesh/stages.h"

enum {
    SEQUENCES = 8,         /* sequences in a work-group: 64 adjacent bytes of each line in single precision */
    MIN_SEQUENCES = 2,     /* below this, the host's transform uses memory better */
    LINE_GROUP_SIZE = 128, /* about one work-item for each butterfly of a stage */
    PLANE_GROUP_SIZE = 256
};

/* About what a joint launch's other roles take. More would shrink their cache. */
enum { SHARED_LOCAL_BYTES = 24000 };

/* Even radices come first, where their strides cause no bank conflicts. Returns 0 if a factor is left. */
static int factorise(int size) {
    static const int radices[] = {8, 4, 2, 3, 5, 7, 11, 13};
    int digits = 0, stage = 0;
    for (size_t k = 0; k < COUNT_OF(radices); k++) {
        for (; size % radices[k] == 0; size /= radices[k])
            digits |= radices[k] << (4 * stage++);
    }
    return size == 1 ? digits : 0;
}

static int depth_of(const Convolution *plan) {
    return plan->size[2] / 2 + 1;
}

/* The complex numbers in a kernel's main arrays. More than a GPU's usual 48 KiB would only leave work-items
 * idle, and 4 KiB is spare for small arrays and the compiler's own use. */
static int local_points(const Runtime *runtime) {
    const int bytes = (runtime->device.local_bytes < 49152 ? (int)runtime->device.local_bytes : 49152) - 4096;
    return bytes / (2 * (int)runtime->real_size);
}

static int longest_edge(const Convolution *plan) {
    return larger(plan->size[0], larger(plan->size[1], plan->size[2]));
}

/* What a work-group holds if it takes a whole plane. */
static int plane_points(const Convolution *plan) {
    const int pair_pitch = (plan->size[1] + 1) / 2 | 1;
    return plan->size[2] * (pair_pitch + 1) + plan->size[1] * (depth_of(plan) + 1);
}

bool cp_convolution_plan(const Runtime *runtime, const int size[3], Convolution *plan) {
    *plan = (Convolution){.size = {size[0], size[1], size[2]},
                          .radices = {factorise(size[0]), factorise(size[1]), factorise(size[2])},
                          .sequences = SEQUENCES};
    const int room = local_points(runtime);
    while (plan->sequences >= MIN_SEQUENCES && longest_edge(plan) * (plan->sequences + 2) > room)
        plan->sequences /= 2;
    plan->fuses_planes = plane_points(plan) <= room;
    /* A CPU's core gains nothing from sharing a small loop. */
    plan->group_size = !runtime->device.is_gpu ? 1 : plan->fuses_planes ? PLANE_GROUP_SIZE : LINE_GROUP_SIZE;
    return plan->sequences >= MIN_SEQUENCES && plan->radices[0] != 0 && plan->radices[1] != 0 &&
           plan->radices[2] != 0;
}

Convolution cp_convolution_regroup(const Runtime *runtime, const Convolution *plan, int group_size,
                                   int sequences) {
    Convolution other = *plan;
    other.group_size = group_size;
    const int room = smaller(SHARED_LOCAL_BYTES / (2 * (int)runtime->real_size), local_points(runtime));
    if (longest_edge(plan) * (sequences + 2) <= room)
        other.sequences = sequences;
    other.fuses_planes = plane_points(plan) <= room;
    return other;
}

int cp_convolution_tally_rows(const Convolution *plan) {
    return divide_up(plan->size[1] * depth_of(plan), plan->sequences);
}

static int largest_radix(const Convolution *plan, bool must_be_odd) {
    int largest = 1;
    for (int axis = 0; axis < 3; axis++) {
        for (int digits = plan->radices[axis]; digits != 0; digits >>= 4)
            largest = must_be_odd && digits % 2 == 0 ? largest : larger(largest, digits & 15);
    }
    return largest;
}

void cp_convolution_draft(const Convolution *plan, bool is_dispersion, Draft *draft) {
    DRAFT_INCLUDE(draft, cp_source_mesh_layout, cp_source_mesh_influence, cp_source_mesh_solve,
                  cp_source_mesh_fft, cp_source_mesh_convolve);
    DRAFT_DEFINE(draft, {"SIZE_X", plan->size[0]}, {"SIZE_Y", plan->size[1]}, {"SIZE_Z", plan->size[2]},
                 {"RADICES_X", plan->radices[0]}, {"RADICES_Y", plan->radices[1]},
                 {"RADICES_Z", plan->radices[2]}, {"MAX_RADIX", largest_radix(plan, false)},
                 {"MAX_ODD_RADIX", largest_radix(plan, true)}, {"FFT_SEQUENCES", plan->sequences},
                 {"FFT_GROUP_SIZE", plan->group_size}, {"FUSES_PLANES", plan->fuses_planes},
                 {"IS_DISPERSION", is_dispersion});
}

static cp_status build_kernels(Runtime *runtime, bool is_dispersion, Convolution *plan) {
    Draft draft = {0};
    cp_convolution_draft(plan, is_dispersion, &draft);
    const Export exports[] = {{"forward_z", &plan->forward_z},
                              {"convolve_x", &plan->convolve_x},
                              {"inverse_z", &plan->inverse_z},
                              {"transform_y", &plan->transform_y}};
    const size_t export_count = COUNT_OF(exports) - plan->fuses_planes;
    return cp_draft_build(runtime, runtime->team, &draft, exports, export_count);
}

#define STATUS(job) MEMORY_IF(!(job).mesh->convolution.fuses_planes, (job).pass->status)

static cp_status transform_y(MeshJob job, bool forward) {
    const Convolution *plan = &job.mesh->convolution;
    const TransformScalars scalars = {.is_forward = forward};
    if (plan->fuses_planes)
        return CP_OK;
    return LAUNCH(job.queue, &plan->transform_y, divide_up(plan->size[0] * depth_of(plan), plan->sequences),
                  AS_IS(scalars), BUFFER(job.mesh->spectra[0]), STATUS(job));
}

cp_status cp_convolve(MeshJob job, ConversionScalars conversion) {
    Queue *queue = job.queue;
    Mesh *mesh = job.mesh;
    Convolution *plan = &mesh->convolution;
    if (plan->forward_z.handle == NULL)
        TRY(build_kernels(queue->runtime, mesh->is_dispersion, plan));
    const int x_groups = cp_convolution_tally_rows(plan);
    const int z_groups =
        plan->fuses_planes ? plan->size[0] : divide_up(plan->size[0] * plan->size[1], 2 * plan->sequences);
    const SolveScalars solve = solve_scalars(job, x_groups);
    cp_queue_enter_stage(queue, CP_STAGE_TRANSFORM);
    TRY(LAUNCH(queue, &plan->forward_z, z_groups, SCALARS(conversion), BUFFER(mesh->sums),
               BUFFER(mesh->spectra[0]), STATUS(job)));
    mesh->sums_are_clear = true;
    TRY(transform_y(job, true));
    cp_queue_enter_stage(queue, CP_STAGE_SOLVE);
    TRY(LAUNCH(queue, &plan->convolve_x, x_groups, SCALARS(solve), BUFFER(job.atoms->slots),
               BUFFER(mesh->spectra[0]), TALLIES(job.pass->outputs), STATUS(job)));
    if (!job.pass->outputs->forces)
        return CP_OK;
    cp_queue_enter_stage(queue, CP_STAGE_TRANSFORM);
    TRY(transform_y(job, false));
    return LAUNCH(queue, &plan->inverse_z, z_groups, BUFFER(mesh->spectra[0]), BUFFER(mesh->potential),
                  STATUS(job));
}
