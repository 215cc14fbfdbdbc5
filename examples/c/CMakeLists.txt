cmake_minimum_required(VERSION 3.24)
project(SaltCrystal LANGUAGES C)

if(NOT TARGET ClusterPair::ClusterPair)
    find_package(ClusterPair REQUIRED)
endif()
add_executable(salt_crystal salt_crystal.c)
target_link_libraries(salt_crystal PRIVATE ClusterPair::ClusterPair m)
