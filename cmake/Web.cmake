# The engine's third-party libraries for WebAssembly, under the names that they have natively. Emscripten has
# no ports of them here, so they are compiled from the sources and headers that scripts/setup installs.
set(third_party "${PROJECT_BINARY_DIR}/third_party")

# A private folder of links, since the machine's own include folder would hide Emscripten's C library.
file(MAKE_DIRECTORY "${third_party}/include")
foreach(header cglm/cglm.h stb_image.h stb_truetype.h xxhash.h cgltf.h)
    string(MAKE_C_IDENTIFIER "SAGE_WEB_${header}" found)
    find_path(${found} ${header} NO_CMAKE_FIND_ROOT_PATH PATH_SUFFIXES stb
        HINTS ENV SAGE_CGLTF_INCLUDE_DIR PATHS /usr/local/include /usr/include "${SAGE_DEPS_DIR}/src/meshoptimizer/extern")
    string(REGEX REPLACE "/.*" "" entry "${header}")
    if(${found})
        file(CREATE_LINK "${${found}}/${entry}" "${third_party}/include/${entry}" SYMBOLIC)
    else()
        sage_note_missing("${header} (name its folder in ${found})")
    endif()
endforeach()

find_path(SAGE_JANSSON_SOURCE src/jansson_config.h.in HINTS ENV SAGE_JANSSON_SOURCE
    PATHS "${SAGE_DEPS_DIR}/src/jansson" NO_CMAKE_FIND_ROOT_PATH)
if(NOT SAGE_JANSSON_SOURCE)
    sage_note_missing("the source of jansson (name its folder in SAGE_JANSSON_SOURCE)")
endif()
find_path(SAGE_YAML_SOURCE src/yaml_private.h HINTS ENV SAGE_YAML_SOURCE
    PATHS "${SAGE_DEPS_DIR}/src/libyaml" NO_CMAKE_FIND_ROOT_PATH)
if(NOT SAGE_YAML_SOURCE)
    sage_note_missing("the source of libyaml (name its folder in SAGE_YAML_SOURCE)")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Jolt.cmake")
sage_stop_if_missing(web)

sage_keep_engine_licenses("${SAGE_WEB_cgltf_h}")
sage_keep_license(jansson "${SAGE_JANSSON_SOURCE}/LICENSE")
sage_keep_license(libyaml "${SAGE_YAML_SOURCE}/License")
sage_keep_license(stb /usr/share/doc/libstb-dev/copyright)
sage_keep_license(xxHash /usr/share/doc/libxxhash-dev/copyright)
sage_keep_license(Emscripten "${EMSCRIPTEN_ROOT_PATH}/LICENSE" /usr/share/doc/emscripten/copyright)
sage_keep_license(musl "${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT")

function(sage_third_party alias)
    string(REGEX REPLACE ".*::" sage_with_ target ${alias})
    if(ARGN)
        add_library(${target} STATIC ${ARGN})
        target_compile_options(${target} PRIVATE -w -Os -ffp-contract=off)
        target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${third_party}/include>")
        set_property(GLOBAL APPEND PROPERTY SAGE_THIRD_PARTY ${target})
    else()
        add_library(${target} INTERFACE)
        target_include_directories(${target} SYSTEM INTERFACE "${third_party}/include")
    endif()
    add_library(${alias} ALIAS ${target})
    set(library ${target} PARENT_SCOPE)
endfunction()

sage_third_party(sage::cgltf)
sage_third_party(PkgConfig::cglm)
sage_third_party(PkgConfig::gles)

file(CONFIGURE OUTPUT "${third_party}/xxhash.c" CONTENT
    "#define XXH_STATIC_LINKING_ONLY\n#define XXH_IMPLEMENTATION\n#include <xxhash.h>\n")
sage_third_party(PkgConfig::xxhash "${third_party}/xxhash.c")

file(CONFIGURE OUTPUT "${third_party}/stb.c" CONTENT [[
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>
]])
sage_third_party(PkgConfig::stb "${third_party}/stb.c")

set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 0)
set(json_have_atomic_builtins 0)
set(json_have_sync_builtins 0)
configure_file("${SAGE_JANSSON_SOURCE}/src/jansson_config.h.in" "${third_party}/include/jansson_config.h" @ONLY)
file(CREATE_LINK "${SAGE_JANSSON_SOURCE}/src/jansson.h" "${third_party}/include/jansson.h" SYMBOLIC)
file(CONFIGURE OUTPUT "${third_party}/include/jansson_private_config.h" CONTENT
    "#define HAVE_STDINT_H 1\n#define HAVE_UNISTD_H 1\n")
file(GLOB sources "${SAGE_JANSSON_SOURCE}/src/*.c")
sage_third_party(PkgConfig::jansson ${sources})
target_compile_definitions(${library} PRIVATE HAVE_CONFIG_H)

file(CREATE_LINK "${SAGE_YAML_SOURCE}/include/yaml.h" "${third_party}/include/yaml.h" SYMBOLIC)
set(sources api.c loader.c parser.c reader.c scanner.c)
list(TRANSFORM sources PREPEND "${SAGE_YAML_SOURCE}/src/")
sage_third_party(PkgConfig::yaml ${sources})
target_compile_definitions(${library} PRIVATE
    YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=5 YAML_VERSION_STRING="0.2.5")

# Sets `result` to each match of `pattern` in the files, and configures again when one of them changes.
function(sage_scan result pattern)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(found "")
    foreach(file IN LISTS ARGN)
        file(READ "${file}" text)
        string(REGEX MATCHALL "${pattern}" names "${text}")
        list(APPEND found ${names})
    endforeach()
    list(REMOVE_DUPLICATES found)
    set(${result} ${found} PARENT_SCOPE)
endfunction()

# sage_add_side_module(<name> <header> <prefix> <source>...)
# Makes the target sage_<name>_module, and with it <name>.wasm: code that the runtime downloads when it is needed, and
# links into a running game. The engine calls it through the functions in <header> whose names start with <prefix>.
function(sage_add_side_module name header prefix)
    set(target sage_${name}_module)
    get_property(support GLOBAL PROPERTY SAGE_SUPPORT_DIR)
    sage_scan(functions "${prefix}[a-z0-9_]+\\(" "${CMAKE_CURRENT_SOURCE_DIR}/${header}")
    list(TRANSFORM functions REPLACE "\\(" "")
    set_property(GLOBAL APPEND PROPERTY SAGE_SIDE_FUNCTIONS ${functions})
    set_property(GLOBAL APPEND PROPERTY SAGE_SIDE_MODULES ${target})
    list(JOIN functions ",_" exports)

    add_executable(${target} ${ARGN})
    sage_configure_target(${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY "${support}$<0:>")
    target_compile_options(${target} PRIVATE -fPIC -O3 -ffp-contract=off)
    target_link_options(${target} PRIVATE -O3 -flto -sSIDE_MODULE=2 -sWASM_BIGINT -sEXPORTED_FUNCTIONS=_${exports}
        LINKER:-Bsymbolic)
endfunction()
