set(kernel_dir "${PROJECT_SOURCE_DIR}/kernels")
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS "${kernel_dir}/*.cl" "${kernel_dir}/*.h")
add_custom_command(
    OUTPUT kernel_sources.c kernel_sources.h
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${kernel_files}" -P "${CMAKE_CURRENT_SOURCE_DIR}/EmbedKernels.cmake"
    DEPENDS ${kernel_files} EmbedKernels.cmake
    VERBATIM)

file(GLOB_RECURSE engine_files CONFIGURE_DEPENDS src/*.c)
add_library(clusterpair_engine STATIC ${engine_files} "${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.c")
target_include_directories(clusterpair_engine PUBLIC include
    PRIVATE src "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
# The engine needs only OpenCL 1.2, and uses later calls where the device offers them.
target_compile_definitions(clusterpair_engine PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
# A forgotten case of an option, or member of a TermKind, must not compile.
target_compile_options(clusterpair_engine PRIVATE -Werror=switch -Werror=missing-field-initializers)
find_package(Threads REQUIRED)
target_link_libraries(clusterpair_engine PUBLIC OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS} m)

add_executable(clusterpair-helper helper/main.c)
target_include_directories(clusterpair-helper PRIVATE src "${OpenCL_INCLUDE_DIR}")
target_compile_definitions(clusterpair-helper PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(clusterpair-helper PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(clusterpair-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CLUSTERPAIR_PACKAGE_DIR}")
