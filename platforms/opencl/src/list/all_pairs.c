#include "list/list.h"

#include "model/set_pairs.h"

typedef struct {
    const Links *links;
    int block_size, block_count;
    int *entry_of_step; /* counted from 1; over a row's start only if that row has the step */
    int *starts, *steps;
    int count;
} Masker;

/* The step at which the atom's row meets the other atom, or NO_STEP. */
static int step_between(const Masker *m, int atom, int other) {
    const int own = atom / m->block_size,
              step = (other / m->block_size - own + m->block_count) % m->block_count;
    return step < count_steps(own, m->block_count) ? step : NO_STEP;
}

static void add_step(Masker *m, int start, int step) {
    if (step != NO_STEP && m->entry_of_step[step] <= start) {
        m->steps[m->count++] = step;
        m->entry_of_step[step] = m->count;
    }
}

/* Beside the exclusions, the row's own block leaves out pairs, and so does the padding on either side. */
static void mask_row(Masker *m, int cluster) {
    const Links *links = m->links;
    const int first = cluster * CLUSTER_SIZE, end = smaller(first + CLUSTER_SIZE, links->atom_count);
    const int start = m->starts[cluster] = m->count;
    add_step(m, start, 0);
    add_step(m, start, step_between(m, first, links->atom_count - 1));
    for (int block = 0; end - first < CLUSTER_SIZE && block < m->block_count; block++)
        add_step(m, start, step_between(m, first, block * m->block_size));
    for (int k = links->starts[first]; k < links->starts[end]; k++)
        add_step(m, start, step_between(m, first, links->links[k].s[0]));
    qsort(m->steps + start, (size_t)(m->count - start), sizeof *m->steps, cp_compare_ints);
    m->steps[m->count++] = NO_STEP;
}

static void fill_masks(const Masker *m, int atom, unsigned char *masks) {
    const Links *links = m->links;
    const int *row = m->starts + atom / CLUSTER_SIZE;
    for (int k = links->starts[atom]; k < links->starts[atom + 1]; k++) {
        const int other = links->links[k].s[0], step = step_between(m, atom, other);
        const int *entry =
            bsearch(&step, m->steps + row[0], (size_t)(row[1] - row[0] - 1), sizeof step, cp_compare_ints);
        if (entry != NULL)
            masks[(entry - m->steps) * m->block_size + other % m->block_size] |= 1U << atom % CLUSTER_SIZE;
    }
}

static cp_status upload(Pool *scratch, const Queue *queue, List *list, const Atoms *atoms) {
    Runtime *runtime = queue->runtime;
    cp_error *error = runtime->error;
    const Links *links = list->exclusions;
    Masker m = {.links = links,
                .block_size = runtime->team.size,
                .block_count = divide_up(atoms->count, runtime->team.size)};
    TRY(ALLOCATE_IN(scratch, error, m.entry_of_step, m.block_count));
    TRY(ALLOCATE_IN(scratch, error, m.starts, atoms->cluster_count + 1));
    TRY(ALLOCATE_IN(scratch, error, m.steps,
                    (size_t)links->starts[atoms->count] + 3 * (size_t)atoms->cluster_count + m.block_count));
    for (int cluster = 0; cluster < atoms->cluster_count; cluster++)
        mask_row(&m, cluster);
    m.starts[atoms->cluster_count] = m.count;

    const size_t step_bytes = (size_t)m.count * sizeof *m.steps, mask_bytes = (size_t)m.count * m.block_size,
                 start_bytes = (size_t)atoms->cluster_count * sizeof *m.starts;
    unsigned char *masks;
    TRY(ALLOCATE_IN(scratch, error, masks, mask_bytes));
    for (int atom = 0; atom < atoms->count; atom++)
        fill_masks(&m, atom, masks);
    const Section sections[] = {
        {&list->sections.masks, mask_bytes}, {&list->sections.rows, start_bytes}, {0}};
    TRY(cp_buffer_reserve_sections(runtime, &list->entries, step_bytes, sections));
    TRY(cp_buffer_write(queue, &list->entries, 0, step_bytes, m.steps));
    TRY(cp_buffer_write(queue, &list->entries, list->sections.masks, mask_bytes, masks));
    return cp_buffer_write(queue, &list->entries, list->sections.rows, start_bytes, m.starts);
}

cp_status cp_list_mask_all_pairs(const Queue *queue, List *list, const Atoms *atoms) {
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, upload(&scratch, queue, list, atoms));
}
