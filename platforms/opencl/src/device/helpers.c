#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "device/helpers.h"

#include "device/job_board.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Each takes some hundred megabytes of the card, and the longest program soon sets the pace. */
    USUAL_HELPERS = 3,
    /* On an H100's host a program takes at most 11 ms from the driver's cache, and over 100 ms otherwise. */
    PATIENCE_NS = 40000000,
    SECOND_NS = 1000000000
};

/* So that threads which all start simulations do not fill the card with helpers. */
static atomic_flag has_helpers = ATOMIC_FLAG_INIT;

typedef struct {
    cp_helpers helpers;
    FILE *file;
    JobBoard *board; /* that file, mapped */
    size_t bytes;
    sem_t is_done; /* this process's share */
} Crew;

int cp_count_helpers(const Device *device, int wanted) {
    if (wanted != CP_USUAL_HELPERS)
        return smaller(wanted, CP_MAX_HELPERS);
    cpu_set_t cores;
    if (!gains_from_helpers(device) || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 0;
    return smaller(USUAL_HELPERS, CPU_COUNT(&cores) - 1);
}

static cp_status post_jobs(Crew *crew, const Runtime *runtime, const ProgramText *programs, int count) {
    JobBoard head = {.next = 1, .count = count};
    TRY_CL(runtime->error, clGetDeviceInfo, runtime->device.id, CL_DEVICE_UUID_KHR, sizeof head.device,
           head.device, NULL);
    crew->file = tmpfile();
    bool is_written = crew->file != NULL && fwrite(&head, offsetof(JobBoard, texts), 1, crew->file) == 1;
    for (int k = 0; is_written && k < count; k++)
        is_written = fprintf(crew->file, "%s%c%s%c", programs[k].options, 0, programs[k].source, 0) > 0;
    if (is_written && fflush(crew->file) == 0) {
        crew->bytes = (size_t)ftell(crew->file);
        crew->board = mmap(NULL, crew->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(crew->file), 0);
    }
    return crew->board != MAP_FAILED
               ? CP_OK
               : FAIL(runtime->error, CP_OUT_OF_MEMORY, "cannot write a temporary file");
}

/* A helper gets the board as its input, and the OpenCL loader that this process has found as its argument. */
static bool start_helper(const Crew *crew, pid_t *process) {
    Dl_info loader;
    posix_spawn_file_actions_t files;
    if (dladdr((void *)clUnloadPlatformCompiler, &loader) == 0 || posix_spawn_file_actions_init(&files) != 0)
        return false;
    char *const arguments[] = {(char *)crew->helpers.path, (char *)loader.dli_fname, NULL};
    const bool has_started =
        posix_spawn_file_actions_adddup2(&files, fileno(crew->file), STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) == 0 &&
        posix_spawn(process, crew->helpers.path, &files, NULL, arguments, environ) == 0;
    (void)posix_spawn_file_actions_destroy(&files);
    return has_started;
}

/* Returns whether one of this process's programs takes long, or false once it has done them all. */
static bool sees_slow_job(Crew *crew) {
    for (int seen = 0, next; (next = atomic_load(&crew->board->next)) != seen; seen = next) {
        struct timespec end;
        (void)clock_gettime(CLOCK_REALTIME, &end);
        end.tv_sec += (end.tv_nsec + PATIENCE_NS) / SECOND_NS;
        end.tv_nsec = (end.tv_nsec + PATIENCE_NS) % SECOND_NS;
        int result;
        while ((result = sem_timedwait(&crew->is_done, &end)) != 0 && errno == EINTR)
            continue;
        if (result == 0)
            return false;
    }
    return true;
}

/* A thread's body. How a helper ends does not matter: what it has left undone is compiled on first use. */
static void *lead_helpers(void *argument) {
    Crew *crew = argument;
    if (!sees_slow_job(crew) || atomic_flag_test_and_set(&has_helpers))
        return NULL;
    const int wanted = smaller(crew->helpers.count, crew->board->count - atomic_load(&crew->board->next));
    pid_t processes[CP_MAX_HELPERS];
    int count = 0;
    while (count < wanted && start_helper(crew, &processes[count]))
        count++;
    for (int k = 0; k < count; k++)
        while (waitpid(processes[k], NULL, 0) < 0 && errno == EINTR)
            continue;
    atomic_flag_clear(&has_helpers);
    return NULL;
}

static cp_status work(Crew *crew, const Runtime *runtime, const ProgramText *programs) {
    pthread_t leader;
    if (sem_init(&crew->is_done, 0, 0) != 0 || pthread_create(&leader, NULL, lead_helpers, crew) != 0)
        return FAIL(runtime->error, CP_OUT_OF_MEMORY, "cannot start a thread");
    cp_status status = CP_OK;
    for (int job = 0; job >= 0 && status == CP_OK; job = take_job(crew->board)) {
        Pool scratch = {0};
        cl_program program;
        status =
            cp_pool_release_after(&scratch, cp_compile_to_shelf(&scratch, runtime, programs[job], &program));
    }
    /* These fail only for what is not a semaphore, or not our thread. */
    (void)sem_post(&crew->is_done);
    (void)pthread_join(leader, NULL);
    (void)sem_destroy(&crew->is_done);
    return status;
}

cp_status cp_compile_with_helpers(const Runtime *runtime, const ProgramText *programs, int count,
                                  cp_helpers helpers) {
    if (count < 2)
        return CP_OK;
    Crew crew = {.helpers = helpers, .board = MAP_FAILED};
    cp_status status = post_jobs(&crew, runtime, programs, count);
    if (status == CP_OK)
        status = work(&crew, runtime, programs);
    if (crew.board != MAP_FAILED)
        (void)munmap(crew.board, crew.bytes);
    if (crew.file != NULL)
        (void)fclose(crew.file);
    return status;
}
