# The targets behind `make dev` and `sage check`. None is built by default.
# This file is installed, and its functions read sage_add_game's variables.
include_guard(GLOBAL)

# Sets `result` to the texts as a list of C strings.
function(sg_quote_texts result)
    set(quoted "")
    foreach(text IN LISTS ARGN)
        string(REGEX REPLACE "([\\\"])" "\\\\\\1" text "${text}")
        string(APPEND quoted "\"${text}\", ")
    endforeach()
    string(REGEX REPLACE ", $" "" quoted "${quoted}")
    set(${result} "${quoted}" PARENT_SCOPE)
endfunction()

# Builds `library` as the other targets named are built. It is deferred, so that it sees what the game adds to them.
function(sg_build_like library)
    foreach(model IN LISTS ARGN)
        get_property(type TARGET ${model} PROPERTY TYPE)
        if(type STREQUAL "INTERFACE_LIBRARY")
            continue()
        endif()
        get_property(sources TARGET ${model} PROPERTY SOURCES)
        list(FILTER sources EXCLUDE REGEX "/assets_in_place\\.c$")
        target_sources(${library} PRIVATE ${sources})
        foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES LINK_OPTIONS
                LINK_DIRECTORIES)
            set_property(TARGET ${library} APPEND PROPERTY ${property} "$<TARGET_PROPERTY:${model},${property}>")
        endforeach()
        # The engine is the program's, which the library finds when it is loaded.
        get_property(libraries TARGET ${model} PROPERTY LINK_LIBRARIES)
        list(FILTER libraries EXCLUDE REGEX "sage::")
        list(REMOVE_ITEM libraries ${ARGN})
        set_property(TARGET ${library} APPEND PROPERTY LINK_LIBRARIES ${libraries})
    endforeach()
endfunction()

# Makes <name>_<kind>, which a program that holds the engine can load, from <kind>.c and the other targets named.
function(sg_add_game_library kind)
    set(library ${name}_${kind})
    add_library(${library} MODULE EXCLUDE_FROM_ALL "${generated}/${kind}.c")
    sg_configure_game_target(${library})
    set_target_properties(${library} PROPERTIES PREFIX "" OUTPUT_NAME game
        LIBRARY_OUTPUT_DIRECTORY "${generated}/${kind}$<0:>" EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(${library} PRIVATE m)
    list(JOIN ARGN " " models)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL sg_build_like ${library} ${models})")
endfunction()

# games/<name>.txt tells `sage check` how to build the game's rules, in the order of an sg_project.
function(sg_add_game_check)
    file(CONFIGURE OUTPUT "${generated}/rules.c" @ONLY CONTENT [[
#include <sage/engine.h>
extern const sage_app @arg_APP@;
SAGE_API const sage_app *sg_check_app(int major, int minor);
const sage_app *sg_check_app(int major, int minor)
{
    return major == SAGE_VERSION_MAJOR && minor == SAGE_VERSION_MINOR ? &@arg_APP@ : NULL;
}
]])
    sg_add_game_library(rules ${name}_game)
    string(JOIN "\n" places "${CMAKE_COMMAND}" "${CMAKE_BINARY_DIR}" ${name}_rules
        "${generated}/rules/game${CMAKE_SHARED_MODULE_SUFFIX}" "${CMAKE_CURRENT_SOURCE_DIR}" "${arg_ASSETS}")
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/games/${name}.txt" @ONLY CONTENT "@places@\n")
endfunction()

# <name>-dev holds the whole engine and none of the game, which it builds as <name>_live and loads.
function(sg_add_native_dev)
    file(CONFIGURE OUTPUT "${generated}/live.c" CONTENT [[
#include <sage/base.h>
int main(int argc, char **argv);
SAGE_API int sg_dev_game_main(int argc, char **argv);
int sg_dev_game_main(int argc, char **argv)
{
    return main(argc, argv);
}
]])
    sg_add_game_library(live ${name}_game ${name}_code ${name})
    target_compile_definitions(${name}_live PRIVATE sage_desktop_main=sg_dev_desktop_main)

    sg_quote_texts(places "${CMAKE_COMMAND}" "${CMAKE_BINARY_DIR}" ${name}_live
        "${generated}/live/game${CMAKE_SHARED_MODULE_SUFFIX}" "${CMAKE_CURRENT_SOURCE_DIR}" "${arg_ASSETS}")
    file(CONFIGURE OUTPUT "${generated}/dev.c" @ONLY CONTENT [[
int sg_dev_main(const char *const *places, int argc, char **argv);
int main(int argc, char **argv)
{
    return sg_dev_main((const char *const[]){@places@}, argc, argv);
}
]])
    add_executable(${name}-dev EXCLUDE_FROM_ALL "${generated}/dev.c" "${assets_in_place}")
    sg_configure_game_target(${name}-dev)
    set(parts sage::desktop sage::render sage::headless ${net} sage::engine sage::core)
    target_link_libraries(${name}-dev PRIVATE sage::dev_host ${parts} ${CMAKE_DL_LIBS})
    # In a subproject those names are aliases, which the override does not follow.
    foreach(part IN LISTS parts)
        get_property(target TARGET ${part} PROPERTY ALIASED_TARGET)
        list(APPEND parts ${target})
    endforeach()
    list(JOIN parts "," parts)
    set_target_properties(${name}-dev PROPERTIES ENABLE_EXPORTS ON EXPORT_COMPILE_COMMANDS OFF)
    if(NOT SAGE_USE_SHARED)
        set_property(TARGET ${name}-dev PROPERTY LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${parts}")
    endif()
endfunction()

# <name>-dev.mjs in the build folder serves the site, and builds <name>_live: the game with hot reload, and with
# no copy of its assets.
function(sg_add_web_dev)
    set(live "${generated}/live")
    block()
        set(assets "")
        set(arg_ASSETS "${generated}/no assets")
        sg_add_web_module(${name}_wasm_live "${live}" ${SAGE_DEBUG_TOOLS})
    endblock()
    set(exports create file update problem hand_over take_over)
    list(TRANSFORM exports PREPEND "-Wl,--export=sg_reload_")
    target_link_options(${name}_wasm_live PRIVATE ${exports})
    # As a library it comes after the engine's -O2, whose last pass takes most of a link.
    target_link_libraries(${name}_wasm_live PRIVATE -O1)
    add_custom_target(${name}_live DEPENDS "${live}/index.js")

    sg_quote_texts(script "${support}/dev-site.mjs")
    sg_quote_texts(places "${CMAKE_COMMAND}" "${CMAKE_BINARY_DIR}" ${name}_live "${live}" "${module}"
        "${CMAKE_CURRENT_SOURCE_DIR}" "${arg_ASSETS}")
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/${name}-dev.mjs" @ONLY CONTENT [[
import { pathToFileURL } from 'node:url';

const [cmake, buildFolder, target, live, module, sources, assets] = [@places@];
const { serve } = await import(pathToFileURL(@script@).href);
await serve({ cmake, buildFolder, target, live, module, sources, assets });
]])
endfunction()
