#include "Backend.h"

#include "Errors.h"

#include <dlfcn.h>

namespace clusterpair {

const Backend &backend() {
    static const Backend *const instance = [] {
        void *library = dlopen("libOpenMMClusterPairOpenCL.so", RTLD_LAZY);
        void *function = library == nullptr ? nullptr : dlsym(library, "clusterpair_backend");
        if (function == nullptr)
            fail("the OpenCL part of the plugin could not be loaded: ", dlerror());
        return reinterpret_cast<decltype(&clusterpair_backend)>(function)();
    }();
    return *instance;
}

} // namespace clusterpair
