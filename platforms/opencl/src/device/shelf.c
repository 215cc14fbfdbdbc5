#include "device/shelf.h"

#include "device/store.h"

#include <pthread.h>

/* Enough for several kinds of simulation. A kernel keeps a program that has lost its place. */
enum { PLACES = 64 };

typedef struct {
    Pool pool; /* which owns the text and the program */
    cl_context context;
    cl_device_id device;
    ProgramText text;
    cl_program program;
    long long last_use; /* 0 if the place is empty */
} Place;

struct cp_shelf {
    pthread_mutex_t lock; /* of the plain kind, which cannot fail */
    long long uses;
    Place places[PLACES];
    char folder[]; /* of its store; empty if it has none */
};

cp_status cp_shelf_create(const char *folder, cp_shelf **shelf, cp_error *error) {
    const size_t folder_bytes = strlen(folder) + 1;
    *shelf = malloc(sizeof **shelf + folder_bytes);
    if (*shelf == NULL)
        return OUT_OF_MEMORY(error);
    **shelf = (cp_shelf){.lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy((*shelf)->folder, folder, folder_bytes);
    return CP_OK;
}

void cp_shelf_destroy(cp_shelf *shelf) {
    for (int k = 0; shelf != NULL && k < PLACES; k++)
        cp_pool_release(&shelf->places[k].pool);
    free(shelf);
}

static cp_status retain(Pool *pool, cl_program program, cp_error *error) {
    TRY_CL(error, clRetainProgram, program);
    return cp_hold_program(pool, program, error);
}

static cp_status take(Pool *pool, const Runtime *runtime, ProgramText text, cl_program *program) {
    cp_shelf *shelf = runtime->shelf;
    for (Place *place = shelf->places; place < shelf->places + PLACES; place++) {
        if (place->context != runtime->context || place->device != runtime->device.id ||
            !is_same_program(place->text, text))
            continue;
        place->last_use = ++shelf->uses;
        *program = place->program;
        return retain(pool, *program, runtime->error);
    }
    return CP_OK;
}

/* Leaves in *place what it has displaced. */
static void swap_in(cp_shelf *shelf, Place *place) {
    (void)pthread_mutex_lock(&shelf->lock);
    Place *oldest = shelf->places;
    for (Place *each = shelf->places; each < shelf->places + PLACES; each++)
        oldest = each->last_use < oldest->last_use ? each : oldest;
    const Place displaced = *oldest;
    *oldest = *place;
    oldest->last_use = ++shelf->uses;
    (void)pthread_mutex_unlock(&shelf->lock);
    *place = displaced;
}

static cp_status put(const Runtime *runtime, ProgramText text, cl_program program) {
    Place place = {.context = runtime->context, .device = runtime->device.id, .program = program};
    cp_status status = cp_copy_program_text(&place.pool, text, &place.text, runtime->error);
    if (status == CP_OK)
        status = retain(&place.pool, program, runtime->error);
    if (status == CP_OK)
        swap_in(runtime->shelf, &place);
    return cp_pool_release_after(&place.pool, status);
}

cp_status cp_shelf_take(Pool *pool, const Runtime *runtime, ProgramText text, cl_program *program) {
    cp_shelf *shelf = runtime->shelf;
    *program = NULL;
    if (shelf == NULL)
        return CP_OK;
    (void)pthread_mutex_lock(&shelf->lock);
    const cp_status status = take(pool, runtime, text, program);
    (void)pthread_mutex_unlock(&shelf->lock);
    if (status != CP_OK || *program != NULL || shelf->folder[0] == '\0')
        return status;
    TRY(cp_store_take(shelf->folder, pool, runtime, text, program));
    return *program != NULL ? put(runtime, text, *program) : CP_OK;
}

cp_status cp_shelf_put(const Runtime *runtime, ProgramText text, cl_program program) {
    const cp_shelf *shelf = runtime->shelf;
    if (shelf == NULL)
        return CP_OK;
    TRY(put(runtime, text, program));
    return shelf->folder[0] != '\0' ? cp_store_put(shelf->folder, runtime, text, program) : CP_OK;
}
