#include "list/list.h"

#include <limits.h>

/* Room for the list to fluctuate before it must grow again. */
#define GROWTH_HEADROOM 1.15
/* Places are ints, and the pair kernel looks a little past a row's end. */
#define MAX_ENTRIES ((size_t)INT_MAX - 1024)

static size_t row_bytes(const Atoms *atoms) {
    return (size_t)atoms->cluster_count * sizeof(cl_int2);
}

static cp_status reserve_entries(Runtime *runtime, List *list, const Atoms *atoms, size_t capacity) {
    list->capacity = 0;
    const Section sections[] = {
        {&list->sections.masks, capacity * sizeof(cl_ulong)}, {&list->sections.rows, row_bytes(atoms)}, {0}};
    TRY(cp_buffer_reserve_sections(runtime, &list->entries, capacity * sizeof(cl_uint), sections));
    list->capacity = capacity;
    return CP_OK;
}

static size_t entry_limit(const Runtime *runtime, const Atoms *atoms) {
    const size_t room =
        (size_t)runtime->device.max_buffer_bytes - row_bytes(atoms) - 2 * (size_t)SECTION_ALIGNMENT;
    const size_t by_device = room / (sizeof(cl_uint) + sizeof(cl_ulong));
    return by_device < MAX_ENTRIES ? by_device : MAX_ENTRIES;
}

cp_status cp_list_allocate(const Queue *queue, List *list, const Atoms *atoms, const cp_options *options) {
    if (list->exclusions->buffer.memory == NULL)
        TRY(cp_links_upload(queue, list->exclusions, 0));
    if (!has_lists(atoms))
        return cp_list_mask_all_pairs(queue, list, atoms);
    /* The first search finds the true size. */
    return reserve_entries(queue->runtime, list, atoms,
                           options->list_capacity > 0 ? options->list_capacity : 4 * (size_t)atoms->stride);
}

static cp_status grow(Runtime *runtime, List *list, const Atoms *atoms, size_t needed) {
    const size_t limit = entry_limit(runtime, atoms);
    if (needed > limit)
        return FAIL(
            runtime->error, CP_OUT_OF_MEMORY,
            "the pair list needs %zu entries, but the limit on this device is %zu: too many atoms are "
            "within the cutoff of each other",
            needed, limit);
    list->growths++;
    return reserve_entries(runtime, list, atoms,
                           (size_t)fmin(GROWTH_HEADROOM * (double)needed, (double)limit));
}

cp_status cp_list_review(Runtime *runtime, List *list, const Atoms *atoms, size_t size) {
    if (size > list->capacity)
        return grow(runtime, list, atoms, size);
    list->entry_count = size;
    return CP_OK;
}
