/* Each way for work-items to exchange data. */
#include "compare.h"
#include "device.h"
#include "solvent.h"

#include <stdio.h>

static const struct {
    const char *name, *kind;
    cp_lanes lanes;
    int count;
} PATHS[] = {{"barrier", "barrier", CP_LANES_BARRIER, 0},
             {"subgroup8", "subgroup", CP_LANES_SUBGROUP_8, 8},
             {"subgroup16", "subgroup", CP_LANES_SUBGROUP_16, 16},
             {"subgroup32", "subgroup", CP_LANES_SUBGROUP_32, 32},
             {"subgroup64", "subgroup", CP_LANES_SUBGROUP_64, 64},
             {"ptx", "ptx", CP_LANES_PTX, 32},
             {"wave", "wave", CP_LANES_WAVE, 0}};

static void name_path(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", PATHS[index].name);
}

/* Skipping is allowed only where the device itself does not claim what the path needs. */
static bool device_offers(int path) {
    enum { SUB_GROUP_SIZES_INTEL = 0x4108 };
    static char extensions[1 << 14];
    cl_device_id id = test_device()->id;
    CHECK_CL(clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    if (PATHS[path].lanes == CP_LANES_BARRIER)
        return true;
    if (PATHS[path].lanes == CP_LANES_PTX)
        return strstr(extensions, "cl_nv_pragma_unroll");
    if (PATHS[path].lanes == CP_LANES_WAVE)
        return strstr(extensions, "cl_amd_assembly_program");
    size_t sizes[32] = {0};
    if (!strstr(extensions, "cl_khr_subgroup_ballot") || !strstr(extensions, "cl_khr_subgroup_shuffle") ||
        clGetDeviceInfo(id, SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL) != CL_SUCCESS)
        return false;
    for (int k = 0; k < COUNT_OF(sizes); k++)
        if (sizes[k] == (size_t)PATHS[path].count)
            return true;
    return false;
}

TEST_CASES(Lanes, GiveTheSameResult, COUNT_OF(PATHS), name_path) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 1);
    rig *r = rig_without_engine(FLUID_ATOMS, (setup){CP_MIXED, {.lanes = PATHS[index].lanes}});
    cp_status status = rig_try_start(r, &s);
    if (status == CP_UNSUPPORTED && !device_offers(index))
        test_skip(r->error.message);
    CHECK_OK(r, status);
    cp_description description = rig_describe(r);
    CHECK_CONTAINS(description.lanes, PATHS[index].kind);
    CHECK(PATHS[index].count == 0 || description.lane_count == PATHS[index].count);

    rng random = {1};
    for (int step = 0; step < 3; step++) {
        test_note("step %d", step);
        check_engine(r, &s, FORCES_AND_ENERGY);
        check_pairs(r, &s);
        sample_jiggle(&s, 0.01, &random);
    }
}

/* Without a list, the width of a team decides which pairs each row has. */
TEST_CASES(Lanes, TakeAllPairs, COUNT_OF(PATHS), name_path) {
    const sample s = sample_fluid(CP_NO_CUTOFF, TRICLINIC_BOX, 133, 1);
    const solvent *m = solvent_of(&s);
    rig *r = rig_without_engine(133, (setup){CP_MIXED, {.lanes = PATHS[index].lanes}});
    const cp_status status = solvent_try_start(r, m);
    if (status == CP_UNSUPPORTED && !device_offers(index))
        test_skip(r->error.message);
    CHECK_OK(r, status);
    outcome found;
    CHECK_OK(r, solvent_try(r, m, FORCES_AND_ENERGY, false, &found));
    const outcome expected = solvent_expected(m);
    check_solvent(&found, &expected);
}
