# The WebAssembly that the npm packages carry, so that a game in TypeScript compiles nothing. The target sage-prebuilt
# puts it in each package's wasm/, where Node, Vite and `npm pack` find it with no settings.
set(core_folder "${PROJECT_SOURCE_DIR}/web/core/wasm")
set(runtime_folder "${PROJECT_SOURCE_DIR}/web/runtime/wasm")

# Makes <core_folder>/<name>.js, which holds the module as text. These have none of Emscripten's JavaScript.
function(sg_add_embedded_module name)
    set(target sage_${name}_embedded)
    add_executable(${target} ${ARGN})
    sage_configure_target(${target})
    sage_use_internals(${target} PRIVATE)
    target_link_libraries(${target} PRIVATE sage::core)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY "${generated}$<0:>")
    target_link_options(${target} PRIVATE -O2 --no-entry -sWASM_BIGINT)
    add_custom_command(OUTPUT "${core_folder}/${name}.js"
        COMMAND "${SAGE_NODE}" embed.mjs "$<TARGET_FILE:${target}>" "${core_folder}/${name}.js"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${core_folder}/licenses"
        COMMAND "${CMAKE_COMMAND}" -E copy "${support}/licenses/Emscripten.txt" "${support}/licenses/musl.txt"
                "${core_folder}/licenses"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" DEPENDS ${target} embed.mjs VERBATIM)
endfunction()

add_custom_command(OUTPUT "${generated}/core-exported.txt"
    COMMAND "${SAGE_NODE}" list-exports.mjs "${generated}/core-exported.txt" "${generated}/core-exports.txt"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" DEPENDS list-exports.mjs "${generated}/core-exports.txt" VERBATIM)
sg_add_embedded_module(core src/script.c "${generated}/core-records.c" "${generated}/core-exported.txt")
# The list of layouts includes every bound header.
target_include_directories(sage_core_embedded PRIVATE "${PROJECT_SOURCE_DIR}/engine/include" "${PROJECT_SOURCE_DIR}/render/include")
target_link_options(sage_core_embedded PRIVATE "-sEXPORTED_FUNCTIONS=@${generated}/core-exported.txt"
    "--js-library=${support}/imports.js" -sALLOW_MEMORY_GROWTH -sALLOW_TABLE_GROWTH -sTOTAL_STACK=1MB -sINITIAL_MEMORY=2MB)
set_target_properties(sage_core_embedded PROPERTIES LINK_DEPENDS "${generated}/core-exported.txt")
add_dependencies(sage_core_embedded sage_web_exports)

# What stands in for JavaScript's Math: the functions that a game in C has.
set(functions sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 log log2 log10 log1p cbrt atan2 pow hypot)
list(JOIN functions ",_" functions)
sg_add_embedded_module(math)
sg_replace_libm(sage_math_embedded)
target_link_options(sage_math_embedded PRIVATE -sEXPORTED_FUNCTIONS=_${functions} -sTOTAL_STACK=16KB -sINITIAL_MEMORY=64KB)

# The whole engine is a game with nothing in its table.
add_subdirectory(engine)
set(engine_folder "${CMAKE_BINARY_DIR}/games/engine")
set(engine_files "${engine_folder}/index.js" "${engine_folder}/game.js" "${engine_folder}/game.wasm" "${engine_folder}/jolt.wasm")
set(dev_folder "${CMAKE_BINARY_DIR}/games/engine_dev")
add_custom_command(OUTPUT "${runtime_folder}/index.js"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${runtime_folder}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${dev_folder}/game.js" "${runtime_folder}/dev.js"
    COMMAND "${CMAKE_COMMAND}" -E copy "${dev_folder}/game.wasm" "${runtime_folder}/dev.wasm"
    COMMAND "${CMAKE_COMMAND}" -E copy ${engine_files} "${runtime_folder}"
    COMMAND "${CMAKE_COMMAND}" -E copy_directory "${support}/licenses" "${runtime_folder}/licenses"
    DEPENDS engine-web "${engine_folder}/index.js" engine_dev-web "${dev_folder}/index.js" VERBATIM)

# The match server's, which shares that Jolt.
add_custom_command(OUTPUT "${runtime_folder}/server/index.js"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${runtime_folder}/server"
    COMMAND "${CMAKE_COMMAND}" -E copy index.js game.js game.wasm "${runtime_folder}/server"
    WORKING_DIRECTORY "${engine_folder}-server" DEPENDS engine-node "${engine_folder}-server/index.js" VERBATIM)

add_custom_target(sage-prebuilt ALL DEPENDS "${core_folder}/core.js" "${core_folder}/math.js" "${runtime_folder}/index.js"
    "${runtime_folder}/server/index.js")
