sage_add_part(web ON sage::render)
if(NOT EMSCRIPTEN)
    # Never linked natively, but the linter takes its flags from here.
    set_target_properties(sage_web PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
endif()

# What sage_add_game needs beside the libraries. It is installed as one folder.
get_property(support GLOBAL PROPERTY SAGE_SUPPORT_DIR)
foreach(script package-game.mjs bundle-site.mjs)
    configure_file(${script} "${support}/${script}" COPYONLY)
endforeach()

# Sets `result` to each match of `pattern` in the files, and configures again when one of them changes.
function(sage_scan result pattern)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(found "")
    foreach(file IN LISTS ARGN)
        file(READ "${file}" text)
        string(REGEX MATCHALL "${pattern}" names "${text}")
        list(APPEND found ${names})
    endforeach()
    list(REMOVE_DUPLICATES found)
    set(${result} ${found} PARENT_SCOPE)
endfunction()

# What C may call in TypeScript: each sg_js_* function. Any other undefined function stays a link error.
file(GLOB headers CONFIGURE_DEPENDS src/*.h "${PROJECT_SOURCE_DIR}/engine/src/physics/browser/*.h")
sage_scan(imports "sg_js_[a-z0-9_]+" ${headers})
list(TRANSFORM imports REPLACE ".+" "  \\0: function() { return Module['host']['\\0'].apply(null, arguments) },\n")
string(JOIN "" imports ${imports})
file(CONFIGURE OUTPUT "${support}/imports.js" CONTENT "mergeInto(LibraryManager.library, {\n${imports}})\n")

# What TypeScript may call in C.
sage_scan(exports "(sage|sg)_[a-z0-9_]+" "${CMAKE_CURRENT_SOURCE_DIR}/exports.txt")
list(APPEND exports malloc free)
list(TRANSFORM exports REPLACE ".+" "_\\0")
string(JOIN "\n" exports ${exports})
file(CONFIGURE OUTPUT "${support}/exported.txt" CONTENT "${exports}\n")

sage_scan(debug_exports "(sage|sg)_[a-z0-9_]+" "${CMAKE_CURRENT_SOURCE_DIR}/debug-exports.txt")
list(TRANSFORM debug_exports PREPEND "-Wl,--export=")
string(JOIN "\n" debug_exports ${debug_exports})
file(CONFIGURE OUTPUT "${support}/debug-options.txt" CONTENT "${debug_exports}\n")

# -O2, because -O3 would rename the exports. Node runs the "web" build too, since the runtime does the loading.
target_link_options(sage_web INTERFACE $<$<NOT:$<CONFIG:Debug>>:-O2> --no-entry
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sFILESYSTEM=0 -sWASM_BIGINT -sDYNAMIC_EXECUTION=0
    -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=1MB -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2
    -sEXPORTED_RUNTIME_METHODS=GL -sINCOMING_MODULE_JS_API=instantiateWasm,print,printErr)
