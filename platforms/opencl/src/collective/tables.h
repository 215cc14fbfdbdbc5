/* The one buffer from which the bonded kernel reads the collective forces' jobs, terms and atoms. */
#ifndef CLUSTERPAIR_COLLECTIVE_TABLES_H
#define CLUSTERPAIR_COLLECTIVE_TABLES_H

#include "collective/schedule.h"

/* A zeroed one is empty. */
typedef struct {
    Buffer buffer;
    Offset parts;
    Storage directory; /* the jobs and the parts' records, as the buffer has them */
    size_t directory_bytes;
} Tables;

/* Whether the device lacks more of the part than its globals. */
static inline bool is_stale(const HostPart *part) {
    return !part->has_members || (part->set != NULL && part->revision != part->set->revision);
}

/* Writes the stale parts, or all if any has moved. */
cp_status cp_tables_write(Tables *tables, Runtime *runtime, const Parts *parts, const Schedule *schedule);

/* Sends those that have changed, without a wait. */
cp_status cp_tables_send_globals(Tables *tables, Runtime *runtime, const Parts *parts);

#endif
