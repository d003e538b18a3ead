sage_add_part(headless ON sage::host)

if(SAGE_BUILD_TESTS)
    target_link_libraries(headless_testing INTERFACE PkgConfig::jansson)
    add_executable(write_format_2 tests/formats/write_format_2.c)
    sage_configure_target(write_format_2)
    set_target_properties(write_format_2 PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(write_format_2 PRIVATE headless_testing)
endif()
