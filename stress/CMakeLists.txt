# The long runs, each with a `make` target of its name.
add_subdirectory(fuzz)
if(SAGE_BUILD_TESTS AND NOT EMSCRIPTEN)
    add_subdirectory(scaling)
endif()
add_subdirectory(soak EXCLUDE_FROM_ALL)
if(SAGE_BUILD_BENCH AND SAGE_BUILD_ENGINE)
    add_subdirectory(bench)
endif()
