# `make fuzz`. Other builds with tests only compile the targets, which also gives the linter their flags.
option(SAGE_BUILD_FUZZERS "Link sage-fuzz, which needs the fuzz preset" OFF)
if(NOT TARGET net_testing OR NOT TARGET vault_game)
    return()
endif()

sage_find_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}")
add_library(fuzz_targets OBJECT ${sources})
sage_configure_target(fuzz_targets)
target_compile_definitions(fuzz_targets PRIVATE "SAGE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
target_include_directories(fuzz_targets PRIVATE "${PROJECT_SOURCE_DIR}/platform/headless/tests/formats"
    "${PROJECT_SOURCE_DIR}/core/src" "${PROJECT_SOURCE_DIR}/net/src")
target_link_libraries(fuzz_targets PUBLIC vault_game net_testing)

if(SAGE_BUILD_FUZZERS)
    add_executable(sage-fuzz)
    target_link_libraries(sage-fuzz PRIVATE fuzz_targets)
    target_link_options(sage-fuzz PRIVATE -fsanitize=fuzzer)
endif()
