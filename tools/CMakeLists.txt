sage_add_program(sage ON sage::desktop LINK PkgConfig::jansson PkgConfig::stb)

if(TARGET sage_test_commands)
    target_compile_definitions(sage_test_commands PRIVATE SAGE_DEBUG_TOOLS=$<BOOL:${SAGE_DEBUG_TOOLS}>)
endif()
