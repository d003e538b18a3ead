# Builds in SAGE's tree, and alone against an installed SAGE.
if(NOT COMMAND sage_add_game)
    cmake_minimum_required(VERSION 3.25)
    project(sandbox C)
    find_package(sage 1 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
elseif(EMSCRIPTEN)
    # In the tree, sandbox-web is built only when it is asked for.
    set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

sage_add_game(sandbox APP sandbox_app)
