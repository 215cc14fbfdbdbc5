#include "dynamics/coordinates.h"

cp_status cp_coordinates_check(const Coordinates *coordinates, cp_error *error) {
    const cp_coordinates *buffers = &coordinates->buffers;
    const bool is_mixed = coordinates->runtime->real_size != coordinates->runtime->mixed_size;
    REQUIRE(buffers->atom_count >= 1, "there must be at least one atom, but there are %d",
            buffers->atom_count);
    REQUIRE(buffers->positions != NULL && buffers->velocities != NULL && buffers->order != NULL &&
                (!is_mixed || buffers->corrections != NULL),
            "the host's positions, corrections, velocities or order are NULL");
    return CP_OK;
}

cp_status cp_coordinates_build(const Coordinates *coordinates, const char *source, const Export *exports,
                               size_t export_count) {
    const char *const sources[] = {cp_source_dynamics_coordinates, cp_source_dynamics_positions, source};
    return cp_build(coordinates->runtime, (Recipe){ITEMS(sources), NO_ITEMS, exports, export_count});
}
