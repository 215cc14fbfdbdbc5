file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/clusterpair"
    clusterpair/*.py clusterpair/py.typed)
foreach(module IN LISTS modules)
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/clusterpair/${module}")
    set(copy "${CLUSTERPAIR_PACKAGE_DIR}/${module}")
    add_custom_command(OUTPUT "${copy}" DEPENDS "${source}" COMMAND "${CMAKE_COMMAND}" -E copy "${source}" "${copy}")
    list(APPEND copies "${copy}")
endforeach()
add_custom_target(python_package ALL DEPENDS ${copies})
