# What `cmake --install` and a wheel hold.
include(CMakePackageConfigHelpers)

set(CLUSTERPAIR_PYTHON_DIR "" CACHE STRING "Also install the Python package, into this site-packages folder")

function(install_python_package site_packages)
    install(DIRECTORY python/clusterpair DESTINATION "${site_packages}" PATTERN __pycache__ EXCLUDE)
    install(TARGETS OpenMMClusterPair OpenMMClusterPairOpenCL OpenMMClusterPairPlugin OpenMMClusterPairPreload
        clusterpair-helper DESTINATION "${site_packages}/clusterpair")
endfunction()

if(SKBUILD)
    install_python_package(.)
    # The loader also goes into OpenMM's plugin directory, so that OPENMM_CLUSTERPAIR=1 reaches scripts that
    # never import the package. PyPI's and conda's OpenMM keep that directory in different places.
    find_package(Python REQUIRED COMPONENTS Interpreter)
    install(TARGETS OpenMMClusterPairPlugin DESTINATION OpenMM.libs/lib/plugins)
    install(TARGETS OpenMMClusterPairPlugin DESTINATION "${SKBUILD_DATA_DIR}/lib/plugins")
    set_property(TARGET OpenMMClusterPairPlugin PROPERTY INSTALL_RPATH
        "$ORIGIN" "$ORIGIN/../../../clusterpair"
        "$ORIGIN/../python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/clusterpair")
    target_compile_definitions(OpenMMClusterPairPlugin PRIVATE INSTALLED_BY_WHEEL)
    return()
endif()

if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
    set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE "${OPENMM_DIR}")
endif()
install(TARGETS OpenMMClusterPair EXPORT ClusterPairTargets DESTINATION lib)
install(TARGETS OpenMMClusterPairOpenCL clusterpair-helper DESTINATION lib)
install(TARGETS OpenMMClusterPairPlugin DESTINATION lib/plugins)
install(DIRECTORY plugin/include/ DESTINATION include)
if(CLUSTERPAIR_PYTHON_DIR)
    install_python_package("${CLUSTERPAIR_PYTHON_DIR}")
endif()

set(package_dir lib/cmake/ClusterPair)
configure_file(cmake/ClusterPairConfig.cmake.in ClusterPairConfig.cmake @ONLY)
write_basic_package_version_file(ClusterPairConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT ClusterPairTargets NAMESPACE ClusterPair:: DESTINATION ${package_dir})
install(FILES "${PROJECT_BINARY_DIR}/ClusterPairConfig.cmake" "${PROJECT_BINARY_DIR}/ClusterPairConfigVersion.cmake"
    cmake/FindOpenMM.cmake cmake/openmm_version.c DESTINATION ${package_dir})
