sage_add_part(engine ON sage::core
    LINK sage::cgltf PkgConfig::jansson PkgConfig::yaml PkgConfig::stb PkgConfig::xxhash PkgConfig::cglm
         Jolt::Jolt)

if(TARGET sage_engine)
    # The physics seam has a back end for each kind of target.
    if(EMSCRIPTEN)
        sage_find_sources(other_back_end src/physics/jolt)
    else()
        sage_find_sources(other_back_end src/physics/browser)
    endif()
    set_source_files_properties(${other_back_end} PROPERTIES HEADER_FILE_ONLY ON)

    if(NOT EMSCRIPTEN)
        # For the Jolt adapter, in a project that has only C.
        set(SAGE_CXX_LIBRARY ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
        list(FILTER SAGE_CXX_LIBRARY INCLUDE REGEX "^(std)?c\\+\\+$")
        target_link_libraries(sage_engine PRIVATE ${SAGE_CXX_LIBRARY})
        set(SAGE_CXX_LIBRARY ${SAGE_CXX_LIBRARY} PARENT_SCOPE)
    endif()
    if(SAGE_BUILD_SHARED)
        # It differs between a program and a shared library, which compiles it again.
        set_source_files_properties(src/physics/jolt/support.c PROPERTIES COMPILE_OPTIONS -fPIE)
    endif()

    # cgltf is one header, whose implementation is compiled here, without our warnings.
    file(CONFIGURE OUTPUT cgltf.c CONTENT "#define CGLTF_IMPLEMENTATION\n#include <cgltf.h>\n")
    target_sources(sage_engine PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/cgltf.c")
    set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/cgltf.c" PROPERTIES COMPILE_OPTIONS -w)

    include(../cmake/Embed.cmake)
    sage_embed(sage_engine sg_default_font "${SAGE_DEFAULT_FONT}")
endif()

# Every object of the engine in one program, for scripts/checks/headless to see what it loads.
if(TARGET sage_engine AND SAGE_BUILD_TESTS)
    file(CONFIGURE OUTPUT whole.c CONTENT "int main(void) { return 0; }\n")
    add_executable(engine_whole "${CMAKE_CURRENT_BINARY_DIR}/whole.c")
    set_target_properties(engine_whole PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(engine_whole PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,sage_engine>")
    target_link_options(engine_whole PRIVATE LINKER:--no-as-needed)
endif()
