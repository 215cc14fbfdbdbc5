find_package(Threads REQUIRED)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CLUSTERPAIR_PACKAGE_DIR}")

# Every library finds its neighbours relative to itself, both in the Python package and in OpenMM's lib/.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN")

add_library(clusterpair_plugin_common STATIC common/Model.cpp)
target_include_directories(clusterpair_plugin_common PUBLIC common include)
target_compile_definitions(clusterpair_plugin_common PUBLIC
    CLUSTERPAIR_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(clusterpair_plugin_common PUBLIC clusterpair_engine OpenMM::OpenMM Threads::Threads)

# OpenMM may have been built without its Drude plugin.
function(drop_drude_if_absent sources)
    if(NOT EXISTS "${OPENMM_DIR}/include/openmm/DrudeKernels.h")
        list(FILTER ${sources} EXCLUDE REGEX "/Drude[A-Za-z]*\\.cpp$")
        set(${sources} "${${sources}}" PARENT_SCOPE)
        add_compile_definitions(CLUSTERPAIR_WITHOUT_DRUDE)
    endif()
endfunction()

# Every reliance on OpenMM's private parts. A library takes only the objects that it calls.
file(GLOB internals_sources CONFIGURE_DEPENDS internals/*.cpp)
drop_drude_if_absent(internals_sources)
add_library(clusterpair_internals STATIC ${internals_sources})
target_include_directories(clusterpair_internals PUBLIC internals)
target_compile_options(clusterpair_internals PRIVATE -include "${CMAKE_CURRENT_SOURCE_DIR}/opencl/StableOpenCL.h")
target_link_libraries(clusterpair_internals PUBLIC clusterpair_plugin_common)

add_link_options("LINKER:--exclude-libs,ALL" "LINKER:--as-needed")

# Parsing these is most of a build's time.
set(large_headers <openmm/kernels.h> <openmm/internal/ContextImpl.h> <algorithm> <functional> <sstream>)

# The force and its APIs. It calls only those parts of the engine that need no OpenCL.
file(GLOB api_sources CONFIGURE_DEPENDS activation/*.cpp force/*.cpp bindings/*.cpp fallback/*.cpp)
add_library(OpenMMClusterPair SHARED ${api_sources})
add_library(ClusterPair::ClusterPair ALIAS OpenMMClusterPair)
target_include_directories(OpenMMClusterPair PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>" PRIVATE activation fallback force)
target_link_libraries(OpenMMClusterPair PUBLIC OpenMM::OpenMM PRIVATE clusterpair_internals ${CMAKE_DL_LIBS})
target_compile_options(OpenMMClusterPair PRIVATE -Werror=switch) # a forgotten choice must not fall through
target_precompile_headers(OpenMMClusterPair PRIVATE ${large_headers})
set_target_properties(OpenMMClusterPair PROPERTIES EXPORT_NAME ClusterPair)

# Opened once OpenMM has loaded its OpenCL platform, and with it everything else that this links to.
file(GLOB_RECURSE opencl_sources CONFIGURE_DEPENDS opencl/*.cpp)
drop_drude_if_absent(opencl_sources)
add_library(OpenMMClusterPairOpenCL MODULE ${opencl_sources})
target_include_directories(OpenMMClusterPairOpenCL PRIVATE activation force opencl)
target_precompile_headers(OpenMMClusterPairOpenCL PRIVATE
    opencl/StableOpenCL.h <openmm/opencl/OpenCLContext.h> ${large_headers})
target_link_libraries(OpenMMClusterPairOpenCL PRIVATE OpenMMClusterPair clusterpair_internals OpenMM::OpenCL)
add_dependencies(OpenMMClusterPairOpenCL clusterpair-helper)

function(add_loader name source)
    add_library(${name} MODULE ${source} loader/open_library.c)
    target_include_directories(${name} PRIVATE internals)
    target_compile_definitions(${name} PRIVATE BUILT_FOR_OPENMM="${OpenMM_VERSION}")
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
    add_dependencies(${name} OpenMMClusterPairOpenCL)
endfunction()

add_loader(OpenMMClusterPairPlugin loader/plugin.c)
set_target_properties(OpenMMClusterPairPlugin PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
add_loader(OpenMMClusterPairPreload loader/preload.c)
target_compile_options(OpenMMClusterPairPreload PRIVATE -fexceptions) # OpenMM's exceptions pass through it
