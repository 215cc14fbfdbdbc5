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
            cp_set_write_function(parts->parts[k]->set, "part", k, source);
    }
    cp_text_add(source, "#define FOR_EACH_%s_SHAPE(DO)", are_functions ? "FUNCTION" : "TERM");
    for (int k = 0; k < parts->part_count; k++) {
        if (owns_shape(parts, k, are_functions))
            cp_text_add(source, " DO(%d, part_%d, %d)", k, k, parts->parts[k]->set->model.point_count);
    }
    cp_text_add(source, "\n");
}

void cp_collective_write(const Parts *parts, Text *source) {
    bool has_rmsd = false, has_centroids = false;
    for (int k = 0; k < parts->part_count; k++) {
        HostPart *part = parts->parts[k];
        part->record.shape = shape_of(parts, k);
        has_rmsd |= part->set == NULL;
        has_centroids |= part->members.centroid_count > 0;
    }
    cp_text_add(source, "#define HAS_RMSD %d\n#define HAS_CENTROIDS %d\n", has_rmsd, has_centroids);
    cp_text_add(source, "%s%s%s", cp_source_device_wide, cp_source_collective_layout,
                cp_source_collective_function);
    write_shapes(parts, false, source);
    cp_text_add(source, "#define real wide\n#define real3 wide3\n#define TermData FunctionData\n");
    write_shapes(parts, true, source);
    cp_text_add(source, "#undef real\n#undef real3\n#undef TermData\n");
    cp_text_add(source, "%s%s%s%s", cp_source_collective_sums, cp_source_collective_centroids,
                cp_source_collective_rmsd, cp_source_collective_jobs);
}
