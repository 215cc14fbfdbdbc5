#include "links.h"

#include <stdlib.h>

typedef struct {
    int *starts;
    cl_int2 *links, *tasks;
} HostLinks;

static cp_status fill_links(const cp_model *model, HostLinks *host, cp_error *error) {
    TRY(ALLOCATE(error, host->starts, model->particle_count + 1));
    TRY(ALLOCATE(error, host->links, 2 * model->exception_count));
    for (int k = 0; k < model->exception_count; k++) {
        host->starts[model->exceptions[k].first]++;
        host->starts[model->exceptions[k].second]++;
    }
    for (int atom = 1; atom <= model->particle_count; atom++)
        host->starts[atom] += host->starts[atom - 1];
    /* Filling backwards moves each atom's end to its start. */
    for (int k = model->exception_count - 1; k >= 0; k--) {
        const cp_exception *e = &model->exceptions[k];
        host->links[--host->starts[e->first]] = (cl_int2){{e->second, k}};
        host->links[--host->starts[e->second]] = (cl_int2){{e->first, k}};
    }
    return CP_OK;
}

static cp_status build(const Queue *queue, const cp_model *model, HostLinks *host, Links *links) {
    const size_t atoms = (size_t)model->particle_count, link_count = 2 * (size_t)model->exception_count;
    TRY(fill_links(model, host, queue->runtime->error));
    TRY(ALLOCATE(queue->runtime->error, host->tasks, atoms + link_count / LINKS_PER_TASK));
    for (int atom = 0; atom < model->particle_count; atom++) {
        for (int first = host->starts[atom]; first < host->starts[atom + 1]; first += LINKS_PER_TASK)
            host->tasks[links->task_count++] = (cl_int2){{atom, first}};
    }
    const size_t start_bytes = (atoms + 1) * sizeof(cl_int), link_bytes = link_count * sizeof(cl_int2),
                 task_bytes = (size_t)links->task_count * sizeof(cl_int2);
    const Section sections[] = {
        {&links->sections.links, link_bytes}, {&links->sections.tasks, task_bytes}, {0}};
    TRY(cp_buffer_reserve_sections(queue->runtime, &links->buffer, start_bytes, sections));
    TRY(cp_buffer_write(queue, &links->buffer, 0, start_bytes, host->starts));
    TRY(cp_buffer_write(queue, &links->buffer, links->sections.links, link_bytes, host->links));
    return cp_buffer_write(queue, &links->buffer, links->sections.tasks, task_bytes, host->tasks);
}

cp_status cp_links_create(const Queue *queue, const cp_model *model, Links *links) {
    HostLinks host = {0};
    const cp_status status = build(queue, model, &host, links);
    free(host.starts);
    free(host.links);
    free(host.tasks);
    return status;
}

void cp_links_release(Runtime *runtime, Links *links) {
    cp_buffer_release(runtime, &links->buffer);
}
