sage_add_part(headless ON sage::engine LINK PkgConfig::jansson Threads::Threads)
target_compile_definitions(sage_headless PRIVATE SAGE_DEBUG_TOOLS=$<BOOL:${SAGE_DEBUG_TOOLS}>)

# Linked into a program, this takes the place of the host's own tools.c, and so leaves the debug tools out.
add_library(sage_no_debug_tools STATIC src/tools.c)
add_library(sage::no_debug_tools ALIAS sage_no_debug_tools)
sage_configure_target(sage_no_debug_tools)
target_compile_definitions(sage_no_debug_tools PRIVATE SAGE_DEBUG_TOOLS=0)
target_include_directories(sage_no_debug_tools PRIVATE $<TARGET_PROPERTY:sage_headless,INCLUDE_DIRECTORIES>)

if(SAGE_BUILD_TESTS)
    add_executable(write_format_2 tests/formats/write_format_2.c)
    sage_configure_target(write_format_2)
    set_target_properties(write_format_2 PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(write_format_2 PRIVATE headless_testing)
endif()
