# sage_add_game. This file is installed, so it relies on nothing but the sage:: targets and the global property
# SAGE_SUPPORT_DIR. Only where SG_OWN_CODE is set, in SAGE's own tree, do its warnings and its way of testing apply.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/Dev.cmake")

# sage_add_game(<name> APP <symbol> [ASSETS <folder>] [RECORDING <file>] [LINK <library>...])
# Builds the game in this folder, whose sage_app is <symbol>. ASSETS is "assets" by default.
#   *.c, src/        the library <name>_game, on every target
#   main.c, native/  only in <name>, the desktop program. Without a main.c one is made
#   server/          <name>-server, with its own main
#   tests/test_X.c   the program <name>_test_X, run as the test <name>.X
# It also makes <name>-headless, which links no device library, and <name>-dist, the folder to ship.
# Dev.cmake adds sage-dev-<name>, and what `sage check` needs.
# Under Emscripten it makes <name>-web, the folder games/<name>/ for @sage-c/runtime, and <name>-dist is the site
# of the Vite project in web/.
function(sage_add_game name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "APP;ASSETS;RECORDING" "LINK")
    if(NOT arg_APP OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR
            "usage: sage_add_game(<name> APP <symbol> [ASSETS <folder>] [RECORDING <file>] [LINK <library>...])")
    endif()
    if(NOT TARGET sage::headless AND NOT (EMSCRIPTEN AND TARGET sage::web))
        if(SG_OWN_CODE)
            return()
        endif()
        message(FATAL_ERROR "sage_add_game needs the component headless, or under Emscripten web: name it in "
            "find_package(sage), or leave SAGE_BUILD_ENGINE on. ${sage_headless_NOT_FOUND_MESSAGE}")
    endif()
    if(NOT arg_ASSETS)
        set(arg_ASSETS assets)
    elseif(NOT IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${arg_ASSETS}" AND NOT IS_DIRECTORY "${arg_ASSETS}")
        message(FATAL_ERROR "sage_add_game: ASSETS ${arg_ASSETS} is not a folder")
    endif()
    cmake_path(ABSOLUTE_PATH arg_ASSETS NORMALIZE)
    if(NOT DEFINED SAGE_DEBUG_TOOLS)
        set(SAGE_DEBUG_TOOLS ON)
    endif()
    if(NOT SAGE_DIST_DIR)
        set(SAGE_DIST_DIR dist)
    endif()
    cmake_path(ABSOLUTE_PATH SAGE_DIST_DIR BASE_DIRECTORY "${CMAKE_BINARY_DIR}" NORMALIZE)
    get_property(support GLOBAL PROPERTY SAGE_SUPPORT_DIR)
    set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}")

    file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    sage_find_sources(nested src)
    if(NOT sources AND NOT nested)
        message(FATAL_ERROR "sage_add_game: ${name} has no sources. Define ${arg_APP} in src/, or in any .c file "
            "here but main.c, which only the desktop program gets.")
    endif()
    add_library(${name}_game STATIC ${sources} ${nested})
    sg_configure_game_target(${name}_game)
    target_include_directories(${name}_game PUBLIC . src)
    target_link_libraries(${name}_game PUBLIC sage::engine ${arg_LINK})
    sg_replace_libm(${name}_game)

    if(EMSCRIPTEN)
        sg_add_web_game()
    else()
        sg_add_native_game()
    endif()
endfunction()

# Sets `result` to the C and C++ sources under `folder`.
function(sage_find_sources result folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.c" "${folder}/*.cpp")
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(sg_configure_game_target target)
    if(SG_OWN_CODE)
        sage_configure_target(${target})
        return()
    endif()
    # Or else an action called `select` or `pause` would replace that function for every shared library.
    set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
    # gcc 12 only warns when SAGE_SET gives a string field a pointer, and one byte of the address is stored.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:C,GNU,Clang>:-Werror=int-conversion>)
    if(NOT CMAKE_CXX_COMPILER_LOADED)
        # As a subproject SAGE enables C++ only in its own folder, so here CMake could not link with it.
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    endif()
endfunction()

# Gives a game's library its own sinf and the like, which have the same bits on every target.
function(sg_replace_libm target)
    set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/libm.c")
    target_sources(${target} PRIVATE "${source}")
    # Calls that the optimizer makes at link time need real code to find.
    set(options -fno-lto)
    if(NOT SG_OWN_CODE)
        # A game's warnings and shortcuts are for its own code.
        list(APPEND options -w -fno-fast-math -fno-math-errno -ffp-contract=off)
    endif()
    set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
    # For a library in LINK, which may call one although the game does not.
    target_link_options(${target} INTERFACE LINKER:--undefined=sinf)
    # Or else the compiler would work out some calls itself, with its own library's bits.
    file(STRINGS "${source}" names REGEX "^(UNARY|BINARY)\\(")
    list(TRANSFORM names REPLACE "^[A-Z]+\\(([a-z0-9]+),.*" "-fno-builtin-\\1")
    list(TRANSFORM names APPEND f OUTPUT_VARIABLE float_names)
    target_compile_options(${target} PUBLIC ${names} ${float_names})
endfunction()

# The functions below read sage_add_game's variables.

# Sets `result` to a source that tells the engine where the assets are.
function(sg_write_assets_source result file folder)
    string(REGEX REPLACE "([\\\"])" "\\\\\\1" folder "${folder}")
    file(CONFIGURE OUTPUT "${generated}/${file}" @ONLY CONTENT [[
#include <sage/base.h>
SAGE_API extern const char sg_game_assets[];
const char sg_game_assets[] = "@folder@";
]])
    set(${result} "${generated}/${file}" PARENT_SCOPE)
endfunction()

function(sg_write_main result host header)
    set(recording NULL)
    if(arg_RECORDING)
        set(recording "\"${arg_RECORDING}\"")
    endif()
    file(CONFIGURE OUTPUT "${generated}/${host}.c" @ONLY CONTENT [[
#include <sage/@header@.h>
extern const sage_app @arg_APP@;
int main(int argc, char **argv)
{
    return sage_@host@_main(&(sage_program){.app = &@arg_APP@, .recording = @recording@}, argc, argv);
}
]])
    set(${result} "${generated}/${host}.c" PARENT_SCOPE)
endfunction()

# sg_add_game_program(<target> [SHIPPED] SOURCES <file>... LINK <library>...)
# A SHIPPED one has a twin for the bundle, which finds its assets and libraries beside it.
function(sg_add_game_program target)
    cmake_parse_arguments(PARSE_ARGV 1 program SHIPPED "" "SOURCES;LINK")
    set(no_tools "$<LINK_LIBRARY:WHOLE_ARCHIVE,sage::no_debug_tools>")
    add_executable(${target} ${program_SOURCES} "${assets_in_place}")
    sg_configure_game_target(${target})
    if(NOT SAGE_DEBUG_TOOLS)
        target_link_libraries(${target} PRIVATE ${no_tools})
    endif()
    target_link_libraries(${target} PRIVATE ${program_LINK})
    if(NOT program_SHIPPED)
        return()
    endif()

    # Through these, whatever the game later adds to the program reaches its twin too.
    set(twin ${target}_shipped)
    add_executable(${twin} EXCLUDE_FROM_ALL "${assets_beside}"
        "$<FILTER:$<TARGET_OBJECTS:${target}>,EXCLUDE,/assets_in_place\\.c\\.o$>")
    add_dependencies(${twin} ${target})
    if(SAGE_DEBUG_TOOLS)
        target_link_libraries(${twin} PRIVATE ${no_tools})
    endif()
    cmake_language(EVAL CODE "cmake_language(DEFER CALL sg_link_like ${twin} ${target})")
    sg_configure_game_target(${twin})
    set_target_properties(${twin} PROPERTIES OUTPUT_NAME ${target} RUNTIME_OUTPUT_DIRECTORY "${generated}"
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/lib INSTALL_RPATH_USE_LINK_PATH OFF
        EXPORT_COMPILE_COMMANDS OFF)
    # Unlike a RUNPATH, an RPATH also serves the libraries that the bundled ones need.
    target_link_options(${twin} PRIVATE -s LINKER:--disable-new-dtags LINKER:--as-needed)
    set(shipped ${shipped} ${target} PARENT_SCOPE)
endfunction()

function(sg_link_like target model)
    foreach(property LINK_LIBRARIES LINK_OPTIONS LINK_DIRECTORIES)
        get_property(value TARGET ${model} PROPERTY ${property})
        set_property(TARGET ${target} APPEND PROPERTY ${property} ${value})
    endforeach()
endfunction()

function(sg_add_native_game)
    sg_write_assets_source(assets_in_place assets_in_place.c "${arg_ASSETS}")
    sg_write_assets_source(assets_beside assets_beside.c assets)
    set(shipped "")

    sg_write_main(main headless host)
    if(NOT TARGET sage::desktop)
        set(ships SHIPPED)
    else()
        set(ships "")
    endif()
    sg_add_game_program(${name}-headless ${ships} SOURCES "${main}" LINK ${name}_game sage::headless)

    sage_find_sources(server_sources server)
    set(net "")
    if(server_sources AND TARGET sage::net)
        set(net sage::net)
        sg_add_game_program(${name}-server SHIPPED SOURCES ${server_sources} LINK ${name}_game sage::net)
    elseif(server_sources)
        message(STATUS "${name} and ${name}-server are left out: a game with a server/ needs SAGE's component net. "
            "${sage_net_NOT_FOUND_MESSAGE}")
    endif()

    if(NOT TARGET sage::desktop)
        message(STATUS "${name} has no window: that needs SAGE's component desktop. ${sage_desktop_NOT_FOUND_MESSAGE}")
    elseif(net OR NOT server_sources)
        sage_find_sources(desktop_sources native)
        if(desktop_sources)
            add_library(${name}_code STATIC ${desktop_sources})
            sg_configure_game_target(${name}_code)
            target_link_libraries(${name}_code PUBLIC ${name}_game sage::desktop ${net})
        else()
            add_library(${name}_code INTERFACE)
            target_link_libraries(${name}_code INTERFACE ${name}_game sage::desktop ${net})
        endif()
        set(main "${CMAKE_CURRENT_SOURCE_DIR}/main.c")
        if(NOT EXISTS "${main}")
            sg_write_main(main desktop desktop)
        endif()
        sg_add_game_program(${name} SHIPPED SOURCES "${main}" LINK ${name}_code)
        sg_add_native_dev()
    endif()

    if(NOT SG_OWN_CODE)
        sg_check_game_names()
        sg_add_game_tests()
        sg_add_game_check()
    else()
        target_compile_definitions(${name}_game PUBLIC "SAGE_PROGRAM_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
        if(TARGET ${name})
            sage_add_tests(${name} LINK ${name}_code SUPPORT sage::desktop SOURCES "${assets_in_place}")
        endif()
    endif()
    if(shipped)
        sg_add_native_dist()
    endif()
endfunction()

function(sg_check_game_names)
    set(libraries "")
    foreach(part core engine render host headless desktop net)
        if(TARGET sage::${part})
            list(APPEND libraries "$<TARGET_FILE:sage::${part}>")
        endif()
    endforeach()
    add_custom_command(TARGET ${name}_game POST_BUILD
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DGAME=$<TARGET_FILE:${name}_game>" "-DENGINE=${libraries}"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Names.cmake" VERBATIM)
endfunction()

function(sg_add_game_tests)
    if(DEFINED BUILD_TESTING AND NOT BUILD_TESTING)
        return()
    endif()
    file(GLOB files CONFIGURE_DEPENDS tests/test_*.c tests/test_*.cpp)
    sage_find_sources(shared_sources tests/support)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM stem)
        string(REGEX REPLACE "^test_" "${name}." test "${stem}")
        sg_add_game_program(${name}_${stem} SOURCES "${file}" ${shared_sources} LINK ${name}_game sage::headless)
        target_include_directories(${name}_${stem} PRIVATE tests/support)
        # A test made of assert() must check something in a release build too.
        target_compile_options(${name}_${stem} PRIVATE -UNDEBUG)
        add_test(NAME ${test} COMMAND ${name}_${stem})
    endforeach()
    if(files)
        cmake_language(DEFER CALL enable_testing)
    endif()
endfunction()

function(sg_add_native_dist)
    list(TRANSFORM shipped REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE models)
    list(TRANSFORM shipped REPLACE ".+" "$<TARGET_FILE:\\0_shipped>" OUTPUT_VARIABLE programs)
    add_custom_target(${name}-dist
        COMMAND "${CMAKE_COMMAND}" "-DPROGRAMS=${programs}" "-DMODELS=${models}" "-DASSETS=${arg_ASSETS}"
                "-DENGINE_LICENSES=${support}/licenses" "-DGAME_LICENSES=${CMAKE_CURRENT_SOURCE_DIR}/licenses"
                "-DSTAGE=${generated}/bundle" "-DOUTPUT=${SAGE_DIST_DIR}/${name}" "-DCMAKE_STRIP=${CMAKE_STRIP}"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Bundle.cmake"
        COMMENT "Bundling ${SAGE_DIST_DIR}/${name}" VERBATIM)
    list(TRANSFORM shipped APPEND _shipped OUTPUT_VARIABLE twins)
    add_dependencies(${name}-dist ${twins})
endfunction()

# Links the game into `folder` and completes that, as the file `folder`/index.js.
function(sg_add_web_module target folder debug_tools)
    add_executable(${target} EXCLUDE_FROM_ALL "${generated}/web.c")
    sg_configure_game_target(${target})
    target_link_libraries(${target} PRIVATE ${name}_game sage::web)
    target_link_options(${target} PRIVATE
        "-sEXPORTED_FUNCTIONS=@${support}/exported.txt" "--js-library=${support}/imports.js")
    if(debug_tools)
        target_link_options(${target} PRIVATE "@${support}/debug-options.txt")
    endif()
    set_target_properties(${target} PROPERTIES OUTPUT_NAME game RUNTIME_OUTPUT_DIRECTORY "${folder}$<0:>"
        LINK_DEPENDS "${support}/exported.txt;${support}/imports.js;${support}/debug-options.txt")
    if(IS_DIRECTORY /usr/share/nodejs AND NOT CMAKE_C_LINKER_LAUNCHER)
        # Debian's Emscripten has its JavaScript tools there, where only Debian's own Node.js looks.
        set(launcher "${CMAKE_COMMAND}" -E env --modify NODE_PATH=path_list_append:/usr/share/nodejs)
        set_target_properties(${target} PROPERTIES C_LINKER_LAUNCHER "${launcher}" CXX_LINKER_LAUNCHER "${launcher}")
    endif()
    add_custom_command(OUTPUT "${folder}/index.js" "${folder}/index.d.ts"
        COMMAND "${SAGE_NODE}" "${support}/package-game.mjs" ${name} "${folder}" "${arg_ASSETS}"
        DEPENDS ${target} "${support}/package-game.mjs" "${support}/jolt.wasm" ${assets} "${generated}/assets.txt"
        COMMENT "Packaging ${folder}" VERBATIM)
endfunction()

function(sg_add_web_game)
    find_program(SAGE_NODE node REQUIRED NO_CMAKE_FIND_ROOT_PATH)
    file(CONFIGURE OUTPUT "${generated}/web.c" @ONLY CONTENT [[
#include <sage/engine.h>
extern const sage_app @arg_APP@;
extern const sage_app *const sg_web_app;
const sage_app *const sg_web_app = &@arg_APP@;
]])
    file(GLOB_RECURSE assets CONFIGURE_DEPENDS "${arg_ASSETS}/*")
    # Its own file, so that removing an asset counts as a change.
    file(CONFIGURE OUTPUT "${generated}/assets.txt" CONTENT "@assets@" @ONLY)

    set(module "${CMAKE_BINARY_DIR}/games/${name}")
    sg_add_web_module(${name}_wasm "${module}" ${SAGE_DEBUG_TOOLS})
    add_custom_target(${name}-web ALL DEPENDS "${module}/index.js")
    if(TARGET sage-prebuilt)
        # In SAGE's own tree a page uses the packages' source, which imports these.
        add_dependencies(${name}-web sage-prebuilt)
    endif()

    # The game for @sage-c/runtime/server, with the rooms that no page should download.
    sg_add_web_module(${name}_wasm_server "${module}-server" OFF)
    target_link_options(${name}_wasm_server PRIVATE "@${support}/server-options.txt")
    set_property(TARGET ${name}_wasm_server APPEND PROPERTY LINK_DEPENDS "${support}/server-options.txt")
    add_custom_target(${name}-node DEPENDS "${module}-server/index.js")
    if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/web/package.json")
        return()
    endif()

    sg_add_web_dev()
    set(shipped "${module}")
    if(SAGE_DEBUG_TOOLS)
        set(shipped "${generated}/module")
        sg_add_web_module(${name}_wasm_shipped "${shipped}" OFF)
    endif()
    add_custom_target(${name}-dist
        COMMAND "${SAGE_NODE}" "${support}/bundle-site.mjs" "${CMAKE_CURRENT_SOURCE_DIR}/web" "${module}" "${shipped}"
                "${generated}/bundle"
        COMMAND "${CMAKE_COMMAND}"
                "-DENGINE_LICENSES=${support}/licenses" "-DGAME_LICENSES=${CMAKE_CURRENT_SOURCE_DIR}/licenses"
                "-DSTAGE=${generated}/bundle" "-DOUTPUT=${SAGE_DIST_DIR}/${name}-web"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Bundle.cmake"
        DEPENDS "${shipped}/index.js"
        COMMENT "Bundling ${SAGE_DIST_DIR}/${name}-web" VERBATIM)
    add_dependencies(${name}-dist ${name}-web)
endfunction()
