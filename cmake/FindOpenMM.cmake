# Finds the OpenMM in OPENMM_DIR. The default is the one that Python imports, and then OpenMM's usual places.
# Defines OpenMM_VERSION, OPENMM_DIR and the targets OpenMM::OpenMM and OpenMM::OpenCL.
include(FindPackageHandleStandardArgs)

if(NOT OPENMM_DIR)
    find_package(Python QUIET COMPONENTS Interpreter)
    if(Python_FOUND)
        set(script "import openmm, os; print(os.path.dirname(openmm.version.openmm_library_path))")
        # -E looks past pip's isolated build environment, at the packages that the user has.
        foreach(flags -Ec -c)
            execute_process(COMMAND "${Python_EXECUTABLE}" ${flags} "${script}"
                OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
            list(APPEND openmm_of_python ${folder})
        endforeach()
    endif()
    find_path(OPENMM_DIR include/OpenMM.h
        HINTS ENV OPENMM_DIR ${openmm_of_python} ${CMAKE_PREFIX_PATH} ENV CONDA_PREFIX
        PATHS /usr/local/openmm /usr/local /usr
        NO_DEFAULT_PATH DOC "The folder that holds OpenMM's include/ and lib/")
endif()

find_library(OpenMM_LIBRARY OpenMM PATHS "${OPENMM_DIR}/lib" NO_DEFAULT_PATH NO_CACHE)
find_library(OpenMM_OPENCL_LIBRARY OpenMMOpenCL PATHS "${OPENMM_DIR}/lib/plugins" NO_DEFAULT_PATH NO_CACHE)

if(OpenMM_LIBRARY)
    # The headers hold no version, so ask the library.
    try_run(openmm_version_status openmm_version_compiled "${CMAKE_CURRENT_BINARY_DIR}/openmm_version"
        "${CMAKE_CURRENT_LIST_DIR}/openmm_version.c"
        CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${OPENMM_DIR}/include"
        LINK_LIBRARIES "${OpenMM_LIBRARY}"
        LINK_OPTIONS "-Wl,--allow-shlib-undefined"
        RUN_OUTPUT_VARIABLE OpenMM_VERSION)
endif()

find_package_handle_standard_args(OpenMM
    REQUIRED_VARS OPENMM_DIR OpenMM_LIBRARY OpenMM_OPENCL_LIBRARY OpenMM_VERSION
    VERSION_VAR OpenMM_VERSION
    REASON_FAILURE_MESSAGE "Install OpenMM 8.5 or 8.6 first (pip install openmm), or set OPENMM_DIR.")

if(OpenMM_FOUND AND NOT TARGET OpenMM::OpenMM)
    add_library(OpenMM::OpenMM SHARED IMPORTED)
    set_target_properties(OpenMM::OpenMM PROPERTIES
        IMPORTED_LOCATION "${OpenMM_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${OPENMM_DIR}/include")
    add_library(OpenMM::OpenCL SHARED IMPORTED)
    set_target_properties(OpenMM::OpenCL PROPERTIES
        IMPORTED_LOCATION "${OpenMM_OPENCL_LIBRARY}"
        INTERFACE_LINK_LIBRARIES OpenMM::OpenMM)
endif()
