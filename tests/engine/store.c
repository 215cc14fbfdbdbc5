/* Programs that one process leaves on disk for the next, which a new shelf stands for. */
#include "check.h"
#include "device.h"
#include "folder.h"
#include "parts.h"
#include "rig.h"
#include "step_rig.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    step_rig *rig;
    const char *folder;
    cl_mem answer;
} cupboard;

static cupboard open_cupboard(void) {
    molecules *atoms = molecules_new();
    add_atom(atoms, 1, -1, (double[3]){0});
    driver_build_afresh();
    const cupboard c = {step_rig_without_handle(atoms, CP_SINGLE), new_folder(),
                        device_buffer(sizeof(cl_int))};
    CHECK_OK(c.rig, step_rig_attach(c.rig));
    return c;
}

/* Builds a kernel that writes `option + text`. */
static cp_status build(cupboard c, int option, int text, Kernel *kernel) {
    Runtime *runtime = c.rig->runtime;
    char line[128];
    (void)snprintf(line, sizeof line, "KERNEL(GROUP_SIZE) tell(__global int *out) { *out = OPTION + %d; }\n",
                   text);
    const char *const source[] = {line};
    const Define defines[] = {{"OPTION", option}};
    const Export exports[] = {{"tell", kernel}};
    TRY(cp_shelf_create(c.folder, &runtime->shelf, runtime->error));
    const cp_status status = cp_build(runtime, (Recipe){ITEMS(source), ITEMS(defines), ITEMS(exports)});
    cp_shelf_destroy(runtime->shelf);
    runtime->shelf = NULL;
    return status;
}

static cp_status tell(cupboard c, int option, int text, cl_int *answer) {
    Runtime *runtime = c.rig->runtime;
    Kernel kernel;
    TRY(build(c, option, text, &kernel));
    TRY(LAUNCH(&runtime->queue, &kernel, 1, MEMORY(c.answer)));
    return cp_buffer_read(&runtime->queue, &(Buffer){.memory = c.answer}, 0, sizeof *answer, answer);
}

/* Checks the kernel's answer too. */
static bool is_loaded(cupboard c, int option, int text) {
    driver *watcher = &c.rig->driver;
    cl_int answer = 0;
    watcher->builds = watcher->loads = 0;
    CHECK_OK(c.rig, WATCHED(c.rig, tell(c, option, text, &answer)));
    CHECK_EQUAL(answer, option + text);
    return watcher->loads == 1 && watcher->builds == 1;
}

static const char *only_file(const char *folder) {
    char *path = test_alloc(256, 1);
    glob_t found;
    (void)snprintf(path, 256, "%s/*", folder);
    CHECK(glob(path, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    (void)snprintf(path, 256, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

TEST(Store, ServesOnlyTheSameSourceOptionsAndDriver) {
    const cupboard c = open_cupboard();
    CHECK(!is_loaded(c, 1, 10));
    CHECK(is_loaded(c, 1, 10));
    CHECK(!is_loaded(c, 2, 10));
    CHECK(!is_loaded(c, 1, 20));
    CHECK(is_loaded(c, 1, 20));
    c.rig->runtime->device.driver[0]++;
    CHECK(!is_loaded(c, 1, 20));
}

TEST(Store, ReplacesAFileThatIsDamagedOrOfAnotherProgram) {
    const cupboard c = open_cupboard(), other = {c.rig, new_folder(), c.answer};
    CHECK(!is_loaded(c, 1, 10) && !is_loaded(other, 2, 10));
    const char *path = only_file(c.folder);
    for (int length = 0; length <= 32; length += 16) {
        CHECK(truncate(path, length) == 0);
        CHECK(!is_loaded(c, 1, 10) && is_loaded(c, 1, 10));
    }
    FILE *file = fopen(path, "r+");
    CHECK(file && fseek(file, -20, SEEK_END) == 0 && fputs("damage", file) >= 0 && fclose(file) == 0);
    CHECK(!is_loaded(c, 1, 10) && is_loaded(c, 1, 10));
    CHECK(rename(only_file(other.folder), path) == 0);
    CHECK(!is_loaded(c, 1, 10) && is_loaded(c, 1, 10));
}

TEST(Store, CompilesWhatTheDriverRefusesOrTheFolderCannotTake) {
    const cupboard c = open_cupboard(), unwritable = {c.rig, "/dev/null/unwritable", c.answer};
    driver *watcher = &c.rig->driver;
    CHECK(!is_loaded(unwritable, 1, 10) && !is_loaded(unwritable, 1, 10));
    CHECK(!is_loaded(c, 1, 10));
    const char *const refusals[] = {"clCreateProgramWithBinary", "clBuildProgram"};
    int seen = 0;
    for (int call = 1; seen < COUNT_OF(refusals); call++) {
        cl_int answer = 0;
        watcher->failed_call = NULL;
        watcher->failing_call = watcher->calls + call;
        const cp_status status = WATCHED(c.rig, tell(c, 1, 10, &answer));
        CHECK(watcher->failed_call != NULL);
        if (strcmp(watcher->failed_call, refusals[seen]) != 0)
            continue;
        CHECK_OK(c.rig, status);
        CHECK_EQUAL(answer, 11);
        seen++;
    }
    watcher->failing_call = 0;
}
