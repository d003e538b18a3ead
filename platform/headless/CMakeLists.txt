sage_add_part(headless ON sage::engine LINK PkgConfig::jansson)
if(TARGET sage_headless)
    target_compile_definitions(sage_headless PRIVATE SAGE_DEBUG_TOOLS=$<BOOL:${SAGE_DEBUG_TOOLS}>)
endif()
