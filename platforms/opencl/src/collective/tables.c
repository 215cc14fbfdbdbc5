#include "collective/tables.h"

#include "device/outbox.h"

#include <string.h>

/* Of a double4. */
enum { ALIGNMENT = 32 };

static size_t number_size(const Runtime *runtime, const HostPart *part) {
    return part->is_function && runtime->device.has_double ? sizeof(double) : runtime->real_size;
}

static Offset take(size_t *end, size_t count, size_t size) {
    const size_t start = (*end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    *end = start + count * size;
    return start;
}

static void place_part(const Runtime *runtime, HostPart *part, size_t *end) {
    Part *record = &part->record;
    const Members *members = &part->members;
    const size_t size = number_size(runtime, part);
    record->atoms = take(end, members->count, sizeof *members->atoms);
    record->weights = take(end, members->count, 4 * size);
    record->centroids =
        members->centroid_count > 0 ? take(end, members->centroid_count, sizeof(Centroid)) : 0;
    const BondedSet *set = part->set;
    if (set == NULL)
        return;
    record->parameter_count = cp_set_packed_count(set);
    record->points = take(end, set->model.term_count, set->model.point_count * sizeof(int));
    record->parameters = take(end, set->model.term_count, record->parameter_count * size);
    record->uniforms = take(end, set->function.uniform_count, size);
    record->table = take(end, set->function.table_size, size);
}

static cp_status write_members(const Queue *queue, const Buffer *buffer, const HostPart *part) {
    const Members *members = &part->members;
    const Part *at = &part->record;
    if (members->count == 0)
        return CP_OK;
    TRY(cp_buffer_write(queue, buffer, at->atoms, members->count * sizeof(int), members->atoms));
    TRY(cp_buffer_write_reals(queue, buffer, at->weights, 4 * (size_t)members->count, members->weights[0]));
    return cp_buffer_write(queue, buffer, at->centroids, members->centroid_count * sizeof(Centroid),
                           members->centroids);
}

static cp_status write_set(const Queue *queue, const Buffer *buffer, const HostPart *part, Pool *scratch) {
    const BondedSet *set = part->set;
    const Part *at = &part->record;
    const size_t size = number_size(queue->runtime, part), each = (size_t)at->parameter_count;
    double *packed = NULL;
    TRY(ALLOCATE_IN(scratch, queue->runtime->error, packed, set->model.term_count * each));
    for (int term = 0; term < set->model.term_count; term++)
        cp_set_pack_term(set, term, packed + term * each);
    TRY(cp_buffer_write_narrowed(queue, buffer, at->parameters, set->model.term_count * each, size, packed));
    return cp_buffer_write_narrowed(queue, buffer, at->table, set->function.table_size, size,
                                    set->function.table);
}

static cp_status write_part(const Queue *queue, const Buffer *buffer, HostPart *part, bool has_moved,
                            Pool *scratch) {
    const BondedSet *set = part->set;
    if (has_moved || !part->has_members)
        TRY(write_members(queue, buffer, part));
    part->has_members = true;
    if (set == NULL || !(has_moved || is_stale(part)))
        return CP_OK;
    if (has_moved)
        TRY(cp_buffer_write(queue, buffer, part->record.points,
                            sizeof(int) * set->model.term_count * set->model.point_count, set->model.points));
    TRY(write_set(queue, buffer, part, scratch));
    part->revision = set->revision;
    part->globals_revision = -1;
    return CP_OK;
}

static cp_status write_all(Tables *tables, Runtime *runtime, const Parts *parts, const Schedule *schedule,
                           Pool *scratch) {
    size_t end = schedule->job_count * sizeof(Job);
    tables->parts = take(&end, parts->part_count, sizeof(Part));
    const size_t bytes = end;
    char *directory = NULL;
    TRY(ALLOCATE_IN(scratch, runtime->error, directory, bytes));
    memcpy(directory, schedule->jobs, schedule->job_count * sizeof(Job));
    for (int k = 0; k < parts->part_count; k++) {
        place_part(runtime, parts->parts[k], &end);
        memcpy(directory + tables->parts + k * sizeof(Part), &parts->parts[k]->record, sizeof(Part));
    }
    const bool has_moved = end > tables->buffer.bytes || bytes != tables->directory_bytes ||
                           memcmp(directory, tables->directory.data, bytes) != 0;
    tables->directory_bytes = 0; /* in case this fails */
    if (has_moved) {
        TRY(cp_storage_reserve(&runtime->pool, &tables->directory, bytes, runtime->error));
        memcpy(tables->directory.data, directory, bytes);
        TRY(cp_buffer_reserve(runtime, &tables->buffer, end));
        TRY(cp_buffer_write(&runtime->queue, &tables->buffer, 0, bytes, directory));
    }
    for (int k = 0; k < parts->part_count; k++)
        TRY(write_part(&runtime->queue, &tables->buffer, parts->parts[k], has_moved, scratch));
    tables->directory_bytes = bytes;
    return CP_OK;
}

cp_status cp_tables_write(Tables *tables, Runtime *runtime, const Parts *parts, const Schedule *schedule) {
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, write_all(tables, runtime, parts, schedule, &scratch));
}

static cp_status send_uniforms(Tables *tables, Runtime *runtime, const HostPart *part) {
    const int count = part->set->function.uniform_count;
    if (count == 0)
        return CP_OK;
    double *uniforms = NULL;
    TRY(ALLOCATE(runtime->error, uniforms, count));
    cp_set_pack_uniforms(part->set, uniforms);
    const cp_status status = cp_outbox_send(&runtime->queue, &tables->buffer, part->record.uniforms, count,
                                            number_size(runtime, part), uniforms);
    free(uniforms);
    return status;
}

cp_status cp_tables_send_globals(Tables *tables, Runtime *runtime, const Parts *parts) {
    for (int k = 0; k < parts->part_count; k++) {
        HostPart *part = parts->parts[k];
        if (part->set == NULL || part->globals_revision == part->set->globals_revision)
            continue;
        TRY(send_uniforms(tables, runtime, part));
        part->globals_revision = part->set->globals_revision;
    }
    return CP_OK;
}
