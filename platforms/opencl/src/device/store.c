#include "device/store.h"

#include "device/files.h"
#include "device/hash.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    uint64_t subject; /* a hash of all that the binary was made from */
    uint64_t checksum;
    unsigned char binary[];
} Entry;

static uint64_t subject_of(const Device *device, ProgramText text) {
    const uint64_t compiler =
        hash_text(hash_text(hash_text(0, device->name), device->version), device->driver);
    return hash_text(hash_text(compiler, text.options), text.source);
}

static bool locate(const char *folder, uint64_t subject, char path[PATH_CAPACITY]) {
    return snprintf(path, PATH_CAPACITY, "%s/%03d", folder, (int)(subject % STORED_PROGRAMS)) < PATH_CAPACITY;
}

/* The caller frees it. */
static Entry *read_entry(const char *path, uint64_t subject, size_t *binary_bytes) {
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return NULL;
    struct stat facts;
    const size_t bytes = fstat(fileno(file), &facts) == 0 ? (size_t)facts.st_size : 0;
    Entry *entry = bytes > sizeof *entry ? malloc(bytes) : NULL;
    *binary_bytes = bytes - sizeof *entry;
    const bool is_sound = entry != NULL && fread(entry, bytes, 1, file) == 1 && entry->subject == subject &&
                          entry->checksum == hash_bytes(bytes, entry->binary, *binary_bytes);
    (void)fclose(file);
    if (is_sound)
        return entry;
    free(entry);
    return NULL;
}

cp_status cp_store_take(const char *folder, Pool *pool, const Runtime *runtime, ProgramText text,
                        cl_program *program) {
    const Device *device = &runtime->device;
    const uint64_t subject = subject_of(device, text);
    char path[PATH_CAPACITY];
    size_t bytes = 0;
    *program = NULL;
    Entry *entry = locate(folder, subject, path) ? read_entry(path, subject, &bytes) : NULL;
    if (entry == NULL)
        return CP_OK;
    const unsigned char *binary = entry->binary;
    cl_int code = CL_SUCCESS;
    cl_program loaded =
        clCreateProgramWithBinary(runtime->context, 1, &device->id, &bytes, &binary, NULL, &code);
    free(entry);
    if (code != CL_SUCCESS)
        return CP_OK;
    TRY(cp_hold_program(pool, loaded, runtime->error));
    if (clBuildProgram(loaded, 1, &device->id, text.options, NULL, NULL) == CL_SUCCESS)
        *program = loaded;
    return CP_OK;
}

cp_status cp_store_put(const char *folder, const Runtime *runtime, ProgramText text, cl_program program) {
    const uint64_t subject = subject_of(&runtime->device, text);
    char path[PATH_CAPACITY];
    size_t binary_bytes = 0;
    TRY_CL(runtime->error, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof binary_bytes,
           &binary_bytes, NULL);
    const size_t bytes = sizeof(Entry) + binary_bytes;
    Entry *entry = malloc(bytes);
    if (entry == NULL)
        return OUT_OF_MEMORY(runtime->error);
    unsigned char *binary = entry->binary;
    const cp_status status = CHECK_CL(runtime->error, clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                                      sizeof binary, (void *)&binary, NULL);
    if (status == CP_OK && locate(folder, subject, path)) {
        *entry = (Entry){subject, hash_bytes(bytes, binary, binary_bytes)};
        cp_replace_file(path, entry, bytes);
    }
    free(entry);
    return status;
}
