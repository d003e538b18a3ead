sage_add_game(engine APP sg_empty_app)

# The same with hot reload, which only the Vite plugin's dev server hands out.
sage_add_game(engine_dev APP sg_empty_app)
target_link_options(engine_dev_wasm PRIVATE "@${support}/reload-options.txt")
set_property(TARGET engine_dev_wasm APPEND PROPERTY LINK_DEPENDS "${support}/reload-options.txt")
