/* The engine: evaluates a System's pair forces on an OpenCL device, inside a context and queue that it
 * borrows from a host program. Engines share nothing but their host's cp_state. Those of one host take calls
 * from one thread at a time. */
#ifndef CLUSTERPAIR_ENGINE_H
#define CLUSTERPAIR_ENGINE_H

#include "clusterpair/custom.h"
#include "clusterpair/model.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cp_engine cp_engine;
typedef struct cp_state cp_state;

/* "real" is double under CP_DOUBLE and otherwise float. Energies are float only under CP_SINGLE. */
typedef enum { CP_SINGLE, CP_MIXED, CP_DOUBLE } cp_precision;

/* The host's 3D transform between real[nx][ny][nz] and complex[nx][ny][nz/2+1]: out of place, unnormalised,
 * free to overwrite its input. `run` orders its work on `queue`. Failures fill `error`. */
typedef struct {
    void *user;
    cp_status (*create)(void *user, const int size[3], void **plan, cp_error *error);
    cp_status (*run)(void *user, void *plan, cl_command_queue queue, cl_mem real, cl_mem spectrum,
                     bool forward, cp_error *error);
    void (*destroy)(void *user, void *plan);
} cp_fft;

typedef struct {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue; /* in order */
    cp_precision precision;
    cp_fft fft;           /* needed by CP_PME and CP_LJPME */
    cp_state *state;      /* that of the simulation which owns the engine */
    struct cp_seat *seat; /* NULL, unless the engine itself has made this host for a replica */
} cp_host;

/* How work-items exchange data. A choice that the device does not offer is refused. */
typedef enum {
    CP_LANES_BEST,
    CP_LANES_BARRIER,
    CP_LANES_SUBGROUP_16,
    CP_LANES_SUBGROUP_32,
    CP_LANES_SUBGROUP_64,
    CP_LANES_PTX,
    CP_LANES_SUBGROUP_8,
    CP_LANES_WAVE /* AMD's own ballot and permute, at the width of the wave */
} cp_lanes;

/* Whether the stages of a pass share one launch, in which work-groups wait for each other. An engine whose
 * forces or lanes do not allow that always has separate ones. */
typedef enum { CP_LAUNCHES_BEST, CP_LAUNCHES_SEPARATE, CP_LAUNCHES_JOINT } cp_launches;

/* All zero is the default. */
typedef struct {
    cp_lanes lanes;
    bool timers;          /* time each stage on the device; this waits for the device in every evaluation */
    bool single_queue;    /* keep all work on the host's queue, as a small system on a GPU does anyway */
    bool host_is_busy;    /* it queues long kernels between begin and finish, for the engine to work beside */
    bool host_fft_only;   /* use the host's transform even where the engine has a faster one */
    size_t list_capacity; /* entries that the pair list starts with; it grows by itself */
    /* Engines on identical devices that see the same positions can share the work. Each takes one region's
     * pairs, and part 0 also takes the exceptions, the mesh and the corrections. */
    int part, part_count;
    cp_launches launches;
} cp_options;

/* One of the two is set. The forces of an engine have the same particles, and agree on whether there is a
 * cutoff and a periodic box. They share one sort, and lists and launches where they can. */
typedef struct {
    const cp_model *nonbonded;
    const cp_custom_model *custom;
} cp_force;

/* One force's part in an evaluation. A custom force has only a direct part. */
typedef struct {
    bool direct, reciprocal;
    const double *globals; /* or NULL for the defaults */
} cp_selection;

/* Any of these can be wanted together. */
typedef enum {
    CP_WANT_FORCES = 1, /* add to request.forces */
    CP_WANT_ENERGY = 2, /* add to request.energies, and report the rest as result.host_energy */
    CP_WANT_DETAILS = 4 /* fill the result's terms and virial */
} cp_want;

/* How an evaluation stands in a run. If all is zero, it waits for the verdict on its lists. */
typedef struct {
    /* If not 0, it does not wait, and stale lists halt the run; see evaluation/verdict.h. */
    unsigned ticket;
    bool looks;     /* with a ticket: it starts a look */
    bool is_repeat; /* of one that came after a halt */
} cp_pace;

typedef struct {
    unsigned want;
    cp_pace pace;
    const cp_selection *selections; /* one for each force */
    double box[3][3];               /* rows a, b, c, in OpenMM's reduced form; unused if not periodic */
    cl_mem positions;               /* real4 per atom; w is ignored */
    cl_mem forces;                  /* long[3][force_stride], scaled by 2^32 */
    int force_stride;
    cl_mem energies; /* energy_count accumulators, whose sum counts */
    int energy_count;

    /* Unless this is NULL, the parameter derivatives are added to [energy_count][derivative_count]
     * accumulators, and what does not depend on the positions to derivative_count `host_derivatives`. */
    cl_mem derivatives;
    int derivative_count;
    double *host_derivatives;
    bool is_aside; /* it changes neither when later evaluations search, nor so their bits */
} cp_request;

typedef enum {
    CP_TERM_LENNARD_JONES,      /* ordinary pairs; under LJPME also the exclusions' mesh correction */
    CP_TERM_COULOMB,            /* ordinary pairs, and the exclusions' Ewald or reaction-field terms */
    CP_TERM_LENNARD_JONES_14,   /* exceptions */
    CP_TERM_COULOMB_14,         /* exceptions */
    CP_TERM_COULOMB_RECIPROCAL, /* mesh or wave sum, self term and neutralising plasma */
    CP_TERM_LJ_RECIPROCAL,      /* mesh and self term */
    CP_TERM_DISPERSION_CORRECTION,
    CP_TERM_COUNT
} cp_term;

typedef struct {
    double host_energy;
    double terms[CP_TERM_COUNT]; /* of the nonbonded forces */
    double custom_energy;
    double virial[3][3]; /* -dU/d(strain) */
} cp_result;

typedef enum {
    CP_STAGE_SORT,
    CP_STAGE_SEARCH,
    CP_STAGE_REFRESH,
    CP_STAGE_PAIRS,
    CP_STAGE_SPREAD,
    CP_STAGE_TRANSFORM,
    CP_STAGE_SOLVE,
    CP_STAGE_GATHER,
    CP_STAGE_COUNT
} cp_stage;

typedef struct {
    char device[256];
    char flavour[128]; /* such as "ewald-analytical, lorentz-berthelot, potential-switch" */
    const char *lanes; /* "ptx", "wave", "subgroup" or "barrier" */
    int lane_count;
    int queues; /* that have work of their own: the main one, the verdict's and the side one */
    int clusters;
    int traversal; /* the same for forces that go through their pairs together; -1 for interaction groups */
    double list_radius;
    size_t list_entries, list_capacity; /* cluster pairs in the outer list */
    long long evaluations, searches, list_growths;
    long long unwaited_evaluations, halts, joint_evaluations; /* of the whole engine */
    size_t device_bytes; /* of the whole engine, as are the searches and the stages */
    bool timers;
    double stage_seconds[CP_STAGE_COUNT]; /* totals over all evaluations */
} cp_description;

/* Checks and copies the models. Kernels are compiled when they are first needed. */
cp_status cp_engine_create(const cp_host *host, const cp_force *forces, int force_count,
                           const cp_options *options, cp_engine **engine, cp_error *error);
void cp_engine_destroy(cp_engine *engine); /* accepts NULL */

/* The particles and exceptions that differ from what the engine has. Nothing else may. */
typedef struct {
    int particle_count, exception_count;
    const int *particles, *exceptions;
} cp_changes;

/* A nonbonded force takes new particles, exception parameters, type pairs, offsets and global defaults, and
 * ignores the model's other settings. The counts of particles, exceptions, types and globals, and each
 * exception's two particles, must be unchanged. A custom force takes new parameters, table values and global
 * defaults.
 *
 * With `changes` the cost is in proportion to their number; NULL takes everything. A refused update changes
 * nothing. */
cp_status cp_engine_update(cp_engine *engine, int force, cp_force model, const cp_changes *changes,
                           cp_error *error);

/* One evaluation is a begin and a finish. Between them the host may queue work that leaves the positions
 * alone. Finish orders the results on the host's queue. An evaluation that failed or was never finished
 * does not affect the next. A force too large for the buffer saturates at CP_SATURATED_FORCE, and so does
 * NaN. */
cp_status cp_engine_begin(cp_engine *engine, const cp_request *request, cp_error *error);
cp_status cp_engine_finish(cp_engine *engine, cp_result *result, cp_error *error);
#define CP_SATURATED_FORCE 1.5e9

/* Makes the next evaluation sort and search, so that its bits do not depend on earlier ones.
 * Never needed for a right answer: the engine judges its list from the positions and the box. */
void cp_engine_forget_list(cp_engine *engine);

/* Says that the atoms may have jumped. The next evaluation then waits for the verdict on its list before it
 * queues the rest. This changes no bits. */
void cp_engine_expect_jump(cp_engine *engine);

void cp_engine_describe(const cp_engine *engine, int force, cp_description *description);
const char *cp_stage_name(cp_stage stage);

#ifdef __cplusplus
}
#endif
#endif
