#include "atoms/atoms.h"

#include "atoms/stages.h"

/* The list radius in cutoffs. The pair kernel drops far entries cheaply, so a wide buffer pays: in water a
 * list lasts for tens of steps. It must stay under 1.8, which the range of shifts assumes. */
#define RADIUS_IN_CUTOFFS 1.6

Atoms cp_atoms_plan(int count, bool periodic, const cp_options *options) {
    const long long clusters = divide_up(count, CLUSTER_SIZE), parts = larger(options->part_count, 1);
    return (Atoms){
        .count = count,
        .cluster_count = (int)clusters,
        .stride = divide_up(count, SUPER_SIZE) * SUPER_SIZE,
        .region = {{(int)(clusters * options->part / parts), (int)(clusters * (options->part + 1) / parts)}},
        .periodic = periodic};
}

/* Padding slots repeat the last atom. */
static cp_status write_own_order(const Queue *queue, const Atoms *atoms) {
    cl_int *order = NULL;
    TRY(ALLOCATE(queue->runtime->error, order, 2 * atoms->stride));
    for (int slot = 0; slot < atoms->stride; slot++)
        order[slot] = order[atoms->stride + slot] = smaller(slot, atoms->count - 1);
    const cp_status status =
        cp_buffer_write(queue, &atoms->order, 0, 2 * (size_t)atoms->stride * sizeof *order, order);
    free(order);
    return status;
}

cp_status cp_atoms_allocate(const Queue *queue, Atoms *atoms) {
    Runtime *runtime = queue->runtime;
    atoms->point_columns = larger(atoms->point_columns, 1);
    const size_t slots = (size_t)atoms->stride, supers = slots / SUPER_SIZE,
                 clusters = (size_t)atoms->cluster_count;
    const size_t real4 = 4 * runtime->real_size, bounds = 2 * real4;
    const size_t values = column_place(runtime, atoms, atoms->value_columns),
                 points = column_place(runtime, atoms, atoms->point_columns);
    for (size_t i = 0; has_lists(atoms) && i < COUNT_OF(atoms->keys); i++)
        TRY(cp_buffer_reserve(runtime, &atoms->keys[i], slots * sizeof(cl_ulong)));
    TRY(cp_buffer_reserve(runtime, &atoms->order, 2 * slots * sizeof(cl_int)));
    if (!has_lists(atoms))
        TRY(write_own_order(queue, atoms));
    atoms->scalars = values;
    TRY(cp_buffer_reserve_zeroed(queue, &atoms->columns, values + points / 4));
    SlotSections *places = &atoms->sections;
    const Section sections[] = {
        {&places->values, values},
        {&places->bounds, clusters * bounds},
        {&places->anchors, clusters * bounds},
        {&places->super_anchors, supers * bounds},
        {&places->district_anchors, (size_t)divide_up((int)supers, DISTRICT_SUPERS) * bounds},
        {&places->shifts, SHIFT_COUNT * real4},
        {&places->box, sizeof(Box)},
        {&places->sort_box, sizeof(Triangle)},
        {&places->frame, sizeof(Frame)},
        {0}};
    TRY(cp_buffer_reserve_sections(runtime, &atoms->slots, points, sections));
    return cp_buffer_reserve_zeroed(queue, &atoms->force_planes,
                                    SUM_PLANE(atoms->sum_planes, slots) * sizeof(cl_long));
}

cp_status cp_atoms_write_values(const Queue *queue, Atoms *atoms, int column, int first, int count,
                                const double *values) {
    const Offset place =
        column_place(queue->runtime, atoms, column) + 4 * (size_t)first * queue->runtime->real_size;
    atoms->values_are_stale = true;
    return cp_buffer_write_reals(queue, &atoms->columns, place, 4 * (size_t)count, values);
}

cp_status cp_atoms_write_scalars(const Queue *queue, const Atoms *atoms, int point_column, int first,
                                 int count, const double *scalars) {
    const Offset place =
        scalar_place(queue->runtime, atoms, point_column) + (size_t)first * queue->runtime->real_size;
    return cp_buffer_write_reals(queue, &atoms->columns, place, (size_t)count, scalars);
}

double cp_atoms_list_radius(const Atoms *atoms, double cutoff) {
    return RADIUS_IN_CUTOFFS * atoms->reference_cutoff + (cutoff - atoms->reference_cutoff);
}

static cp_status build_kernels(Runtime *runtime, Atoms *atoms) {
    const char *const sources[] = {cp_source_device_team,    cp_source_atoms_layout, cp_source_atoms_sort,
                                   cp_source_atoms_clusters, cp_source_atoms_slots,  cp_source_atoms_refresh};
    const Export exports[] = {
        {"sort_runs", &atoms->sort_runs},           {"merge_runs", &atoms->merge_runs},
        {"assign_slots", &atoms->assign_slots},     {"refresh", &atoms->refresh},
        {"refresh_values", &atoms->refresh_values}, {"bound_districts", &atoms->bound_districts}};
    return cp_build(runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_atoms_update(Queue *queue, Atoms *atoms, const Pass *pass, InertTest last, int list_count,
                          cl_event *done) {
    if (atoms->refresh.handle == NULL)
        TRY(build_kernels(queue->runtime, atoms));
    atoms->is_sorted = !must_sort(atoms);
    atoms->is_forgotten = false;
    if (!atoms->is_sorted && has_lists(atoms)) {
        const Buffer *sorted = NULL;
        TRY(cp_sort(queue, atoms, pass, &sorted));
        TRY(cp_form_clusters(queue, atoms, pass, sorted, last, list_count));
    }
    return cp_refresh(queue, atoms, pass, done);
}

cp_status cp_atoms_review(const Runtime *runtime, Atoms *atoms, const Pass *pass, const cl_ulong *words) {
    atoms->is_sorted = words[STATUS_HALT] != pass->number;
    if (words[STATUS_BAD_POSITION] == pass->number)
        return FAIL(runtime->error, CP_BLOWN_UP,
                    "Particle coordinate is NaN or beyond %g nm: the simulation has blown up",
                    MAX_COORDINATE);
    if (words[STATUS_WRONG_WIDTH] == pass->number)
        return FAIL(runtime->error, CP_UNSUPPORTED, "%s did not run the kernels in sub-groups of width %d",
                    runtime->device.name, runtime->team.size);
    return CP_OK;
}
