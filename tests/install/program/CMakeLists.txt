cmake_minimum_required(VERSION 3.24)
project(OwnPlatform LANGUAGES C CXX)

find_package(ClusterPair REQUIRED)
add_executable(own_platform own_platform.cpp)
target_link_libraries(own_platform PRIVATE ClusterPair::ClusterPair OpenMM::OpenCL)
