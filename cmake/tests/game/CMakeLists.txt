# A game outside SAGE's tree, for scripts/checks/package and scripts/checks/subproject.
cmake_minimum_required(VERSION 3.25)
project(drop C)

if(SAGE_URL)
    include(FetchContent)
    FetchContent_Declare(sage GIT_REPOSITORY "${SAGE_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(sage)
else()
    find_package(sage 1 REQUIRED COMPONENTS desktop net ${ALSO})
endif()
sage_add_game(drop APP drop_app)
