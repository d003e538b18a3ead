# What the native and the web build share in finding third-party code: one message for all that is missing, and the
# licences of what is compiled into the libraries.

function(sage_note_missing what)
    set_property(GLOBAL APPEND_STRING PROPERTY SAGE_MISSING "    ${what}\n")
endfunction()

function(sage_stop_if_missing setup_group)
    get_property(missing GLOBAL PROPERTY SAGE_MISSING)
    if(missing)
        message(FATAL_ERROR "SAGE's engine needs what was not found:\n${missing}"
            "This installs all of it:\n    ${PROJECT_SOURCE_DIR}/scripts/setup ${setup_group}\n"
            "If another copy of SAGE is set up already, set SAGE_DEPS_DIR to its .deps folder. "
            "The core needs none of this: for it alone, set SAGE_BUILD_ENGINE to OFF.")
    endif()
endfunction()

# sage_keep_license(<name> <file>...)
# Keeps the first file that exists. Without one the copy is empty, which stops only a game's bundle.
function(sage_keep_license name)
    get_property(support GLOBAL PROPERTY SAGE_SUPPORT_DIR)
    foreach(file IN LISTS ARGN)
        if(EXISTS "${file}")
            configure_file("${file}" "${support}/licenses/${name}.txt" COPYONLY NO_SOURCE_PERMISSIONS)
            return()
        endif()
    endforeach()
    file(WRITE "${support}/licenses/${name}.txt" "")
endfunction()

function(sage_keep_engine_licenses cgltf_folder)
    sage_keep_license(SAGE "${PROJECT_SOURCE_DIR}/LICENSE")
    sage_keep_license(cglm /usr/share/doc/libcglm-dev/copyright /usr/share/licenses/cglm/LICENSE)
    cmake_path(GET SAGE_DEFAULT_FONT STEM font)
    if(font MATCHES "^DejaVu")
        sage_keep_license(${font} /usr/share/doc/fonts-dejavu-core/copyright
            /usr/share/licenses/dejavu-sans-fonts/LICENSE /usr/share/licenses/ttf-dejavu/LICENSE)
    else()
        sage_keep_license(${font})
    endif()

    # cgltf's stands at the end of its header.
    file(READ "${cgltf_folder}/cgltf.h" header)
    string(REGEX MATCH "/\\* cgltf is distributed under.*" notice "${header}")
    get_property(support GLOBAL PROPERTY SAGE_SUPPORT_DIR)
    file(WRITE "${support}/licenses/cgltf.txt" "${notice}")
endfunction()

find_file(SAGE_DEFAULT_FONT DejaVuSans.ttf NO_CMAKE_FIND_ROOT_PATH
    PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF
    DOC "The TrueType font built in for text that names no other")
if(NOT SAGE_DEFAULT_FONT)
    sage_note_missing("DejaVuSans.ttf (Debian: fonts-dejavu-core; or name a font in SAGE_DEFAULT_FONT)")
endif()
