sage_add_part(engine ON sage::core
    LINK sage::cgltf PkgConfig::jansson PkgConfig::yaml PkgConfig::stb PkgConfig::xxhash PkgConfig::cglm
         Jolt::Jolt)

if(TARGET sage_engine)
    # cgltf is one header, whose implementation is compiled here, without our warnings.
    file(CONFIGURE OUTPUT cgltf.c CONTENT "#define CGLTF_IMPLEMENTATION\n#include <cgltf.h>\n")
    target_sources(sage_engine PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/cgltf.c")
    set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/cgltf.c" PROPERTIES COMPILE_OPTIONS -w)
endif()
