/* The check of a driver against a stored answer. */
#include "compare.h"
#include "device.h"
#include "folder.h"

#include "clusterpair/self_check.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static void write_answer(const char *path, const expectation *expected) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    fprintf(file, "/* The tests' oracle wrote this; docs/internals/testing.md says how. */\n");
    fprintf(file, "static const double STORED_ENERGY = %.4f;\n", expected->energy);
    fprintf(file, "static const double STORED_FORCES[CP_PROBLEM_ATOMS][3] = {\n");
    for (int i = 0; i < expected->count; i++)
        fprintf(file, "%s{%.3f, %.3f, %.3f}", i > 0 ? ", " : "", expected->forces[i][0],
                expected->forces[i][1], expected->forces[i][2]);
    fprintf(file, "};\n");
    CHECK(fclose(file) == 0);
}

/* No rounding can fail a right driver, and yet the tolerance is a small part of a force. */
TEST(SelfCheck, HasTheOraclesAnswer) {
    cp_problem *p = test_alloc(1, sizeof *p);
    cp_self_check_problem(p);
    sample s = {p->model, p->particles, p->exceptions, .positions = p->positions};
    memcpy(s.box.row, p->box, sizeof p->box);
    const expectation expected = oracle_evaluate(&s, (oracle_options){CP_SINGLE, .groups = BOTH_GROUPS});
    const char *path = getenv("CLUSTERPAIR_TEST_WRITE_ANSWER");
    if (path)
        write_answer(path, &expected);
    const double stored_rounding = 1e-3;
    double squares = 0;
    for (int i = 0; i < CP_PROBLEM_ATOMS; i++) {
        test_note("atom %d", i);
        CHECK_NEAR(allowed(expected.force_errors[i]), 0, p->force_tolerance - stored_rounding);
        for (int axis = 0; axis < 3; axis++) {
            CHECK_NEAR(p->forces[i][axis], expected.forces[i][axis], stored_rounding);
            squares += p->forces[i][axis] * p->forces[i][axis];
        }
    }
    CHECK_NEAR(p->energy, expected.energy, stored_rounding);
    CHECK_NEAR(expected.energy_error, 0, p->energy_tolerance - stored_rounding);
    CHECK_NEAR(p->force_tolerance, 0, 1e-3 * sqrt(squares / CP_PROBLEM_ATOMS));
}

static rig *open_host(cp_precision precision, driver played) {
    rig *r = rig_without_engine(1, (setup){.precision = precision});
    r->driver = played;
    return r;
}

/* Returns whether anything was launched. */
static bool check_status(rig *r, cp_self_check_options options, cp_status expected) {
    const int launches = r->driver.launches;
    const cp_status status = WATCHED(r, cp_self_check(&r->host, &options, &r->error));
    CHECK_THAT(status == expected, "the status is %d: %s", status, r->error.message);
    check_nothing_held(&r->driver);
    return r->driver.launches > launches;
}

TEST(SelfCheck, PassesHereAndRemembersThat) {
    const char *folder = new_folder();
    rig *r = open_host(CP_MIXED, (driver){.driver_version = "an untested one"});
    CHECK(check_status(r, (cp_self_check_options){.folder = folder}, CP_OK));
    CHECK(!check_status(r, (cp_self_check_options){.folder = folder}, CP_OK));
    CHECK(check_status(r, (cp_self_check_options){.folder = folder, .insists = true}, CP_OK));
    CHECK(check_status(r, (cp_self_check_options){.folder = "/dev/null/unwritable"}, CP_OK));
    CHECK(check_status(r, (cp_self_check_options){0}, CP_OK));
}

/* A dry run computes nothing, which is as wrong as a driver can be. */
TEST(SelfCheck, RemembersAMismatchForOneDriverPrecisionAndKindOfLanes) {
    const cp_self_check_options options = {.folder = new_folder()};
    rig *r = open_host(CP_SINGLE, (driver){.is_dry = true, .card = &CARDS[MI210]});
    CHECK(check_status(r, options, CP_WRONG_ANSWER));
    CHECK(!check_status(r, options, CP_WRONG_ANSWER));
    CHECK_CONTAINS(r->error.message, CARDS[MI210].driver_version);
    CHECK_CONTAINS(r->error.message, "earlier run: 197 of 203 forces were wrong");

    CHECK(check_status(open_host(CP_MIXED, r->driver), options, CP_WRONG_ANSWER));
    CHECK(check_status(r, (cp_self_check_options){CP_LANES_BARRIER, .folder = options.folder},
                       CP_WRONG_ANSWER));
    r->driver.driver_version = "3700.0 (HSA1.1,LC)";
    CHECK(check_status(r, options, CP_WRONG_ANSWER));
}

TEST(SelfCheck, TrustsNoDamagedRecord) {
    const cp_self_check_options options = {.folder = new_folder()};
    rig *r = open_host(CP_SINGLE, (driver){.is_dry = true, .card = &CARDS[ARC_A770]});
    CHECK(check_status(r, options, CP_WRONG_ANSWER));
    char path[256];
    glob_t found;
    snprintf(path, sizeof path, "%s/*", options.folder);
    CHECK(glob(path, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    const char *const contents[] = {"", "right\n", "another device\nright\n"};
    for (int k = 0; k < COUNT_OF(contents); k++) {
        FILE *file = fopen(path, "w");
        CHECK(file && fputs(contents[k], file) >= 0 && fclose(file) == 0);
        CHECK(check_status(r, options, CP_WRONG_ANSWER));
    }
}

TEST(SelfCheck, SparesOnlyATestedDriver) {
    rig *r = open_host(CP_SINGLE, (driver){.is_dry = true, .card = &CARDS[H100]});
    CHECK(!check_status(r, (cp_self_check_options){0}, CP_OK));
    CHECK(check_status(r, (cp_self_check_options){.insists = true}, CP_WRONG_ANSWER));
    r->driver.driver_version = "590.44.01";
    CHECK(check_status(r, (cp_self_check_options){0}, CP_WRONG_ANSWER));
}

TEST(SelfCheck, TakesNoFailedCallForAVerdict) {
    const cp_self_check_options options = {.folder = new_folder()};
    rig *r = open_host(CP_SINGLE, (driver){0});
    for (int call = 1;; call++) {
        r->driver = (driver){.is_dry = true, .card = &CARDS[RX_7900], .failing_call = call};
        const cp_status status = WATCHED(r, cp_self_check(&r->host, &options, &r->error));
        check_nothing_held(&r->driver);
        if (status == CP_WRONG_ANSWER)
            break;
        CHECK_THAT(status == CP_OPENCL_FAILED || status == CP_OUT_OF_MEMORY, "call %d gave %d", call, status);
    }
    CHECK(!strstr(r->error.message, "earlier") && r->driver.launches > 0);
}

/* Its compiler's reciprocal square root is off by two parts in ten thousand. */
TEST(SelfCheck, RefusesADriverThatIsSlightlyWrong) {
    if (test_device()->is_gpu)
        test_skip("a GPU's pair kernel may not call rsqrt");
    rig *r =
        open_host(CP_SINGLE, (driver){.preamble = "#undef rsqrt\n#define rsqrt(x) (1.0002F / sqrt(x))\n"});
    CHECK(check_status(r, (cp_self_check_options){.insists = true}, CP_WRONG_ANSWER));
    CHECK_CONTAINS(r->error.message, "forces were wrong");
}

TEST(SelfCheck, RefusesRusticlOnLlvmpipe) {
    char name[256];
    CHECK_CL(clGetDeviceInfo(test_device()->id, CL_DEVICE_NAME, sizeof name, name, NULL));
    if (!strstr(name, "llvmpipe"))
        test_skip("needs Mesa 25.0's rusticl, which really is wrong");
    rig *r = open_host(CP_SINGLE, (driver){0});
    CHECK(check_status(r, (cp_self_check_options){0}, CP_WRONG_ANSWER));
    puts(r->error.message);
}
