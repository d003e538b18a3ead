cmake_minimum_required(VERSION 3.25)
project(starter C)

# .sage is a link to the installed engine.
file(REAL_PATH .sage engine)
find_package(sage 1 REQUIRED HINTS "${engine}" NO_CMAKE_FIND_ROOT_PATH)

# Finds the sources, assets and tests by their place, so a new file needs no line here.
sage_add_game(starter APP game_app)
