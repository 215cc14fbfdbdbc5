/* Preloaded by `python -m clusterpair run`. It takes the place of OpenCLKernelFactory::createKernelImpl, and
 * so reaches programs that never load the plugin or that construct their own OpenCLPlatform. It links to
 * nothing of OpenMM's, because every child process of the program gets it too. */
#include "open_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#define CREATE_KERNEL_SYMBOL                                                                                 \
    "_ZNK6OpenMM19OpenCLKernelFactory16createKernelImplENSt7__cxx1112basic_stringIcSt11char_"                \
    "traitsIcESaIcEEE"                                                                                       \
    "RKNS_8PlatformERNS_11ContextImplE"

/* The C++ ABI passes the object, the string and both references as pointers. */
typedef void *create_kernel_function(void *factory, void *name, void *platform, void *context);

static create_kernel_function *create_stock_kernel;
static void *(*wrap_kernel)(void *kernel, void *context, void (*on_first_evaluation)(void));

static void find_functions(void) {
    create_stock_kernel = dlsym(dlopen("libOpenMMOpenCL.so", RTLD_LAZY | RTLD_NOLOAD), CREATE_KERNEL_SYMBOL);
    char message[CLUSTERPAIR_MESSAGE_SIZE];
    wrap_kernel = clusterpair_find_function("clusterpair_wrap_kernel", message);
    if (!wrap_kernel)
        fprintf(stderr, "%s\n", message);
}

/* The `run` command looks for this file afterwards. */
static void record_that_engine_ran(void) {
    const char *path = getenv("CLUSTERPAIR_RUN_MARKER");
    FILE *marker = path ? fopen(path, "w") : NULL;
    if (marker)
        fclose(marker);
}

__attribute__((visibility("default"))) create_kernel_function create_kernel __asm__(CREATE_KERNEL_SYMBOL);

void *create_kernel(void *factory, void *name, void *platform, void *context) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, find_functions);
    void *kernel = create_stock_kernel(factory, name, platform, context);
    return wrap_kernel ? wrap_kernel(kernel, context, record_that_engine_ran) : kernel;
}
