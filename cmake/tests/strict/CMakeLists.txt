# A game with a build of its own around sage_add_game, for scripts/checks/dev: strict warnings, targets named after
# the game, a generated header, and libraries that use the engine and ask for no position independence.
cmake_minimum_required(VERSION 3.25)
project(strict C)
find_package(sage 1 REQUIRED)

add_library(strict_rules STATIC parts/rules.c)
target_link_libraries(strict_rules PRIVATE sage::engine strict_live)
sage_add_game(strict APP strict_app LINK strict_rules)
target_compile_options(strict_game PRIVATE -Werror -Wall -Wextra -Wmissing-prototypes)
add_library(strict_live STATIC parts/tally.c)

add_custom_target(strict-dev COMMAND "${CMAKE_COMMAND}" -E touch made.h)
add_dependencies(strict_game strict-dev)
target_compile_options(strict_game PRIVATE "--include=${PROJECT_BINARY_DIR}/made.h")
