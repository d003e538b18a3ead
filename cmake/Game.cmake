include_guard(GLOBAL)

# sage_add_game(<name> APP <symbol> [ASSETS <folder>] [RECORDING <file>] [LINK <library>...])
# Builds the game in this folder, whose sage_app is <symbol>. ASSETS is "assets" by default.
#   natively          <name>, with a window, and <name>-headless, which links no device library
#                     <name>-server, if there is a server/ with its main
#   under Emscripten  <name>-web: the folder games/<name>/, for @sage-c/runtime
# Every source is the game's, except tests/, server/ and web/, and main.c and native/, which only the desktop gets.
# Without a main.c one is made.
function(sage_add_game name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "APP;ASSETS;RECORDING" "LINK")
    if(NOT arg_APP OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: sage_add_game(<name> APP <symbol> [ASSETS <folder>] [RECORDING <file>])")
    endif()
    if(NOT TARGET sage::engine)
        return()
    endif()
    if(NOT arg_ASSETS)
        set(arg_ASSETS assets)
    endif()
    cmake_path(ABSOLUTE_PATH arg_ASSETS NORMALIZE)

    sage_find_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}")
    sage_find_sources(desktop_sources native)
    file(GLOB_RECURSE elsewhere tests/* server/* web/* build/*)
    list(REMOVE_ITEM sources ${elsewhere} ${desktop_sources} "${CMAKE_CURRENT_SOURCE_DIR}/main.c")
    add_library(${name}_game STATIC ${sources})
    sage_configure_target(${name}_game)
    target_include_directories(${name}_game PUBLIC . src)
    target_link_libraries(${name}_game PUBLIC sage::engine ${arg_LINK})

    if(EMSCRIPTEN)
        sage_add_web_game()
    else()
        sage_add_native_game()
    endif()
endfunction()

# The functions below read sage_add_game's variables.

function(sage_add_main target host library)
    set(main "${CMAKE_CURRENT_BINARY_DIR}/${target}-main.c")
    string(REPLACE headless host header ${host})
    set(recording NULL)
    if(arg_RECORDING)
        set(recording "\"${arg_RECORDING}\"")
    endif()
    file(CONFIGURE OUTPUT "${main}" @ONLY CONTENT [[
#include <sage/@header@.h>
extern const sage_app @arg_APP@;
int main(int argc, char **argv)
{
    sage_app app = @arg_APP@;
    if (!app.root) app.root = "@arg_ASSETS@";
    return sage_@host@_main(&(sage_program){.app = &app, .recording = @recording@}, argc, argv);
}
]])
    add_executable(${target} "${main}")
    sage_configure_target(${target})
    target_link_libraries(${target} PRIVATE ${library} sage::${host})
endfunction()

function(sage_add_native_game)
    target_compile_definitions(${name}_game PUBLIC "SAGE_PROGRAM_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
    sage_add_main(${name}-headless headless ${name}_game)
    sage_find_sources(server_sources server)
    if(server_sources)
        add_executable(${name}-server ${server_sources})
        sage_configure_target(${name}-server)
        target_link_libraries(${name}-server PRIVATE ${name}_game sage::net)
    endif()
    if(NOT TARGET sage::desktop)
        return()
    endif()
    if(desktop_sources)
        add_library(${name}_code STATIC ${desktop_sources})
        sage_configure_target(${name}_code)
        target_link_libraries(${name}_code PUBLIC ${name}_game sage::desktop)
    else()
        add_library(${name}_code INTERFACE)
        target_link_libraries(${name}_code INTERFACE ${name}_game sage::desktop)
    endif()
    if(server_sources)
        target_link_libraries(${name}_code INTERFACE sage::net)
    endif()
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/main.c")
        add_executable(${name} main.c)
        sage_configure_target(${name})
        target_link_libraries(${name} PRIVATE ${name}_code)
    else()
        sage_add_main(${name} desktop ${name}_code)
    endif()
    sage_add_tests(${name} LINK ${name}_code SUPPORT sage::desktop)
endfunction()

function(sage_add_web_game)
    set(folder "${CMAKE_BINARY_DIR}/games/${name}")
    set(entry "${CMAKE_CURRENT_BINARY_DIR}/${name}-web.c")
    file(CONFIGURE OUTPUT "${entry}" @ONLY CONTENT [[
#include <sage/engine.h>
extern const sage_app @arg_APP@;
const sage_app *const sg_web_app = &@arg_APP@;
]])
    add_executable(${name}_wasm "${entry}")
    sage_configure_target(${name}_wasm)
    set_target_properties(${name}_wasm PROPERTIES OUTPUT_NAME game RUNTIME_OUTPUT_DIRECTORY "${folder}")
    target_link_libraries(${name}_wasm PRIVATE ${name}_game sage::web)
    if(SAGE_DEBUG_TOOLS)
        target_link_options(${name}_wasm PRIVATE $<TARGET_PROPERTY:sage::web,SAGE_DEBUG_LINK_OPTIONS>)
    endif()

    get_target_property(script sage::web SAGE_PACKAGE_SCRIPT)
    find_program(SAGE_NODE node REQUIRED NO_CMAKE_FIND_ROOT_PATH)
    file(GLOB_RECURSE assets CONFIGURE_DEPENDS "${arg_ASSETS}/*")
    # Its own file, so that removing an asset counts as a change.
    file(CONFIGURE OUTPUT ${name}-assets.txt CONTENT "${assets}" @ONLY)
    add_custom_command(OUTPUT "${folder}/index.js" "${folder}/index.d.ts"
        COMMAND "${SAGE_NODE}" "${script}" ${name} "${folder}" "${arg_ASSETS}"
        DEPENDS ${name}_wasm "${script}" ${assets} "${CMAKE_CURRENT_BINARY_DIR}/${name}-assets.txt"
        COMMENT "Packaging games/${name}" VERBATIM)
    add_custom_target(${name}-web ALL DEPENDS "${folder}/index.js")
endfunction()
