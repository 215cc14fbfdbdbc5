cmake_minimum_required(VERSION 3.24)
project(ClusterPair VERSION 0.3.0 LANGUAGES C CXX)

option(CLUSTERPAIR_BUILD_TESTS "Build the C example and the engine's tests, which need Google Test" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
find_package(OpenMM 8.5 REQUIRED)
include(TestedOpenMM)
list(APPEND CMAKE_PREFIX_PATH "${OPENMM_DIR}") # a conda environment keeps OpenCL and Google Test there too
if(SKBUILD) # pyproject.toml asks for a package that holds Khronos's headers and a loader to link against
    find_path(OpenCL_INCLUDE_DIR CL/cl.h PATH_SUFFIXES nvidia/cuda_opencl/include)
    find_library(OpenCL_LIBRARY libOpenCL.so.1 PATH_SUFFIXES nvidia/cuda_opencl/lib)
endif()
find_package(OpenCL REQUIRED)

# build/python holds a complete package that runs from any location.
set(CLUSTERPAIR_PACKAGE_DIR "${PROJECT_BINARY_DIR}/python/clusterpair")

add_subdirectory(platforms/opencl)
add_subdirectory(plugin)
add_subdirectory(python)
include(Install)
if(CLUSTERPAIR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(examples/c)
    if(EXISTS "${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt")
        add_subdirectory(tests)
    endif()
endif()
