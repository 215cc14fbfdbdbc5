#include "list/links.h"

#include <stdlib.h>
#include <string.h>

cp_status cp_links_create(Pairs pairs, int atom_count, Links *links, cp_error *error) {
    links->atom_count = atom_count;
    TRY(ALLOCATE(error, links->starts, atom_count + 1));
    TRY(ALLOCATE(error, links->links, 2 * pairs.count));
    for (int k = 0; k < pairs.count; k++) {
        const int *pair = pair_at(pairs, k);
        for (int side = 0; side < 2 && pair[0] != pair[1]; side++)
            links->starts[pair[side]]++;
    }
    for (int atom = 1; atom <= atom_count; atom++)
        links->starts[atom] += links->starts[atom - 1];
    /* Filling backwards moves each atom's end to its start. */
    for (int k = pairs.count - 1; k >= 0; k--) {
        const int *pair = pair_at(pairs, k);
        for (int side = 0; side < 2 && pair[0] != pair[1]; side++)
            links->links[--links->starts[pair[side]]] = (cl_int2){{pair[1 - side], k}};
    }
    return CP_OK;
}

static size_t start_bytes(const Links *links) {
    return ((size_t)links->atom_count + 1) * sizeof *links->starts;
}

cp_status cp_links_compare(const Links *first, const Links *second, bool *are_alike, cp_error *error) {
    int *seen_from = NULL;
    TRY(ALLOCATE(error, seen_from, first->atom_count));
    *are_alike = memcmp(first->starts, second->starts, start_bytes(first)) == 0;
    for (int atom = 0; *are_alike && atom < first->atom_count; atom++) {
        for (int k = first->starts[atom]; k < first->starts[atom + 1]; k++)
            seen_from[first->links[k].s[0]] = atom + 1; /* NOLINT(*ArrayBound): the pairs have been checked */
        for (int k = first->starts[atom]; k < first->starts[atom + 1]; k++)
            *are_alike &= seen_from[second->links[k].s[0]] == atom + 1;
    }
    free(seen_from);
    return CP_OK;
}

static cp_status upload(const Queue *queue, Links *links, size_t parameter_bytes, cl_int2 *tasks) {
    for (int atom = 0; parameter_bytes > 0 && atom < links->atom_count; atom++) {
        for (int first = links->starts[atom]; first < links->starts[atom + 1]; first += LINKS_PER_TASK)
            tasks[links->task_count++] = (cl_int2){{atom, first}};
    }
    const size_t link_bytes = (size_t)links->starts[links->atom_count] * sizeof(cl_int2),
                 task_bytes = (size_t)links->task_count * sizeof(cl_int2);
    LinkSections *places = &links->sections;
    const Section sections[] = {{&places->links, link_bytes},
                                {&places->tasks, task_bytes},
                                {&places->parameters, parameter_bytes},
                                {0}};
    TRY(cp_buffer_reserve_sections(queue->runtime, &links->buffer, start_bytes(links), sections));
    TRY(cp_buffer_write(queue, &links->buffer, 0, start_bytes(links), links->starts));
    TRY(cp_buffer_write(queue, &links->buffer, places->links, link_bytes, links->links));
    return cp_buffer_write(queue, &links->buffer, places->tasks, task_bytes, tasks);
}

cp_status cp_links_upload(const Queue *queue, Links *links, size_t parameter_bytes) {
    cl_int2 *tasks = NULL;
    TRY(ALLOCATE(queue->runtime->error, tasks,
                 links->atom_count + links->starts[links->atom_count] / LINKS_PER_TASK));
    const cp_status status = upload(queue, links, parameter_bytes, tasks);
    free(tasks);
    return status;
}

void cp_links_free_cpu_copy(Links *links) {
    free(links->starts);
    free(links->links);
    links->starts = NULL;
    links->links = NULL;
}
