sage_add_part(web ON sage::render)
if(NOT EMSCRIPTEN)
    # Never linked natively, but the linter takes its flags from here.
    set_target_properties(sage_web PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
endif()

# What sage_add_game needs beside the libraries. It is installed as one folder.
get_property(support GLOBAL PROPERTY SAGE_SUPPORT_DIR)
foreach(script package-game.mjs bundle-site.mjs dev-site.mjs load-vite.mjs watch-folder.mjs)
    configure_file(${script} "${support}/${script}" COPYONLY)
endforeach()

# What C may call through the runtime: each sg_js_* function, which is TypeScript, and the side modules' functions.
# Any other undefined function stays a link error.
file(GLOB headers CONFIGURE_DEPENDS src/*.h "${PROJECT_SOURCE_DIR}/engine/src/physics/loading.h")
sage_scan(imports "sg_js_[a-z0-9_]+" ${headers})
get_property(side_functions GLOBAL PROPERTY SAGE_SIDE_FUNCTIONS)
list(APPEND imports ${side_functions})
list(TRANSFORM imports REPLACE ".+" "  \\0: function() { return Module['host']['\\0'].apply(null, arguments) },\n")
string(JOIN "" imports ${imports})
file(CONFIGURE OUTPUT "${support}/imports.js" CONTENT "mergeInto(LibraryManager.library, {\n${imports}})\n")

# The exports and struct layouts that the packages' source names, from the headers.
find_program(SAGE_PYTHON python3 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/web/core/src/*.ts" "${PROJECT_SOURCE_DIR}/web/runtime/src/*.ts"
    "${PROJECT_SOURCE_DIR}/scripts/api/*.py" *.mjs)
file(GLOB bound_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/*/include/sage/*.h"
    "${PROJECT_SOURCE_DIR}/*/internal/sage/internal/*.h")
set(generated "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_command(
    OUTPUT "${generated}/records.c" "${generated}/exports.txt" "${generated}/core-records.c"
           "${generated}/core-exports.txt" "${support}/debug-options.txt" "${support}/reload-options.txt"
           "${generated}/server-records.c" "${support}/server-options.txt"
    COMMAND "${SAGE_PYTHON}" -B "${PROJECT_SOURCE_DIR}/scripts/api/bindings.py" build "${generated}" "${support}"
    DEPENDS ${inputs} ${headers} ${bound_headers} COMMENT "Binding the headers" VERBATIM)
target_sources(sage_web PRIVATE "${generated}/records.c" "${generated}/server-records.c")

# What TypeScript and the side modules may call in C.
find_program(SAGE_NODE node REQUIRED NO_CMAKE_FIND_ROOT_PATH)
get_property(modules GLOBAL PROPERTY SAGE_SIDE_MODULES)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE module_files)
add_custom_command(OUTPUT "${support}/exported.txt"
    COMMAND "${SAGE_NODE}" list-exports.mjs "${support}/exported.txt" "${generated}/exports.txt" ${module_files}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    DEPENDS list-exports.mjs "${generated}/exports.txt" ${modules} VERBATIM)
add_custom_target(sage_web_exports DEPENDS "${support}/exported.txt")
add_dependencies(sage_web sage_web_exports)

# -O2, because -O3 would rename the exports. Node runs the "web" build too, since the runtime does the loading.
target_link_options(sage_web INTERFACE $<$<NOT:$<CONFIG:Debug>>:-O2> --no-entry
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sFILESYSTEM=0 -sWASM_BIGINT -sDYNAMIC_EXECUTION=0
    -sALLOW_MEMORY_GROWTH -sALLOW_TABLE_GROWTH -sTOTAL_STACK=1MB -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2
    -sEXPORTED_RUNTIME_METHODS=GL -sINCOMING_MODULE_JS_API=instantiateWasm,print,printErr)

if(SAGE_INSTALL OR PROJECT_IS_TOP_LEVEL)
    include(Prebuilt.cmake)
endif()
