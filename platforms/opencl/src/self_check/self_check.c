/* Which drivers are checked, and what becomes of the verdict. */
#include "kernel_sources.h"
#include "self_check/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* It chooses among PoCL's compilers. */
static const char *pocl_method(const Device *device) {
    const char *method = getenv("POCL_WORK_GROUP_METHOD");
    return strstr(device->version, "PoCL") != NULL && method != NULL ? method : "";
}

/* The two that docs/devices.md names. */
static bool is_tested(const Device *device) {
#ifdef __x86_64__
    if (!device->is_gpu && strcmp(device->driver, "7.1") == 0 && strcmp(pocl_method(device), "cbs") == 0)
        return true;
#endif
    return starts_with(device->name, "NVIDIA H100") && starts_with(device->driver, "580.");
}

static void write_subject(const Runtime *runtime, cp_launches launches, Record *record) {
    const Device *device = &runtime->device;
    const char *precision = is_double(runtime)                      ? "double"
                            : runtime->mixed_size == sizeof(double) ? "mixed"
                                                                    : "single";
    (void)snprintf(record->subject, sizeof record->subject,
                   "%s | %s | %s %.32s | %s | %s %d | launches %d | kernels %s", device->name,
                   device->version, device->driver, pocl_method(device), precision,
                   cp_team_name(runtime->team), runtime->team.size, (int)launches, CP_SOURCES_DIGEST);
}

static cp_status check(Runtime *runtime, const cp_host *host, const cp_self_check_options *options,
                       cp_error *error) {
    TRY(cp_runtime_create(host, options->lanes, runtime, error));
    if (!options->insists && is_tested(&runtime->device))
        return CP_OK;
    Record record;
    write_subject(runtime, options->launches, &record);
    cp_record_locate(&record, options->folder);
    Verdict verdict;
    const bool is_remembered = !options->insists && cp_record_read(&record, &verdict);
    if (!is_remembered) {
        TRY(cp_trial_run(runtime, host, (cp_options){.lanes = options->lanes, .launches = options->launches},
                         &verdict));
        cp_record_write(&record, &verdict);
    }
    if (verdict.mismatch[0] == '\0')
        return CP_OK;
    return FAIL(error, CP_WRONG_ANSWER, "%s with the driver %s failed the engine's self-check%s: %s",
                runtime->device.name, runtime->device.driver, is_remembered ? " in an earlier run" : "",
                verdict.mismatch);
}

cp_status cp_self_check(const cp_host *host, const cp_self_check_options *options, cp_error *error) {
    Runtime runtime;
    const cp_status status = check(&runtime, host, options, error);
    cp_runtime_release(&runtime);
    return status;
}
