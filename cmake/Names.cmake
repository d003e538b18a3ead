# The script that sage_add_game runs on a game's library. An event called `open` is a symbol called `open`, and the
# linker would silently hand it to the engine in place of the C library's function.
#   NM, GAME, ENGINE  the tool, the game's library, and the engine's
cmake_minimum_required(VERSION 3.25)

# Sets `result` to the names whose kind, in nm's letters, matches `kinds`.
function(list_symbols result kinds)
    execute_process(COMMAND "${NM}" -gP ${ARGN} OUTPUT_VARIABLE table ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "\n[a-z]+ ${kinds} " names "\n${table}")
    list(TRANSFORM names REPLACE "\n([a-z]+) .*" "\\1")
    list(REMOVE_DUPLICATES names)
    set(${result} ${names} PARENT_SCOPE)
endfunction()

list_symbols(defined "[BDR]" "${GAME}")
list_symbols(called U ${ENGINE})
foreach(name IN LISTS defined)
    if(name IN_LIST called)
        message(SEND_ERROR "The game defines \"${name}\", which is also a function of the C library that SAGE calls. "
            "Rename it in C, as ${name}_event for example. A name in quotes can stay.")
    endif()
endforeach()
