find_package(Threads REQUIRED)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CLUSTERPAIR_PACKAGE_DIR}")

# Every library finds its neighbours relative to itself, both in the Python package and in OpenMM's lib/.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN")

add_library(OpenMMClusterPair SHARED
    src/AbsorbApi.cpp
    src/ClusterPairForce.cpp
    src/ClusterPairForceImpl.cpp
    src/ClusterPairForceProxy.cpp
    src/CWrapper.cpp
    src/Description.cpp
    src/DeviceEngine.cpp
    src/DispatchingKernel.cpp
    src/EngineKernel.cpp
    src/Environment.cpp
    src/HostFft.cpp
    src/HostList.cpp
    src/InternalApi.cpp
    src/Model.cpp
    src/MoleculeInfo.cpp
    src/PlainForces.cpp
    src/PlainFormulas.cpp
    src/PlainKernel.cpp
    src/PlainMesh.cpp
    src/PlainParameters.cpp
    src/Registration.cpp)
add_library(ClusterPair::ClusterPair ALIAS OpenMMClusterPair)
target_include_directories(OpenMMClusterPair PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_compile_definitions(OpenMMClusterPair PRIVATE
    CLUSTERPAIR_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(OpenMMClusterPair
    PUBLIC OpenMM::OpenMM
    PRIVATE clusterpair_engine OpenMM::OpenCL OpenCL::OpenCL Threads::Threads)
target_link_options(OpenMMClusterPair PRIVATE "LINKER:--exclude-libs,ALL")
set_target_properties(OpenMMClusterPair PROPERTIES EXPORT_NAME ClusterPair)
if(NOT SKBUILD) # a program that links to the library has not loaded OpenMM's plugins yet
    set_property(TARGET OpenMMClusterPair APPEND PROPERTY INSTALL_RPATH "${OPENMM_DIR}/lib/plugins" "${OPENMM_DIR}/lib")
endif()

function(add_loader name source)
    add_library(${name} MODULE ${source} loader/open_library.c)
    target_compile_definitions(${name} PRIVATE BUILT_FOR_OPENMM="${OpenMM_VERSION}")
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
    add_dependencies(${name} OpenMMClusterPair)
endfunction()

add_loader(OpenMMClusterPairPlugin loader/plugin.c)
set_target_properties(OpenMMClusterPairPlugin PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
add_loader(OpenMMClusterPairPreload loader/preload.c)
target_compile_options(OpenMMClusterPairPreload PRIVATE -fexceptions) # OpenMM's exceptions pass through it
