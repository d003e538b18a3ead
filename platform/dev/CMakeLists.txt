# The host of `make dev`. It is no part, so that no shared library holds it: only a game's sage-dev-<name>
# links it, and `sage check` for its builder.
sage_find_sources(sources src)
add_library(sage_dev_host STATIC ${sources})
add_library(sage::dev_host ALIAS sage_dev_host)
sage_configure_target(sage_dev_host)
set_target_properties(sage_dev_host PROPERTIES EXPORT_NAME dev_host)
set_property(GLOBAL APPEND PROPERTY SAGE_INTERNAL_FOLDERS "${CMAKE_CURRENT_SOURCE_DIR}/internal")
target_include_directories(sage_dev_host PRIVATE internal $<TARGET_PROPERTY:sage_desktop,INCLUDE_DIRECTORIES>)
sage_add_tests(dev LINK sage::dev_host sage::desktop SUPPORT sage::core)
