/* Other vendors' GPUs, played by the real device. */
#include "compare.h"
#include "device.h"

#include <stdlib.h>

static const struct {
    const char *lanes;
    int lane_count, queues;
    int shares; /* of each row, with 8,000 atoms */
} CHOICES[CARD_COUNT] = {[H100] = {"ptx", 32, 3, 4},           [MI210] = {"wave", 64, 1, 2},
                         [RX_7900] = {"wave", 32, 1, 1},       [RX_580_LEGACY] = {"barrier", 32, 1, 1},
                         [RX_570_PAL] = {"barrier", 32, 1, 1}, [ARC_A770] = {"subgroup", 8, 1, 4},
                         [IRIS_XE] = {"subgroup", 8, 1, 1},    [MAX_1100] = {"subgroup", 16, 1, 2},
                         [MINIMAL_GPU] = {"barrier", 32, 1, 1}};

static rig *open_dry(int card_index, const sample *s) {
    rig *r =
        rig_without_engine(s->model.particle_count, (setup){CP_SINGLE, {.launches = CP_LAUNCHES_SEPARATE}});
    r->driver = (driver){.is_dry = true, .card = &CARDS[card_index]};
    CHECK_OK(r, rig_try_start(r, s));
    return r;
}

TEST_CASES(Cards, GetTheirChoices, CARD_COUNT, name_card) {
    /* Large even for 512 compute units. */
    const sample large = sample_gas(CP_PME, cubic_box(6), 170000, 1);
    const cp_description description = rig_describe(open_dry(index, &large));
    CHECK_CONTAINS(description.device, CARDS[index].name);
    CHECK_CONTAINS(description.lanes, CHOICES[index].lanes);
    CHECK_EQUAL(description.lane_count, CHOICES[index].lane_count);
    CHECK_EQUAL(description.queues, CHOICES[index].queues);

    const sample small = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(6), 8000, 1);
    rig *r = open_dry(index, &small);
    const cp_request request = rig_request(r, &small, CP_WANT_FORCES, BOTH_GROUPS);
    CHECK_OK(r, WATCHED(r, cp_engine_begin(r->engine, &request, &r->error)));
    CHECK_EQUAL(rig_describe(r).queues, 1);
    CHECK_EQUAL(r->driver.flushes, index == H100 ? 0 : 1);
    CHECK_EQUAL(r->driver.pair_teams, CHOICES[index].shares * rig_describe(r).clusters);
}

TEST(Cards, RefuseLanesThatTheyLack) {
    const struct {
        int card;
        cp_lanes lanes;
    } LACKS[] = {{RX_580_LEGACY, CP_LANES_WAVE},
                 {H100, CP_LANES_WAVE},
                 {MI210, CP_LANES_SUBGROUP_64},
                 {MAX_1100, CP_LANES_SUBGROUP_8}};
    const sample s = sample_fluid(CP_CUTOFF_PERIODIC, RECTANGULAR_BOX, 40, 1);
    for (int k = 0; k < COUNT_OF(LACKS); k++) {
        rig *r = rig_without_engine(40, (setup){CP_SINGLE, {.lanes = LACKS[k].lanes}});
        r->driver.card = &CARDS[LACKS[k].card];
        CHECK_EQUAL(rig_try_start(r, &s), CP_UNSUPPORTED);
        CHECK_CONTAINS(r->error.message, r->driver.card->name);
    }
}

/* AMD's built-in functions, as its instruction set defines them, in terms of standard sub-groups. */
static const char WAVE_FUNCTIONS[] =
    "#undef TEAM_FIXES_SUBGROUP_SIZE\n"
    "#define TEAM_FIXES_SUBGROUP_SIZE 1\n"
    "#define LANES_BELOW(mask, first) popcount((mask) & (uint)(((1UL << get_sub_group_local_id()) - 1) >> "
    "first))\n"
    "#define __builtin_amdgcn_mbcnt_lo(mask, base) ((base) + LANES_BELOW(mask, 0))\n"
    "#define __builtin_amdgcn_mbcnt_hi(mask, base) ((base) + LANES_BELOW(mask, 32))\n"
    "#define __builtin_amdgcn_uicmp(a, b, unequal) as_ulong(sub_group_ballot((a) != (b)).xy)\n"
    "#define __builtin_amdgcn_ds_bpermute(address, value) sub_group_shuffle(value, (address) / 4)\n"
    "#define __builtin_amdgcn_fence(order, scope)\n"
    "#define __builtin_amdgcn_wave_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE)\n";

static void skip_without_pocl(void) {
    char version[256];
    CHECK_CL(clGetDeviceInfo(test_device()->id, CL_DEVICE_VERSION, sizeof version, version, NULL));
    if (!strstr(version, "PoCL"))
        test_skip("needs PoCL's sub-groups of any width");
}

/* The grid has more points than AMD's small tile, so the spread takes both of its ways. */
TEST_CASES(Cards, OfAmdGiveTheSameResultWithTheirFunctionsPlayed, 2, NULL) {
    skip_without_pocl();
    if (index == 1 && !getenv("CLUSTERPAIR_TEST_ALL_FLAVOURS"))
        test_skip("exhaustive");
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 1);
    CHECK(s.model.coulomb_mesh.size[0] >= 16);
    rig *r = rig_without_engine(FLUID_ATOMS, index == 0 ? MIXED_SETUP : DOUBLE_SETUP);
    r->driver = (driver){.card = &CARDS[index == 0 ? MI210 : RX_7900], .preamble = WAVE_FUNCTIONS};
    CHECK_OK(r, rig_try_start(r, &s));
    CHECK_CONTAINS(rig_describe(r).lanes, "wave");
    for (int step = 0; step < 2; step++) {
        check_engine(r, &s, FORCES_AND_ENERGY);
        sample_jiggle(&s, 0.01, &(rng){1});
    }
}
