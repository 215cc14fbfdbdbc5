/* An engine with a queue and buffers of its own, driven as a host would. It closes when the test ends. */
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "driver.h"
#include "host_fft.h"
#include "oracle/oracle.h"
#include "sample.h"

typedef struct {
    cp_precision precision;
    cp_options options;
} setup;

#define MIXED_SETUP ((setup){.precision = CP_MIXED})
#define DOUBLE_SETUP ((setup){.precision = CP_DOUBLE})
enum { PRECISION_COUNT = 3, METHOD_COUNT = 6, FORCES_AND_ENERGY = CP_WANT_FORCES | CP_WANT_ENERGY };
extern const char *const PRECISION_NAMES[PRECISION_COUNT], *const METHOD_NAMES[METHOD_COUNT];
void name_precision(int index, char *name, size_t capacity);

typedef struct {
    cp_engine *engine;
    cp_host host;
    cp_options options;
    host_fft fft;
    driver driver; /* sees every call of the engine */
    cp_error error;
    int count, stride;
    cl_mem positions, forces, energies;
    double *staged_positions;
    cl_long *staged_forces;
} rig;

/* What one evaluation added to the host's buffers or returned. */
typedef struct {
    int count;
    vec3 *forces;
    double energy;
    double terms[CP_TERM_COUNT], virial[3][3];
} outcome;

/* Calls one of the engine's functions under the rig's driver. */
#define WATCHED(r, call) (driver_watch(&(r)->driver), rig_end_watch(call))
cp_status rig_end_watch(cp_status status);

#define CHECK_OK(r, call) CHECK_THAT((call) == CP_OK, "%s failed: %s", #call, (r)->error.message)

/* Those with which the device can take a joint launch. Skips the test if there are none. */
cp_lanes joint_lanes(void);

rig *rig_without_engine(int count, setup how);
cp_status rig_try_start(rig *r, const sample *s);
void rig_stop(rig *r); /* destroys the engine, which must leave nothing behind and can be started again */
rig *rig_open(const sample *s, setup how);
cp_status rig_try_update(rig *r, const sample *s);
void rig_update(rig *r, const sample *s);
cp_description rig_describe(const rig *r);

/* For an engine of one force. Fills the buffers. The sums start from values other than zero, since the engine
 * must add to them. */
cp_request rig_request(rig *r, const sample *s, unsigned want, force_groups groups);
cp_status rig_try(rig *r, const cp_request *request, cp_result *result);
/* Also checks that nothing was written that the request did not ask for. */
outcome rig_read(rig *r, const cp_request *request, const cp_result *result);

/* The three steps above. */
outcome rig_evaluate_groups(rig *r, const sample *s, unsigned want, force_groups groups);
outcome rig_evaluate(rig *r, const sample *s, unsigned want);

size_t rig_count_pairs(rig *r, const sample *s);
void outcome_add(outcome *sum, const outcome *part);

#endif
