/* Devices that lack something, played by the real one. */
#include "compare.h"
#include "device.h"

#include <stdio.h>

static const struct {
    const char *name, *reason;
    driver device;
} UNSUITABLE[] = {{"noDoublePrecision", "double precision", {.hidden_extension = "cl_khr_fp64"}},
                  {"smallGroups", "work-group", {.max_group_size = 16}},
                  {"littleLocalMemory", "local memory", {.local_bytes = 1024}},
                  {"fewRegisters", "work-group", {.max_kernel_group_size = 8}},
                  {"wastefulCompiler", "local memory", {.kernel_local_bytes = 1 << 30}}};

static void name_device(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", UNSUITABLE[index].name);
}

/* What only a compiled kernel can show may come out at the first evaluation. */
static void check_start_refused(rig *r, const sample *s, cp_status expected, const char *words) {
    cp_status status = rig_try_start(r, s);
    if (status == CP_OK) {
        check_refused(r, s, expected, words);
        check_refused(r, s, expected, words);
    } else {
        CHECK_EQUAL(status, expected);
        CHECK_CONTAINS(r->error.message, words);
    }
}

TEST_CASES(Devices, ThatCannotRunTheKernelsAreRefused, COUNT_OF(UNSUITABLE), name_device) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, 40, 1);
    rig *r = rig_without_engine(40, MIXED_SETUP);
    r->driver = UNSUITABLE[index].device;
    check_start_refused(r, &s, CP_UNSUPPORTED, UNSUITABLE[index].reason);
    char device_name[256];
    CHECK_CL(clGetDeviceInfo(test_device()->id, CL_DEVICE_NAME, sizeof device_name, device_name, NULL));
    CHECK_CONTAINS(r->error.message, device_name);
}

TEST(Devices, WithoutDoublePrecisionRunInSingle) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, 40, 2);
    rig *r = rig_without_engine(40, (setup){.precision = CP_SINGLE});
    r->driver.hidden_extension = "cl_khr_fp64";
    CHECK_OK(r, rig_try_start(r, &s));
    check_engine(r, &s, FORCES_AND_ENERGY);
}

/* The list starts too small, and a clash raises the flag of the coarse sums. */
TEST(Devices, WithoutLongAtomicsGiveTheSameBits) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 7);
    s.particles[0] = s.particles[FLUID_ATOMS - 1] = (cp_particle){.sigma = 0.3, .epsilon = 0.5};
    rig *usual = rig_open(&s, MIXED_SETUP);
    rig *r = rig_without_engine(FLUID_ATOMS, (setup){CP_MIXED, {.list_capacity = 1}});
    r->driver.hidden_extension = "cl_khr_int64_base_atomics";
    /* Left out on NVIDIA's compiler, where the 32-bit operations may go by these names too. */
    r->driver.preamble = "#ifndef __NV_CL_C_VERSION\n#undef atom_add\n#undef atom_xchg\n"
                         "#define atom_add undeclared\n#define atom_xchg undeclared\n#endif\n";
    CHECK_OK(r, rig_try_start(r, &s));
    for (int step = 0; step < 3; step++) {
        const outcome expected = rig_evaluate(usual, &s, FORCES_AND_ENERGY);
        const outcome found = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        CHECK_THAT(same_bits(&found, &expected), "step %d differs", step);
        CHECK(step != 1 || fabs(found.forces[0][0]) > 1e6);
        sample_place(&s, FLUID_ATOMS - 1, s.positions[0]);
        sample_move(&s, FLUID_ATOMS - 1, (vec3){step == 0 ? 0.05 : 0.4, 0, 0});
    }
    CHECK(rig_describe(r).list_growths > 0);
    CHECK_EQUAL(rig_describe(r).list_entries, rig_describe(usual).list_entries);
    check_pairs(r, &s);
}

TEST(Devices, WithoutShufflesTakeNoSubgroups) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, 40, 3);
    rig *r = rig_without_engine(40, MIXED_SETUP);
    r->driver.hidden_extension = "cl_khr_subgroup_ballot";
    CHECK_OK(r, rig_try_start(r, &s));
    CHECK(strcmp(rig_describe(r).lanes, "subgroup") != 0);
    rig_stop(r);
    r->options.lanes = CP_LANES_SUBGROUP_32;
    check_start_refused(r, &s, CP_UNSUPPORTED, "sub-group");
}

/* The least that OpenCL 1.2 promises of local memory, and the work-groups of the smallest GPUs in use. */
TEST(Devices, ThatAreSmallGpusGiveTheSameResult) {
    sample unit = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 4),
           s = sample_tiled(&unit, (int[3]){2, 1, 1});
    rig *r = rig_without_engine(s.model.particle_count, MIXED_SETUP);
    r->driver = (driver){.device_type = CL_DEVICE_TYPE_GPU, .max_group_size = 256, .local_bytes = 32768};
    CHECK_OK(r, rig_try_start(r, &s));
    for (int step = 0; step < 2; step++) {
        check_engine(r, &s, FORCES_AND_ENERGY);
        check_pairs(r, &s);
        sample_jiggle(&s, 0.01, &(rng){4});
    }
}

TEST(Devices, RefuseAGridThatTheyCannotHold) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, 40, 5);
    s.model.coulomb_mesh = (cp_mesh){3, {1024, 1024, 1024}, 0};
    rig *r = rig_without_engine(40, MIXED_SETUP);
    r->driver.max_buffer_bytes = 1 << 27;
    check_start_refused(r, &s, CP_OUT_OF_MEMORY, "bytes");
}

/* A list of all these pairs would take 0.8 MB. */
TEST(Devices, NeedNoListWithoutACutoff) {
    enum { ATOMS = 3000 };
    const sample s = sample_gas(CP_NO_CUTOFF, cubic_box(24), ATOMS, 6);
    rig *r = rig_without_engine(ATOMS, MIXED_SETUP);
    r->driver.max_buffer_bytes = 1 << 18;
    CHECK_OK(r, rig_try_start(r, &s));
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK_EQUAL(rig_count_pairs(r, &s), ATOMS * (ATOMS - 1) / 2.0);
}

TEST(Devices, RefuseAListThatTheyCannotHoldAndCarryOn) {
    enum { ATOMS = 3000 };
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(24), ATOMS, 6), heap = sample_copy(&s);
    for (int i = 0; i < ATOMS; i++)
        sample_place(&heap, i,
                     (vec3){s.positions[i][0] / 64, s.positions[i][1] / 64, s.positions[i][2] / 64});
    rig *r = rig_without_engine(ATOMS, MIXED_SETUP);
    r->driver.max_buffer_bytes = 1 << 18;
    CHECK_OK(r, rig_try_start(r, &s));
    check_refused(r, &heap, CP_OUT_OF_MEMORY, "pair list");
    check_engine(r, &s, FORCES_AND_ENERGY);
}
