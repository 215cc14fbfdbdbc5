#include "collective/collective.h"

#include "collective/source.h"

cp_status cp_collective_add(Collective *collective, const Bonded *bonded, const cp_collective *force,
                            int *number, cp_error *error) {
    TRY(cp_queue_catch_up(queue_for(bonded->runtime, error)));
    *number = collective->parts.force_count;
    collective->is_laid = false;
    return cp_parts_add(&collective->parts, bonded, force, error);
}

cp_status cp_collective_update_rmsd(Collective *collective, const Bonded *bonded, int force, int variable,
                                    const cp_rmsd *rmsd, cp_error *error) {
    REQUIRE(force >= 0 && force < collective->parts.force_count, "there is no collective force %d", force);
    TRY(cp_queue_catch_up(queue_for(bonded->runtime, error)));
    return cp_parts_update_rmsd(&collective->parts, bonded, force, variable, rmsd, error);
}

static void note_needs(Collective *collective) {
    const Parts *parts = &collective->parts;
    collective->groups = collective->periodic_groups = collective->derivative_groups = 0;
    collective->derivative_count = 0;
    for (const CollectiveForce *force = parts->forces; force < parts->forces + parts->force_count; force++) {
        for (int k = parts_of(force).first; k < parts_of(force).end; k++) {
            const HostPart *part = parts->parts[k];
            if (part->set != NULL && !part->is_function && part->set->model.term_count == 0)
                continue;
            collective->groups |= force->group_bit;
            collective->periodic_groups |=
                part->set != NULL && part->set->model.is_periodic ? force->group_bit : 0;
            collective->derivative_groups |= derivative_count_of(part) > 0 ? force->group_bit : 0;
        }
    }
    for (int k = 0; k < parts->part_count; k++)
        collective->derivative_count =
            larger(collective->derivative_count, derivative_count_of(parts->parts[k]));
}

cp_status cp_collective_lay(Collective *collective, Runtime *runtime) {
    const Parts *parts = &collective->parts;
    for (int k = 0; k < parts->part_count; k++)
        collective->is_laid &= !is_stale(parts->parts[k]);
    if (collective->is_laid || parts->force_count == 0)
        return CP_OK;
    note_needs(collective);
    Text source = {0};
    cp_collective_write(parts, &source);
    const cp_status status = cp_keep_source(runtime, &collective->source, &source);
    cp_text_free(&source);
    TRY(status);
    cp_pool_drop(&runtime->pool, collective->schedule.jobs);
    TRY(cp_schedule_create(&runtime->pool, parts, &collective->schedule, runtime->error));
    TRY(cp_buffer_reserve(runtime, &collective->rows, (collective->schedule.row_count + 1) * sizeof(Row)));
    TRY(cp_tables_write(&collective->tables, runtime, parts, &collective->schedule));
    collective->is_laid = true;
    return CP_OK;
}
