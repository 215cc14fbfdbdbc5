find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS support/*.c support/*.cpp engine/*.c)
add_executable(clusterpair_engine_tests ${test_sources})
target_include_directories(clusterpair_engine_tests PRIVATE support)
# The tests of a part may include its own header, by way of support/parts.h. The oracle cannot.
list(FILTER test_sources EXCLUDE REGEX "/support/oracle/")
set_source_files_properties(${test_sources} PROPERTIES
    INCLUDE_DIRECTORIES "$<TARGET_PROPERTY:clusterpair_engine,INCLUDE_DIRECTORIES>")
target_compile_definitions(clusterpair_engine_tests PRIVATE _GNU_SOURCE
    HELPER_PATH="$<TARGET_FILE:clusterpair-helper>")
add_dependencies(clusterpair_engine_tests clusterpair-helper)
# A failed check throws through the C frames.
target_compile_options(clusterpair_engine_tests PRIVATE -fexceptions)
target_link_libraries(clusterpair_engine_tests PRIVATE clusterpair_engine OpenCL::OpenCL GTest::gtest Threads::Threads m)

# support/driver.h stands between the engine and these functions.
file(GLOB wrapper_sources support/driver*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wrapper_sources})
foreach(source ${wrapper_sources})
    file(STRINGS "${source}" wrappers REGEX "^WRAP\\(")
    list(TRANSFORM wrappers REPLACE "^WRAP\\([^,]*, ([A-Za-z]+)\\).*" "-Wl,--wrap=\\1")
    target_link_options(clusterpair_engine_tests PRIVATE ${wrappers})
endforeach()

# `cmake --install build --component tests --prefix DIR` makes a folder that runs on another Linux host,
# with that host's C library and OpenCL loader.
set_target_properties(clusterpair_engine_tests PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS clusterpair_engine_tests
    RUNTIME_DEPENDENCIES DIRECTORIES "${OPENMM_DIR}/lib"
        PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|OpenCL)\\.so"
    RUNTIME DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL
    LIBRARY DESTINATION lib COMPONENT tests EXCLUDE_FROM_ALL)

# Compiling kernels takes most of the time on a CPU, so the two halves share as few kernels as they can.
set(flavour_tests "Flavours.*:Gromacs.*:Lanes.*subgroup*")
add_test(NAME engine_flavours COMMAND clusterpair_engine_tests --gtest_brief=1 "--gtest_filter=${flavour_tests}")
add_test(NAME engine COMMAND clusterpair_engine_tests --gtest_brief=1 "--gtest_filter=-${flavour_tests}")
