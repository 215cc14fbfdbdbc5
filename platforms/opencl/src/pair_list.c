#include "pair_list.h"

#include "box.h"
#include "method.h"

#include <float.h>
#include <limits.h>
#include <math.h>

/* The list radius in cutoffs. The pair kernel drops far entries cheaply, so a wide buffer pays: in water a
 * list lasts for tens of steps. It must stay under 1.8, which the range of shifts assumes. */
#define RADIUS_IN_CUTOFFS 1.6
/* Room for the list to fluctuate before it must grow again. */
#define GROWTH_HEADROOM 1.15
/* Places are ints, and the pair kernel looks a little past a row's end. */
#define MAX_ENTRIES ((size_t)INT_MAX - 1024)

static size_t row_bytes(const PairList *list) {
    return (size_t)list->cluster_count * sizeof(cl_int2);
}

static cp_status reserve_entries(Runtime *runtime, PairList *list, size_t capacity) {
    list->capacity = 0;
    const Section sections[] = {{&list->list_sections.masks, capacity * sizeof(cl_ulong)},
                                {&list->list_sections.rows, row_bytes(list)},
                                {0}};
    TRY(cp_buffer_reserve_sections(runtime, &list->entries, capacity * sizeof(cl_uint), sections));
    list->capacity = capacity;
    return CP_OK;
}

cp_status cp_pair_list_create(const Queue *queue, const cp_model *model, const cp_options *options,
                              PairList *list) {
    Runtime *runtime = queue->runtime;
    const long long clusters = divide_up(model->particle_count, CLUSTER_SIZE),
                    parts = larger(options->part_count, 1);
    const int supers = divide_up(model->particle_count, SUPER_SIZE);
    *list = (PairList){
        .atom_count = model->particle_count,
        .cluster_count = (int)clusters,
        .stride = supers * SUPER_SIZE,
        .region = {{(int)(clusters * options->part / parts), (int)(clusters * (options->part + 1) / parts)}},
        .periodic = is_periodic(model),
        .cutoff = pair_cutoff(model),
        .radius = RADIUS_IN_CUTOFFS * pair_cutoff(model)};

    const size_t slots = (size_t)list->stride, real4 = 4 * runtime->real_size, bounds = 2 * real4;
    const struct {
        Buffer *buffer;
        size_t bytes;
    } sizes[] = {{&list->keys[0], slots * sizeof(cl_ulong)},
                 {&list->keys[1], slots * sizeof(cl_ulong)},
                 {&list->atom_of_slot, slots * sizeof(cl_int)},
                 {&list->slot_of_atom, slots * sizeof(cl_int)},

                 {&list->district_anchors, (size_t)divide_up(supers, DISTRICT_SUPERS) * bounds}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        TRY(cp_buffer_reserve(runtime, sizes[i].buffer, sizes[i].bytes));
    ClusterSections *places = &list->cluster_sections;
    const Section sections[] = {{&places->lj, slots * real4},
                                {&places->bounds, (size_t)clusters * bounds},
                                {&places->anchors, (size_t)clusters * bounds},
                                {&places->super_anchors, (size_t)supers * bounds},
                                {&places->shifts, SHIFT_COUNT * real4},
                                {0}};
    TRY(cp_buffer_reserve_sections(runtime, &list->clusters, slots * real4, sections));
    TRY(cp_buffer_reserve_zeroed(queue, &list->force_planes, (6 * slots + 1) * sizeof(cl_long)));
    /* The first search finds the true size. */
    return reserve_entries(runtime, list, options->list_capacity > 0 ? options->list_capacity : 4 * slots);
}

void cp_pair_list_release(Runtime *runtime, PairList *list) {
    Kernel *kernels[] = {&list->sort_runs, &list->merge_runs,      &list->assign_slots,
                         &list->refresh,   &list->bound_districts, &list->search};
    Buffer *buffers[] = {&list->keys[0],  &list->keys[1],          &list->atom_of_slot, &list->slot_of_atom,
                         &list->clusters, &list->district_anchors, &list->entries,      &list->force_planes};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        cp_kernel_release(kernels[i]);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        cp_buffer_release(runtime, buffers[i]);
}

static cp_status build_kernels(Runtime *runtime, PairList *list) {
    const char *const sources[] = {cp_source_team,    cp_source_sort,   cp_source_clusters,
                                   cp_source_refresh, cp_source_search, NULL};
    const Export exports[] = {{"sort_runs", &list->sort_runs},
                              {"merge_runs", &list->merge_runs},
                              {"assign_slots", &list->assign_slots},
                              {"refresh", &list->refresh},
                              {"bound_districts", &list->bound_districts},
                              {"search", &list->search},
                              {0}};
    return cp_build(runtime, (Recipe){sources, NULL, exports});
}

/* The curve's cells are near cubes, and each edge of a periodic box holds a power of two of them. */
static void choose_cells(const PairList *list, const Box *box, double cells_per_nm[4]) {
    const double edges[3] = {box->vectors.ax, box->vectors.by, box->vectors.cz};
    const double longest = fmax(edges[0], fmax(edges[1], edges[2]));
    for (int axis = 0; axis < 3; axis++) {
        const int halvings = smaller((int)lround(log2(longest / edges[axis])), CURVE_BITS);
        cells_per_nm[axis] = list->periodic ? ldexp(1 / edges[axis], CURVE_BITS - halvings)
                                            : 16 / (list->cutoff < MAX_COORDINATE ? list->cutoff : 1);
    }
}

static cp_status sort(Queue *queue, PairList *list, const Pass *pass) {
    const int count = list->atom_count;
    double cells_per_nm[4] = {0};
    choose_cells(list, &pass->box, cells_per_nm);
    cp_queue_enter_stage(queue, CP_STAGE_SORT);
    TRY(LAUNCH(queue, &list->sort_runs, divide_up(count, SORT_RUN), MEMORY(pass->host_positions), INT(count),
               REALS(pass->box), INT(list->periodic), REALS(cells_per_nm), BUFFER(list->keys[0])));
    int sorted = 0;
    for (int length = SORT_RUN; length < count; length *= MERGE_WAYS, sorted = 1 - sorted)
        TRY(LAUNCH(queue, &list->merge_runs, groups_for(&list->merge_runs, count), BUFFER(list->keys[sorted]),
                   INT(count), INT(length), BUFFER(list->keys[1 - sorted])));
    return LAUNCH(queue, &list->assign_slots, groups_for(&list->assign_slots, count),
                  BUFFER(list->keys[sorted]), MEMORY(pass->host_positions), REALS(pass->box),
                  INT(list->periodic), BUFFER(pass->buffers->values), INT(count), BUFFER(list->atom_of_slot),
                  BUFFER(list->slot_of_atom), MEMORY(pass->status));
}

/* Two atoms within the cutoff are within cutoff * stretch in the search's frame. If each is within the
 * allowance of its anchor there, the anchors are within the radius. The margin covers the rounding of all
 * these tests. */
static double allowance_for(const Runtime *runtime, const PairList *list, Triangle to_search_frame) {
    const Triangle v = list->search_box.vectors;
    const double epsilon = is_double(runtime) ? DBL_EPSILON : FLT_EPSILON;
    const double margin = 1e-3 * list->cutoff + 16 * epsilon * (v.ax + v.by + v.cz);
    return (list->radius - list->cutoff * cp_stretch_bound(to_search_frame)) / 2 - margin;
}

static cp_status refresh(Queue *queue, PairList *list, const Pass *pass, Triangle to_search_frame,
                         double allowance, cl_event *done) {
    const bool is_new = !list->is_built,
               copies = is_new || list->parameter_version != pass->parameters->version;
    list->parameter_version = pass->parameters->version;
    cp_queue_enter_stage(queue, CP_STAGE_REFRESH);
    return LAUNCH_MARKED(queue, &list->refresh, list->stride / SUPER_SIZE, done, MEMORY(pass->host_positions),
                         BUFFER(list->atom_of_slot), INT(list->atom_count), REALS(pass->box),
                         INT(list->periodic), REALS(to_search_frame), REAL(allowance), REAL(list->cutoff),
                         INT(is_new), INT(copies), BUFFER(pass->buffers->values),
                         AS_IS(pass->buffers->sections), BUFFER(list->clusters),
                         AS_IS(list->cluster_sections), BUFFER(list->force_planes), INT(list->stride),
                         ULONG(pass->number), MEMORY(pass->status));
}

static cp_status search(Queue *queue, PairList *list, const Pass *pass, cl_event *done) {
    const int first = list->region.s[0], count = list->region.s[1] - first;
    if (count == 0)
        return CP_OK;
    cp_queue_enter_stage(queue, CP_STAGE_SEARCH);
    const int supers = list->stride / SUPER_SIZE;
    TRY(LAUNCH(queue, &list->bound_districts,
               groups_for(&list->bound_districts, divide_up(supers, DISTRICT_SUPERS)), BUFFER(list->clusters),
               AS_IS(list->cluster_sections), INT(supers), REAL(list->cutoff),
               BUFFER(list->district_anchors)));
    return LAUNCH_MARKED(queue, &list->search, count, done, BUFFER(list->clusters),
                         AS_IS(list->cluster_sections), BUFFER(list->district_anchors), REALS(pass->box),
                         INT(list->periodic), REAL(list->radius), INT(list->atom_count), INT(first),
                         BUFFER(list->atom_of_slot), BUFFER(list->slot_of_atom), BUFFER(pass->links->buffer),
                         AS_IS(pass->links->sections), BUFFER(list->entries), AS_IS(list->list_sections),
                         ULONG(list->capacity), ULONG(pass->number), MEMORY(pass->status));
}

cp_status cp_pair_list_update(Queue *queue, PairList *list, const Pass *pass, cl_event *done) {
    if (list->search.handle == NULL)
        TRY(build_kernels(queue->runtime, list));
    list->is_built &= !list->is_forgotten;
    list->is_forgotten = false;
    if (list->is_built) {
        const Triangle mapping = cp_box_mapping(&pass->box, &list->search_box);
        const double allowance = allowance_for(queue->runtime, list, mapping);
        if (allowance > 0)
            return refresh(queue, list, pass, mapping, allowance, done);
        list->is_built = false;
    }
    list->search_box = pass->box;
    TRY(sort(queue, list, pass));
    TRY(refresh(queue, list, pass, (Triangle){0}, 0, done));
    return search(queue, list, pass, done);
}

static cp_status grow(Runtime *runtime, PairList *list, size_t needed) {
    const size_t room =
        (size_t)runtime->device.max_buffer_bytes - row_bytes(list) - 2 * (size_t)SECTION_ALIGNMENT;
    const size_t by_device = room / (sizeof(cl_uint) + sizeof(cl_ulong));
    const size_t limit = by_device < MAX_ENTRIES ? by_device : MAX_ENTRIES;
    if (needed > limit)
        return FAIL(
            runtime->error, CP_OUT_OF_MEMORY,
            "the pair list needs %zu entries, but the limit on this device is %zu: too many atoms are "
            "within the cutoff of each other",
            needed, limit);
    list->growths++;
    return reserve_entries(runtime, list, (size_t)fmin(GROWTH_HEADROOM * (double)needed, (double)limit));
}

cp_status cp_pair_list_review(Runtime *runtime, PairList *list, const Pass *pass, const cl_ulong *words,
                              bool *holds) {
    const bool has_searched = !list->is_built;
    *holds = list->is_built = words[STATUS_HALT] != pass->number;
    if (words[STATUS_BAD_POSITION] == pass->number)
        return FAIL(runtime->error, CP_BAD_INPUT,
                    "a particle coordinate is NaN or beyond %g nm; the simulation may have exploded",
                    MAX_COORDINATE);
    if (words[STATUS_WRONG_WIDTH] == pass->number)
        return FAIL(runtime->error, CP_UNSUPPORTED, "%s did not run the kernels in sub-groups of width %d",
                    runtime->device.name, runtime->team.size);
    if (!has_searched)
        return CP_OK;
    if (!*holds)
        return grow(runtime, list, (size_t)words[STATUS_LIST_SIZE]);
    list->entry_count = (size_t)words[STATUS_LIST_SIZE];
    list->searches++;
    return CP_OK;
}
