cmake_minimum_required(VERSION 3.24)
project(OwnPlatform LANGUAGES C CXX)

find_package(ClusterPair REQUIRED)
add_executable(own_platform own_platform.cpp)
target_link_libraries(own_platform PRIVATE ClusterPair::ClusterPair OpenMM::OpenCL)

foreach(language c cpp)
    add_executable(ensemble_${language} ensemble.${language})
    target_compile_definitions(ensemble_${language} PRIVATE PLUGIN_DIRECTORY="${OPENMM_DIR}/lib/plugins")
    target_link_libraries(ensemble_${language} PRIVATE ClusterPair::ClusterPair)
endforeach()
