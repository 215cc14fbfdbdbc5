#include "dynamics/constraints/upload.h"

static cp_status write_table(const Queue *queue, const Buffer *buffer, Offset place, Table table) {
    return cp_buffer_write(queue, buffer, place, table.bytes, table.items);
}

static cp_status write_numbers(const Queue *queue, const Buffer *buffer, Offset place, Table table) {
    return cp_buffer_write_narrowed(queue, buffer, place, table.bytes / sizeof(double),
                                    queue->runtime->mixed_size, table.items);
}

cp_status cp_plan_upload(const Queue *queue, const Plan *plan, Buffer *buffer, StepSections *sections) {
    const size_t mixed4 = 4 * queue->runtime->mixed_size, real4 = 4 * queue->runtime->real_size;
    const size_t knot = (NEAR_LINKS + 2) * sizeof(int) + sizeof(double), tie = 3 * mixed4; /* at most */
    const size_t entries = (size_t)plan->whole_entries, constraints = (size_t)plan->whole_constraints;
    const Section all[] = {{&sections->loose_atoms, plan->loose_atoms.bytes},
                           {&sections->shapes, plan->shapes.bytes},
                           {&sections->shape_lengths, plan->shape_lengths.bytes},
                           {&sections->patches, plan->patches.bytes},
                           {&sections->entries, plan->entries.bytes},
                           {&sections->links, plan->links.bytes},
                           {&sections->ends, plan->ends.bytes},
                           {&sections->lengths, plan->lengths.bytes},
                           {&sections->networks, plan->networks.bytes},
                           {&sections->bunch_starts, plan->bunch_starts.bytes},
                           {&sections->sites, plan->sites.bytes},
                           {&sections->far_parents, plan->far_parents.bytes},
                           {&sections->site_rules, plan->site_rules.bytes},
                           {&sections->outcomes, plan->entries.bytes / sizeof(PatchEntry) * 3 * mixed4},
                           {&sections->values, entries * mixed4},
                           {&sections->pushes, entries * real4},
                           {&sections->axes, constraints * real4},
                           {&sections->knots, entries * knot},
                           {&sections->ties, constraints * tie},
                           {0}};
    TRY(cp_buffer_reserve_sections(queue->runtime, buffer, sizeof(StepStatus), all));
    TRY(cp_buffer_write(queue, buffer, 0, sizeof(StepStatus), &(StepStatus){0}));
    TRY(write_table(queue, buffer, sections->loose_atoms, plan->loose_atoms));
    TRY(write_table(queue, buffer, sections->shapes, plan->shapes));
    TRY(write_numbers(queue, buffer, sections->shape_lengths, plan->shape_lengths));
    TRY(write_table(queue, buffer, sections->patches, plan->patches));
    TRY(write_table(queue, buffer, sections->entries, plan->entries));
    TRY(write_table(queue, buffer, sections->links, plan->links));
    TRY(write_table(queue, buffer, sections->ends, plan->ends));
    TRY(write_numbers(queue, buffer, sections->lengths, plan->lengths));
    TRY(write_table(queue, buffer, sections->bunch_starts, plan->bunch_starts));
    TRY(write_table(queue, buffer, sections->sites, plan->sites));
    TRY(write_table(queue, buffer, sections->far_parents, plan->far_parents));
    TRY(write_numbers(queue, buffer, sections->site_rules, plan->site_rules));
    return write_table(queue, buffer, sections->networks, plan->networks);
}
