# Compiles a file into a target. Run as a script, it does the conversion.
if(CMAKE_SCRIPT_MODE_FILE)
    file(READ "${INPUT}" bytes HEX)
    # A string, which compilers read many times faster than a list of numbers.
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    file(WRITE "${OUTPUT}" "#include <stddef.h>\n"
        "const char ${SYMBOL}[] = \"${bytes}\";\n"
        "const size_t ${SYMBOL}_size = sizeof ${SYMBOL} - 1;\n")
    return()
endif()

# sage_embed(<target> <symbol> <file>)
# Defines `const char <symbol>[]`, terminated, and `const size_t <symbol>_size`.
function(sage_embed target symbol file)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c")
    add_custom_command(OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-DINPUT=${file}" "-DOUTPUT=${output}" "-DSYMBOL=${symbol}"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS "${file}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        COMMENT "Embedding ${file}" VERBATIM)
    target_sources(${target} PRIVATE "${output}")
endfunction()
