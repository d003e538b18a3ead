# The engine's third-party libraries. What scripts/setup keeps in .deps/ is a hint, so that any other
# installation serves too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(cglm REQUIRED IMPORTED_TARGET cglm)

find_path(SAGE_CGLTF_INCLUDE_DIR cgltf.h PATHS "${SAGE_DEPS_DIR}/src/meshoptimizer/extern" REQUIRED)
add_library(sage::cgltf INTERFACE IMPORTED)
target_include_directories(sage::cgltf INTERFACE "${SAGE_CGLTF_INCLUDE_DIR}")

find_package(Jolt CONFIG REQUIRED HINTS "${SAGE_DEPS_DIR}/jolt")

# Jolt::Jolt picks its defines by our build type, but they must be those of the build type it was made with,
# or the class layouts differ and it aborts. Its AVX2 flags stay on the C++ adapter, so that the C code
# around it runs on any processor and can say when AVX2 is missing.
function(sage_adapt_jolt)
    get_target_property(built_as Jolt::Jolt IMPORTED_CONFIGURATIONS)
    list(GET built_as 0 built_as)
    get_target_property(defines Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    string(REGEX MATCHALL "\\$<CONFIG:[^>]*>" conditions "${defines}")
    foreach(condition IN LISTS conditions)
        string(TOUPPER "${condition}" upper)
        if(upper MATCHES "[:,]${built_as}[,>]")
            string(REPLACE "${condition}" 1 defines "${defines}")
        else()
            string(REPLACE "${condition}" 0 defines "${defines}")
        endif()
    endforeach()
    get_target_property(options Jolt::Jolt INTERFACE_COMPILE_OPTIONS)
    if(NOT options)
        set(options "")
    endif()
    set_target_properties(Jolt::Jolt PROPERTIES
        INTERFACE_COMPILE_DEFINITIONS "$<$<COMPILE_LANGUAGE:CXX>:${defines}>"
        INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:${options};-fno-rtti>")
endfunction()
sage_adapt_jolt()
