# The script behind a game's <name>-dist target. It completes the folder STAGE, which then replaces OUTPUT.
#   PROGRAMS, ASSETS                what a desktop bundle holds. A site is in STAGE already
#   MODELS                          the same programs as built for this machine, whose libraries can be found
#   ENGINE_LICENSES, GAME_LICENSES  folders of NAME.txt. The game's come first
cmake_minimum_required(VERSION 3.25)

# These belong to the player's system, because they must match its kernel, drivers, display or sound server.
set(system_libraries
    "^ld-" "^lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|stdc\\+\\+|z)\\.so"
    "^lib(E?GL|OpenGL|drm|gbm|X11|xcb|wayland|xkbcommon|udev|dbus)" "^lib(asound|pulse|jack|pipewire)")

# Sets `result` to the licence file of the Debian package that holds `library`, if there is one.
function(find_packaged_license result library)
    file(REAL_PATH "${library}" real)
    # dpkg knows a file under /usr/lib by the path that its package gave, which may be /lib.
    string(REGEX REPLACE "^/usr/" "/" unmerged "${real}")
    foreach(line IN LISTS owners)
        if(line MATCHES "^([^:, ]+)[^/]*(/.*)$")
            if(CMAKE_MATCH_2 STREQUAL real OR CMAKE_MATCH_2 STREQUAL unmerged)
                set(${result} "/usr/share/doc/${CMAKE_MATCH_1}/copyright" PARENT_SCOPE)
            endif()
        endif()
    endforeach()
endfunction()

function(bundle_libraries)
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${MODELS} RESOLVED_DEPENDENCIES_VAR libraries
        PRE_EXCLUDE_REGEXES ${system_libraries})
    file(MAKE_DIRECTORY "${STAGE}/lib")
    set(paths "")
    foreach(library IN LISTS libraries)
        file(REAL_PATH "${library}" real)
        string(REGEX REPLACE "^/usr/" "/" unmerged "${real}")
        list(APPEND paths "${real}" "${unmerged}")
    endforeach()
    execute_process(COMMAND dpkg-query --search ${paths} OUTPUT_VARIABLE owners ERROR_QUIET)
    string(REPLACE "\n" ";" owners "${owners}")

    foreach(library IN LISTS libraries)
        cmake_path(GET library FILENAME file)
        execute_process(COMMAND "${CMAKE_STRIP}" --strip-unneeded -o "${STAGE}/lib/${file}" "${library}"
            COMMAND_ERROR_IS_FATAL ANY)
        cmake_path(GET library STEM name)
        if(name MATCHES "^lib(sage_.*|Jolt)$")
            continue() # among the engine's licences
        endif()
        set(license "")
        find_packaged_license(license "${library}")
        if(EXISTS "${license}")
            file(COPY_FILE "${license}" "${STAGE}/licenses/${name}.txt")
        else()
            file(TOUCH "${STAGE}/licenses/${name}.txt")
        endif()
    endforeach()
endfunction()

# Copies what a folder holds, following links, without hidden files.
function(copy_visible from to)
    file(GLOB_RECURSE files FOLLOW_SYMLINKS RELATIVE "${from}" "${from}/*")
    list(FILTER files EXCLUDE REGEX "(^|/)\\.")
    foreach(file IN LISTS files)
        cmake_path(GET file PARENT_PATH folder)
        file(MAKE_DIRECTORY "${to}/${folder}")
        file(COPY_FILE "${from}/${file}" "${to}/${file}")
    endforeach()
endfunction()

function(complete_licenses)
    copy_visible("${ENGINE_LICENSES}" "${STAGE}/licenses")
    copy_visible("${GAME_LICENSES}" "${STAGE}/licenses")
    file(GLOB files "${STAGE}/licenses/*.txt")
    set(missing "")
    foreach(file IN LISTS files)
        file(READ "${file}" text)
        if(text STREQUAL "")
            cmake_path(GET file FILENAME name)
            string(APPEND missing "    ${GAME_LICENSES}/${name}\n")
        endif()
        # Debian's files point to the long licences instead of holding them.
        string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" cited "${text}")
        foreach(common IN LISTS cited)
            if(EXISTS "${common}")
                cmake_path(GET common FILENAME name)
                file(MAKE_DIRECTORY "${STAGE}/licenses/common-licenses")
                file(COPY_FILE "${common}" "${STAGE}/licenses/common-licenses/${name}")
            endif()
        endforeach()
    endforeach()
    if(missing)
        message(FATAL_ERROR "The bundle holds code whose licence this system does not have. Save each as:\n${missing}")
    endif()
endfunction()

# Every bundle has this file, so a folder without it holds something else.
file(GLOB in_the_way "${OUTPUT}/*")
if(in_the_way AND NOT EXISTS "${OUTPUT}/licenses/SAGE.txt")
    message(FATAL_ERROR "${OUTPUT} is not an earlier bundle, so it is kept. Move it, or change SAGE_DIST_DIR.")
endif()

if(PROGRAMS)
    file(REMOVE_RECURSE "${STAGE}")
    file(MAKE_DIRECTORY "${STAGE}/licenses")
    file(COPY ${PROGRAMS} DESTINATION "${STAGE}")
    copy_visible("${ASSETS}" "${STAGE}/assets")
    bundle_libraries()
endif()
complete_licenses()
file(REMOVE_RECURSE "${OUTPUT}")
file(COPY "${STAGE}/" DESTINATION "${OUTPUT}")
file(REMOVE_RECURSE "${STAGE}")
