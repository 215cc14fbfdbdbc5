cmake_minimum_required(VERSION 3.24)
project(SaltCrystal LANGUAGES C)

if(NOT TARGET ClusterPair::ClusterPair)
    find_package(ClusterPair REQUIRED)
endif()
add_executable(salt_crystal salt_crystal.c)
# OpenMM's own default is /usr/local/openmm/lib/plugins, wherever it is installed.
target_compile_definitions(salt_crystal PRIVATE PLUGIN_DIRECTORY="${OPENMM_DIR}/lib/plugins")
target_link_libraries(salt_crystal PRIVATE ClusterPair::ClusterPair m)
