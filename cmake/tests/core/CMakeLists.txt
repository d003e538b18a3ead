# A program on the core alone, outside SAGE's tree. The checks put examples/hello/main.c beside this.
cmake_minimum_required(VERSION 3.25)
project(hello C)

set(SAGE_BUILD_ENGINE OFF)
if(SAGE_URL)
    include(FetchContent)
    FetchContent_Declare(sage GIT_REPOSITORY "${SAGE_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(sage)
else()
    find_package(sage 1 REQUIRED COMPONENTS core)
endif()
add_executable(hello main.c)
target_link_libraries(hello PRIVATE sage::core)
