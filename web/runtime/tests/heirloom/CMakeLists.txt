# The game of the stored formats' fixtures, for formats.test.ts.
set(formats "${PROJECT_SOURCE_DIR}/platform/headless/tests/formats")
sage_add_game(heirloom APP heirloom_app ASSETS "${formats}/format_1")
target_include_directories(heirloom_game PRIVATE "${formats}")
