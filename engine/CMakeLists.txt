set(libraries sage::cgltf PkgConfig::jansson PkgConfig::yaml PkgConfig::stb PkgConfig::xxhash PkgConfig::cglm)
if(NOT EMSCRIPTEN)
    list(APPEND libraries Jolt::Jolt)
endif()
sage_add_part(engine ON sage::core LINK ${libraries})

if(EMSCRIPTEN)
    # Jolt and its adapter are a module of their own, so that a game without physics never downloads them.
    sage_find_sources(adapter src/physics/jolt)
    get_property(sources TARGET sage_engine PROPERTY SOURCES)
    list(REMOVE_ITEM sources ${adapter})
    set_property(TARGET sage_engine PROPERTY SOURCES ${sources})
    sage_add_side_module(jolt src/physics/seam.h sg_seam_ ${adapter})
    target_include_directories(sage_jolt_module PRIVATE src include $<TARGET_PROPERTY:sage_core,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(sage_jolt_module PRIVATE Jolt::Jolt)
else()
    # For the Jolt adapter, in a project that has only C.
    set(SAGE_CXX_LIBRARY ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
    list(FILTER SAGE_CXX_LIBRARY INCLUDE REGEX "^(std)?c\\+\\+$")
    target_link_libraries(sage_engine PRIVATE ${SAGE_CXX_LIBRARY})
    set(SAGE_CXX_LIBRARY ${SAGE_CXX_LIBRARY} PARENT_SCOPE)
endif()

include(../cmake/Embed.cmake)
sage_embed(sage_engine sg_default_font "${SAGE_DEFAULT_FONT}")

# Every object of the engine in one program, for scripts/checks/headless to see what it loads.
if(SAGE_BUILD_TESTS)
    file(CONFIGURE OUTPUT whole.c CONTENT "int main(void) { return 0; }\n")
    add_executable(engine_whole "${CMAKE_CURRENT_BINARY_DIR}/whole.c")
    set_target_properties(engine_whole PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(engine_whole PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,sage_engine>")
    target_link_options(engine_whole PRIVATE LINKER:--no-as-needed)
endif()
