# Also builds by itself, with a C compiler and CMake alone: cmake -S core -B build/core
cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    project(sage_core LANGUAGES C)
    include(../cmake/Targets.cmake)
endif()

if(SAGE_BUILD_TESTS)
    enable_language(CXX) # one test uses the headers from C++
endif()
sage_add_part(core)
if(NOT TARGET sage_core)
    return()
endif()
target_compile_features(sage_core PUBLIC c_std_17)
if(UNIX)
    target_link_libraries(sage_core PUBLIC m)
endif()
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    # A fused multiply-add rounds once, so a game's behaviors need this too to give the same bits everywhere.
    target_compile_options(sage_core PUBLIC -ffp-contract=off)
endif()

if(EMSCRIPTEN)
    # Public, so that games' batches are vectorized too. It gives the same bits.
    target_compile_options(sage_core PUBLIC -msimd128)
endif()

# The pinned-hash program needs no test library, so that every compiler and target can build it.
sage_find_sources(golden_sources tests/golden)
if(golden_sources AND (SAGE_BUILD_TESTS OR PROJECT_IS_TOP_LEVEL))
    add_executable(core_golden ${golden_sources} tests/support/arena.c)
    sage_configure_target(core_golden)
    set_target_properties(core_golden PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(core_golden PRIVATE sage::core)
    if(EMSCRIPTEN)
        # SINGLE_FILE, because this Emscripten's loader would hand a file path to Node's fetch.
        target_link_options(core_golden PRIVATE -sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME -sSINGLE_FILE)
        # The loader is CommonJS, whatever a package.json above the build folder says.
        file(WRITE "${PROJECT_BINARY_DIR}/tests/package.json" "{\"type\": \"commonjs\"}\n")
    endif()
    enable_testing()
    add_test(NAME core.golden COMMAND core_golden)
endif()
