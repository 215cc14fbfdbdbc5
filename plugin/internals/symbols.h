/* The linker's names for the functions of OpenMM that the preload library takes the place of. */
#ifndef CLUSTERPAIR_SYMBOLS_H
#define CLUSTERPAIR_SYMBOLS_H

#define MANGLED_STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

/* OpenCLKernelFactory::createKernelImpl. The C++ ABI passes the object, the string and both references as
 * pointers. */
#define CREATE_KERNEL_SYMBOL                                                                                 \
    "_ZNK6OpenMM19OpenCLKernelFactory16createKernelImplE" MANGLED_STRING "RKNS_8PlatformERNS_11ContextImplE"
typedef void *create_kernel_function(void *factory, void *name, void *platform, void *context);

/* Platform::loadPluginsFromDirectory. Its std::vector comes back through memory, as this structure does. */
#define LOAD_PLUGINS_SYMBOL "_ZN6OpenMM8Platform24loadPluginsFromDirectoryERK" MANGLED_STRING
typedef struct {
    void *begin, *end, *end_of_storage;
} plugin_names;
typedef plugin_names load_plugins_function(const void *directory);

/* Platform::loadPluginLibrary. */
#define LOAD_PLUGIN_SYMBOL "_ZN6OpenMM8Platform17loadPluginLibraryERK" MANGLED_STRING
typedef void load_plugin_function(const void *file);

#endif
