# The engine's third-party libraries. What scripts/setup keeps in .deps/ is a hint, so that any other
# installation serves too. SAGE_MODULE on a target names the pkg-config module that an installed SAGE needs for it.
find_package(Threads REQUIRED)
find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
    sage_note_missing("pkg-config")
endif()

# sage_find_library(<name> <pkg-config module> <Debian package>): makes PkgConfig::<name>.
function(sage_find_library name module package)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
    endif()
    if(TARGET PkgConfig::${name})
        set_target_properties(PkgConfig::${name} PROPERTIES SAGE_MODULE ${module})
    else()
        sage_note_missing("${module} (Debian: ${package})")
    endif()
endfunction()

sage_find_library(jansson jansson libjansson-dev)
sage_find_library(yaml yaml-0.1 libyaml-dev)
sage_find_library(stb stb libstb-dev)
sage_find_library(xxhash libxxhash libxxhash-dev)
sage_find_library(cglm cglm libcglm-dev)
if(SAGE_BUILD_NET)
    sage_find_library(openssl openssl libssl-dev)
    sage_find_library(websockets libwebsockets libwebsockets-dev)
endif()
if(SAGE_BUILD_DESKTOP)
    sage_find_library(sdl sdl2 libsdl2-dev)
    sage_find_library(gles glesv2 libgles-dev)
    sage_find_library(openal openal libopenal-dev)
    sage_find_library(sndfile sndfile libsndfile1-dev)
endif()

find_path(SAGE_CGLTF_INCLUDE_DIR cgltf.h HINTS ENV SAGE_CGLTF_INCLUDE_DIR PATHS "${SAGE_DEPS_DIR}/src/meshoptimizer/extern")
if(NOT SAGE_CGLTF_INCLUDE_DIR)
    sage_note_missing("cgltf.h (name its folder in SAGE_CGLTF_INCLUDE_DIR)")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Jolt.cmake")
sage_stop_if_missing(play)

add_library(sage::cgltf INTERFACE IMPORTED)
target_include_directories(sage::cgltf INTERFACE "${SAGE_CGLTF_INCLUDE_DIR}")
# Only its inline functions are used.
set_target_properties(PkgConfig::cglm PROPERTIES INTERFACE_LINK_LIBRARIES "" SAGE_MODULE "")

sage_keep_engine_licenses("${SAGE_CGLTF_INCLUDE_DIR}")
