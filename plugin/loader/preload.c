/* Preloaded by `python -m clusterpair run`. It takes the place of three functions of OpenMM's, and
 * so reaches programs that never load the plugin or that construct their own OpenCLPlatform. It links to
 * nothing of OpenMM's, because every child process of the program gets it too. */
#include "open_library.h"
#include "symbols.h"

#include <dlfcn.h>
#include <stdio.h>
#include <threads.h>

static create_kernel_function *create_stock_kernel;
static void *(*wrap_kernel)(void *kernel, void *context);

static void find_functions(void) {
    create_stock_kernel = dlsym(dlopen("libOpenMMOpenCL.so", RTLD_LAZY | RTLD_NOLOAD), CREATE_KERNEL_SYMBOL);
    char message[CLUSTERPAIR_MESSAGE_SIZE];
    wrap_kernel = clusterpair_find_function("clusterpair_wrap_kernel", message);
    if (!wrap_kernel)
        fprintf(stderr, "%s\n", message);
}

__attribute__((visibility("default"))) create_kernel_function create_kernel __asm__(CREATE_KERNEL_SYMBOL);

void *create_kernel(void *factory, void *name, void *platform, void *context) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, find_functions);
    void *kernel = create_stock_kernel(factory, name, platform, context);
    return wrap_kernel ? wrap_kernel(kernel, context) : kernel;
}

static void *find_in_openmm(const char *symbol) {
    return dlsym(dlopen("libOpenMM.so", RTLD_LAZY | RTLD_NOLOAD), symbol);
}

/* After all other plugins, whether or not the program loads this one. */
static void register_plugin(void) {
    const char *refusal = clusterpair_register();
    if (refusal)
        fprintf(stderr, "%s\n", refusal);
}

__attribute__((visibility("default"))) load_plugins_function load_plugins __asm__(LOAD_PLUGINS_SYMBOL);

plugin_names load_plugins(const void *directory) {
    load_plugins_function *load = find_in_openmm(LOAD_PLUGINS_SYMBOL);
    plugin_names names = load(directory);
    register_plugin();
    return names;
}

__attribute__((visibility("default"))) load_plugin_function load_plugin __asm__(LOAD_PLUGIN_SYMBOL);

void load_plugin(const void *file) {
    load_plugin_function *load = find_in_openmm(LOAD_PLUGIN_SYMBOL);
    load(file);
    register_plugin();
}
