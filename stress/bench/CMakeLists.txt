# The games that the web rows run.
add_subdirectory(web/games/drift EXCLUDE_FROM_ALL)
add_subdirectory(web/games/pile EXCLUDE_FROM_ALL)
if(EMSCRIPTEN)
    return()
endif()

find_package(EnTT CONFIG REQUIRED HINTS "${SAGE_DEPS_DIR}/entt")

# SAGE and its peers are compiled with the same flags: both sides get -ffp-contract=off from sage::core.
set(parts sage::core)
foreach(part sage::engine sage::net sage::desktop)
    if(TARGET ${part})
        list(APPEND parts ${part})
    endif()
endforeach()
sage_add_program(sage-bench ON ${parts} LINK EnTT::EnTT PkgConfig::jansson PkgConfig::xxhash)

# A tiny callback that happens to straddle a cache line is much slower, whichever side it is on.
target_compile_options(sage-bench_code PRIVATE -falign-functions=64)

target_link_libraries(sage-bench_code PRIVATE $<LINK_ONLY:bench_pile_game>)

# Only the floor that calls Jolt gets its flags.
target_link_libraries(sage-bench_code PRIVATE $<LINK_ONLY:Jolt::Jolt>)
target_include_directories(sage-bench_code SYSTEM PRIVATE $<TARGET_PROPERTY:Jolt::Jolt,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(src/physics/jolt.cpp PROPERTIES
    COMPILE_DEFINITIONS $<TARGET_PROPERTY:Jolt::Jolt,INTERFACE_COMPILE_DEFINITIONS>
    COMPILE_OPTIONS $<TARGET_PROPERTY:Jolt::Jolt,INTERFACE_COMPILE_OPTIONS>)

# The server's row plays Arena.
sage_find_sources(arena_sources "${PROJECT_SOURCE_DIR}/examples/arena/src")
target_sources(sage-bench_code PRIVATE ${arena_sources})
set_source_files_properties(src/rows/rooms.c PROPERTIES INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/examples/arena/src")
# Its floor has no encryption: see src/rows/encryption.c.
target_link_libraries(sage-bench_code PRIVATE PkgConfig::openssl)
target_link_options(sage-bench_code INTERFACE LINKER:--wrap=SSL_read_ex,--wrap=SSL_write_ex)
