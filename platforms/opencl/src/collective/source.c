#include "collective/source.h"

/* A shape has the number of the first part that takes it. */
static int shape_of(const Parts *parts, int number) {
    const HostPart *part = parts->parts[number];
    for (int k = 0; part->set != NULL && k <= number; k++) {
        const HostPart *other = parts->parts[k];
        if (other->set != NULL && other->is_function == part->is_function &&
            cp_sets_share_function(other->set, part->set))
            return k;
    }
    return NO_INDEX;
}

static bool owns_shape(const Parts *parts, int number, bool is_function) {
    return parts->parts[number]->record.shape == number && parts->parts[number]->is_function == is_function;
}

static void write_shapes(const Parts *parts, bool are_functions, Text *source) {
    for (int k = 0; k < parts->part_count; k++) {
        if (owns_shape(parts, k, are_functions))
            cp_set_write_function(parts->parts[k]->set, k, source);
    }
    cp_text_add(source, "#define FOR_EACH_%s_SHAPE(DO)", are_functions ? "FUNCTION" : "TERM");
    for (int k = 0; k < parts->part_count; k++) {
        if (owns_shape(parts, k, are_functions))
            cp_text_add(source, " DO(%d, term_%d, %d)", k, k, parts->parts[k]->set->model.point_count);
    }
    cp_text_add(source, "\n");
}

cp_status cp_collective_write(const Parts *parts, Text *source, cp_error *error) {
    bool has_rmsd = false, has_centroids = false;
    int derivative_count = 0;
    for (int k = 0; k < parts->part_count; k++) {
        HostPart *part = parts->parts[k];
        part->record.shape = shape_of(parts, k);
        has_rmsd |= part->set == NULL;
        has_centroids |= part->members.centroid_count > 0;
        derivative_count = larger(derivative_count, derivative_count_of(part));
    }
    cp_text_add(source, "#define HAS_RMSD %d\n#define HAS_CENTROIDS %d\n", has_rmsd, has_centroids);
    cp_text_add(source, "#define DERIVATIVE_COUNT %d\n", derivative_count);
    write_shapes(parts, false, source);
    cp_text_add(source, "#define real wide\n#define real3 wide3\n#define TermData FunctionData\n");
    write_shapes(parts, true, source);
    cp_text_add(source, "#undef real\n#undef real3\n#undef TermData\n");
    return cp_text_check(source, error);
}

cp_status cp_collective_build(Runtime *runtime, const char *source, Kernel *kernel) {
    const char *const sources[] = {cp_source_device_wide,         cp_source_bonded_measures,
                                   cp_source_bonded_terms,        cp_source_collective_layout,
                                   cp_source_collective_function, source,
                                   cp_source_collective_sums,     cp_source_collective_centroids,
                                   cp_source_collective_rmsd,     cp_source_collective_jobs};
    const Define defines[] = {{"WIDE_IS_DOUBLE", runtime->device.has_double}};
    const Export exports[] = {{"collective_jobs", kernel}};
    TeamKind team; /* the best one brings the fastest atomic addition */
    TRY(cp_device_choose_team(&runtime->device, CP_LANES_BEST, &team, runtime->error));
    return cp_build_for_team(runtime, team, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}
