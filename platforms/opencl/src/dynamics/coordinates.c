#include "dynamics/coordinates.h"

cp_status cp_coordinates_attach(const cp_host *host, const cp_coordinates *buffers, Coordinates *coordinates,
                                cp_error *error) {
    TRY(cp_runtime_create(host, CP_LANES_BARRIER, &coordinates->runtime, error));
    REQUIRE(buffers->atom_count >= 1, "there must be at least one atom, but there are %d",
            buffers->atom_count);
    REQUIRE(buffers->positions != NULL && buffers->velocities != NULL && buffers->order != NULL &&
                (host->precision != CP_MIXED || buffers->corrections != NULL),
            "the host's positions, corrections, velocities or order are NULL");
    coordinates->buffers = *buffers;
    coordinates->range.atom_count = buffers->atom_count;
    return cp_queue_borrow(&coordinates->runtime, host->queue, &coordinates->queue);
}

cp_status cp_coordinates_build(Coordinates *coordinates, const char *source, const Export *exports,
                               size_t export_count) {
    const char *const sources[] = {cp_source_dynamics_coordinates, cp_source_dynamics_positions, source};
    return cp_build(&coordinates->runtime, (Recipe){ITEMS(sources), NO_ITEMS, exports, export_count});
}
