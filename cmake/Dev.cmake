# The targets behind `make dev` and `sage check`. None is built by default, and each has a prefix of ours, since a game
# may well have a <name>_rules or <name>-dev of its own.
# This file is installed, and its functions read sage_add_game's variables.
include_guard(GLOBAL)

# A way to link a library that leaves it out: the linker takes it for a folder, and finds nothing there.
set(CMAKE_LINK_LIBRARY_USING_SG_LEFT_OUT "-L<LIBRARY>" CACHE INTERNAL "")
set(CMAKE_LINK_LIBRARY_USING_SG_LEFT_OUT_SUPPORTED ON CACHE INTERNAL "")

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

# Has `target` link the engine's parts in the way that `feature` names, whichever of its libraries asks for them.
function(sg_link_parts_as target feature)
    set(parts ${ARGN})
    # In a subproject those names are aliases, which the override does not follow.
    foreach(part IN LISTS ARGN)
        get_property(aliased TARGET ${part} PROPERTY ALIASED_TARGET)
        list(APPEND parts ${aliased})
    endforeach()
    list(JOIN parts "," parts)
    set_property(TARGET ${target} PROPERTY LINK_LIBRARY_OVERRIDE "${feature},${parts}")
endfunction()

# Lets a shared library hold each library of the project that `target` links, however indirectly.
function(sg_make_position_independent target)
    get_property(seen TARGET ${target} PROPERTY SG_SEEN)
    if(seen OR target MATCHES "^sage::")
        return()
    endif()
    get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
    if(aliased)
        set(target ${aliased})
    endif()
    set_property(TARGET ${target} PROPERTY SG_SEEN ON)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(imported TARGET ${target} PROPERTY IMPORTED)
    if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$" AND NOT imported)
        set_property(TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE ON)
        # It keeps calls as fast as they are in a program.
        target_compile_options(${target} PRIVATE
            $<$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-fno-semantic-interposition>)
    endif()
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES SOURCES)
        get_property(value TARGET ${target} PROPERTY ${property})
        # Also those inside generator expressions.
        string(REGEX MATCHALL "[^$<>:,;]+(::[^$<>:,;]+)*" names "${value}")
        foreach(other IN LISTS names)
            if(TARGET "${other}")
                sg_make_position_independent(${other})
            endif()
        endforeach()
    endforeach()
endfunction()

# Builds `library` from what makes `program`. It is deferred, so that it sees what the game adds to that.
function(sg_build_like library program)
    get_property(sources TARGET ${program} PROPERTY SOURCES)
    list(FILTER sources EXCLUDE REGEX "/assets_in_place\\.c$")
    target_sources(${library} PRIVATE ${sources})
    sg_link_like(${library} ${program})
    get_property(libraries TARGET ${library} PROPERTY LINK_LIBRARIES)
    list(FILTER libraries EXCLUDE REGEX "sage::no_debug_tools")
    set_property(TARGET ${library} PROPERTY LINK_LIBRARIES ${libraries})
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES COMPILE_FLAGS
            PRECOMPILE_HEADERS C_STANDARD C_EXTENSIONS CXX_STANDARD CXX_EXTENSIONS)
        get_property(value TARGET ${program} PROPERTY ${property})
        if(NOT "${value}" STREQUAL "")
            set_property(TARGET ${library} PROPERTY ${property} "${value}")
        endif()
    endforeach()
    get_property(earlier TARGET ${program} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
    if(earlier)
        add_dependencies(${library} ${earlier})
    endif()
endfunction()

# Makes sg_<kind>_<name> from <kind>.c and the game's library, for a program that holds the parts named to load.
function(sg_add_game_library kind)
    set(library sg_${kind}_${name})
    add_library(${library} MODULE EXCLUDE_FROM_ALL "${generated}/${kind}.c")
    sg_configure_game_target(${library})
    set_target_properties(${library} PROPERTIES PREFIX "" OUTPUT_NAME game
        LIBRARY_OUTPUT_DIRECTORY "${generated}/${kind}$<0:>" EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(${library} PRIVATE ${name}_game)
    # The game's own symbols come first, as they do in a program.
    target_link_options(${library} PRIVATE LINKER:-Bsymbolic)
    sg_link_parts_as(${library} SG_LEFT_OUT ${ARGN})
    # At the very end, since a library may be declared after the game that links it.
    cmake_language(EVAL CODE
        "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL sg_make_position_independent ${library})")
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
    sg_add_game_library(rules sage::engine sage::core)
    string(JOIN "\n" places "${CMAKE_COMMAND}" "${CMAKE_BINARY_DIR}" sg_rules_${name}
        "${generated}/rules/game${CMAKE_SHARED_MODULE_SUFFIX}" "${CMAKE_CURRENT_SOURCE_DIR}" "${arg_ASSETS}")
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/games/${name}.txt" @ONLY CONTENT "@places@\n")
endfunction()

# sage-dev-<name> holds the whole engine and none of the game, which it builds as sg_live_<name> and loads.
function(sg_add_native_dev)
    file(CONFIGURE OUTPUT "${generated}/live.c" CONTENT [[
#include <sage/desktop.h>
int main(int argc, char **argv);
SAGE_API int sg_dev_game_main(int argc, char **argv);
int sg_dev_desktop_main(const sage_program *program, int argc, char **argv);
int sg_dev_game_main(int argc, char **argv)
{
    return main(argc, argv);
}
int sage_desktop_main(const sage_program *program, int argc, char **argv)
{
    return sg_dev_desktop_main(program, argc, argv);
}
]])
    set(parts sage::desktop sage::render sage::headless sage::host ${net} sage::engine sage::core)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL sg_build_like sg_live_${name} ${name})")
    sg_add_game_library(live ${parts})

    sg_quote_texts(places "${CMAKE_COMMAND}" "${CMAKE_BINARY_DIR}" sg_live_${name}
        "${generated}/live/game${CMAKE_SHARED_MODULE_SUFFIX}" "${CMAKE_CURRENT_SOURCE_DIR}" "${arg_ASSETS}")
    file(CONFIGURE OUTPUT "${generated}/dev.c" @ONLY CONTENT [[
int sg_dev_main(const char *const *places, int argc, char **argv);
int main(int argc, char **argv)
{
    return sg_dev_main((const char *const[]){@places@}, argc, argv);
}
]])
    set(host sage-dev-${name})
    add_executable(${host} EXCLUDE_FROM_ALL "${generated}/dev.c" "${assets_in_place}")
    sg_configure_game_target(${host})
    set_target_properties(${host} PROPERTIES ENABLE_EXPORTS ON EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(${host} PRIVATE sage::dev_host)
    if(TARGET sage::dev_engine)
        # The shared engine is shipped, so it has no hot reload. This copy has, and comes first in every search.
        target_link_libraries(${host} PRIVATE sage::dev_engine)
        target_link_options(${host} PRIVATE LINKER:--no-as-needed)
    else()
        sg_link_parts_as(${host} WHOLE_ARCHIVE ${parts})
    endif()
    target_link_libraries(${host} PRIVATE ${parts} ${CMAKE_DL_LIBS})
endfunction()

# sage-dev-<name>.mjs in the build folder serves the site, and builds sg_live_<name>: the game with hot reload, which
# is linked and not packaged.
function(sg_add_web_dev)
    set(live "${generated}/live")
    sg_add_web_module(sg_live_${name} "${live}" ${SAGE_DEBUG_TOOLS})
    target_link_options(sg_live_${name} PRIVATE "@${support}/reload-options.txt")
    set_property(TARGET sg_live_${name} APPEND PROPERTY LINK_DEPENDS "${support}/reload-options.txt")
    # As a library it comes after the engine's -O2, whose last pass takes most of a link.
    target_link_libraries(sg_live_${name} PRIVATE -O1)

    sg_quote_texts(script "${support}/dev-site.mjs")
    sg_quote_texts(places ${name} "${CMAKE_COMMAND}" "${CMAKE_BINARY_DIR}" sg_live_${name} "${live}" "${module}"
        "${CMAKE_CURRENT_SOURCE_DIR}" "${arg_ASSETS}")
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/sage-dev-${name}.mjs" @ONLY CONTENT [[
import { pathToFileURL } from 'node:url';

const [name, cmake, buildFolder, target, live, module, sources, assets] = [@places@];
const { serve } = await import(pathToFileURL(@script@).href);
await serve({ name, cmake, buildFolder, target, live, module, sources, assets });
]])
endfunction()
