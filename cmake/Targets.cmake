# How the project's libraries, programs and tests are declared. Sources are found by their place in the tree.
include_guard(GLOBAL)

option(SAGE_BUILD_TESTS "Build the tests, which need cmocka" OFF)
option(SAGE_WARNINGS_AS_ERRORS "Fail on a warning in the project's own code" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
    find_program(SAGE_CCACHE ccache)
    if(SAGE_CCACHE AND NOT EMSCRIPTEN AND NOT CMAKE_C_COMPILER_LAUNCHER)
        set(CMAKE_C_COMPILER_LAUNCHER "${SAGE_CCACHE}")
        set(CMAKE_CXX_COMPILER_LAUNCHER "${SAGE_CCACHE}")
    endif()
endif()

if(SAGE_BUILD_TESTS)
    enable_testing()
    find_package(Threads REQUIRED)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()

# Language level, warnings and visibility of the project's own code.
function(sage_configure_target target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
        CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
        COMPILE_WARNING_AS_ERROR ${SAGE_WARNINGS_AS_ERRORS})
    if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wvla -fno-math-errno
            $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
    endif()
    # The core is ISO C. Everything else may use POSIX.
    if(NOT target STREQUAL "sage_core")
        target_compile_definitions(${target} PRIVATE _DEFAULT_SOURCE _XOPEN_SOURCE=700)
    endif()
endfunction()

# Sets `result` to the C and C++ sources under `folder`.
function(sage_find_sources result folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.c" "${folder}/*.cpp")
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# sage_add_part(<name> [ON <lower part>...] [LINK <library>...])
# Makes sage::<name> from src/, with include/ public and src/ private, and its tests. It sees the headers of
# the parts it stands on and no others. Makes nothing if src/ is empty or a lower part was left out.
function(sage_add_part name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ON;LINK")
    sage_find_sources(sources src)
    if(NOT sources)
        return()
    endif()
    foreach(lower IN LISTS arg_ON)
        if(NOT TARGET ${lower})
            return()
        endif()
    endforeach()
    add_library(sage_${name} ${sources})
    add_library(sage::${name} ALIAS sage_${name})
    sage_configure_target(sage_${name})
    set_target_properties(sage_${name} PROPERTIES EXPORT_NAME ${name})
    target_include_directories(sage_${name}
        PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" PRIVATE src)
    target_link_libraries(sage_${name} PUBLIC ${arg_ON} PRIVATE ${arg_LINK})
    sage_add_tests(${name} LINK sage::${name} ${arg_LINK} SUPPORT ${arg_ON})
endfunction()

# sage_add_program(<name> ON <part>... [LINK <library>...])
# Makes bin/<name> from this folder's sources. All but main.c also form the library <name>_code, which the
# tests link. Makes nothing if one of the parts was left out.
function(sage_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ON;LINK")
    foreach(part IN LISTS arg_ON)
        if(NOT TARGET ${part})
            return()
        endif()
    endforeach()
    sage_find_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}")
    file(GLOB_RECURSE elsewhere tests/* web/*)
    list(REMOVE_ITEM sources ${elsewhere})
    set(entry ${sources})
    list(FILTER entry INCLUDE REGEX "/main\\.c$")
    list(REMOVE_ITEM sources ${entry})

    set(libraries ${arg_ON} ${arg_LINK})
    if(sources)
        add_library(${name}_code STATIC ${sources})
        sage_configure_target(${name}_code)
        target_include_directories(${name}_code PUBLIC . src)
        target_compile_definitions(${name}_code PUBLIC "SAGE_PROGRAM_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
        target_link_libraries(${name}_code PUBLIC ${libraries})
        set(libraries ${name}_code)
    endif()
    if(entry)
        add_executable(${name} ${entry})
        sage_configure_target(${name})
        target_compile_definitions(${name} PRIVATE "SAGE_PROGRAM_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
        target_link_libraries(${name} PRIVATE ${libraries})
    endif()
    sage_add_tests(${name} LINK ${libraries} SUPPORT ${arg_ON})
endfunction()

# sage_add_tests(<name> LINK <library>... SUPPORT <lower part>...)
# Each tests/test_<x>.c is the cmocka program <name>_test_<x>, and each tests/test_<x>.sh a script that finds
# the programs in $SAGE_BIN. Both run as the test <name>.<x>, in the folder's own build directory.
# tests/support/ is linked into the programs, here and in every part above.
function(sage_add_tests name)
    if(NOT SAGE_BUILD_TESTS)
        return()
    endif()
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;SUPPORT")
    list(TRANSFORM arg_SUPPORT REPLACE "^sage::(.*)" "\\1_testing")

    add_library(${name}_testing INTERFACE)
    target_include_directories(${name}_testing INTERFACE tests tests/support)
    set(needs ${arg_LINK} ${arg_SUPPORT} PkgConfig::cmocka Threads::Threads)
    sage_find_sources(support tests/support)
    if(support)
        add_library(${name}_support STATIC ${support})
        sage_configure_target(${name}_support)
        target_include_directories(${name}_support PRIVATE src tests tests/support)
        target_link_libraries(${name}_support PRIVATE ${needs})
        target_link_libraries(${name}_testing INTERFACE ${name}_support)
    endif()
    target_link_libraries(${name}_testing INTERFACE ${needs})

    file(GLOB_RECURSE files CONFIGURE_DEPENDS tests/test_*.c tests/test_*.cpp tests/test_*.sh)
    list(FILTER files EXCLUDE REGEX "/tests/support/")
    foreach(file IN LISTS files)
        cmake_path(GET file STEM stem)
        string(REGEX REPLACE "^test_" "${name}." test "${stem}")
        if(file MATCHES "\\.sh$")
            add_test(NAME ${test} COMMAND bash "${file}")
        else()
            add_executable(${name}_${stem} "${file}")
            sage_configure_target(${name}_${stem})
            set_target_properties(${name}_${stem} PROPERTIES
                RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
            target_include_directories(${name}_${stem} PRIVATE src)
            target_link_libraries(${name}_${stem} PRIVATE ${name}_testing)
            add_test(NAME ${test} COMMAND ${name}_${stem})
        endif()
        set_tests_properties(${test} PROPERTIES TIMEOUT 300
            ENVIRONMENT "SAGE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};SAGE_SOURCE=${PROJECT_SOURCE_DIR}")
    endforeach()
endfunction()
