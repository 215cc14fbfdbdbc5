#include "list/list.h"

static cp_status build_kernel(Runtime *runtime, Kernel *kernel) {
    const char *const sources[] = {cp_source_device_team, cp_source_atoms_layout, cp_source_list_layout,
                                   cp_source_list_scan, cp_source_list_search};
    const Export exports[] = {{"search", kernel}};
    return cp_build(runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_search(Queue *queue, Kernel *kernel, const List *list, int number, const Atoms *atoms,
                    const Pass *pass, cl_event *done) {
    const int rows = region_rows(atoms);
    if (rows == 0)
        return CP_OK;
    if (kernel->handle == NULL)
        TRY(build_kernel(queue->runtime, kernel));
    const SearchScalars scalars = {.sections = atoms->sections,
                                   .list = list->sections,
                                   .links = list->exclusions->sections.links,
                                   .capacity = list->capacity,
                                   .atom_count = atoms->count,
                                   .stride = atoms->stride,
                                   .periodic = atoms->periodic,
                                   .first_cluster = atoms->region.s[0],
                                   .list_number = number,
                                   .radius = cp_atoms_list_radius(atoms, list->longest_cutoff)};
    cp_queue_enter_stage(queue, CP_STAGE_SEARCH);
    return LAUNCH_MARKED(queue, kernel, rows, done, SCALARS(scalars), BUFFER(atoms->slots),
                         BUFFER(atoms->order), BUFFER(list->exclusions->buffer), BUFFER(list->entries),
                         MEMORY(pass->status));
}
