sage_add_part(host ON sage::engine LINK PkgConfig::jansson Threads::Threads)
target_compile_definitions(sage_host PRIVATE SAGE_DEBUG_TOOLS=$<BOOL:${SAGE_DEBUG_TOOLS}>)

# Linked into a program, this takes the place of the host's own tools.c, and so leaves the debug tools out.
add_library(sage_no_debug_tools STATIC src/tools.c)
add_library(sage::no_debug_tools ALIAS sage_no_debug_tools)
sage_configure_target(sage_no_debug_tools)
target_compile_definitions(sage_no_debug_tools PRIVATE SAGE_DEBUG_TOOLS=0)
target_include_directories(sage_no_debug_tools PRIVATE $<TARGET_PROPERTY:sage_host,INCLUDE_DIRECTORIES>)
