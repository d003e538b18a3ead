sage_add_program(sage ON sage::desktop LINK PkgConfig::jansson PkgConfig::stb sage::dev_host ${CMAKE_DL_LIBS})

# `sage check` loads a game's code, which may call anything in the engine.
if(TARGET sage)
    set_target_properties(sage PROPERTIES ENABLE_EXPORTS ON
        LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,sage::engine,sage::core,sage_engine,sage_core")
endif()

if(TARGET sage_test_commands)
    target_compile_definitions(sage_test_commands PRIVATE SAGE_DEBUG_TOOLS=$<BOOL:${SAGE_DEBUG_TOOLS}>)
endif()

# The starter game is compiled here for the warnings and the linter. Only an installed SAGE can build it whole.
if(SAGE_BUILD_TESTS AND TARGET sage)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../templates/starter/*.c)
    add_library(starter_sources OBJECT ${sources})
    sage_configure_target(starter_sources)
    target_include_directories(starter_sources PRIVATE ../templates/starter/src)
    target_link_libraries(starter_sources PRIVATE sage::desktop)
endif()

if(SAGE_INSTALL AND TARGET sage)
    install(DIRECTORY ../templates/starter ../templates/typescript DESTINATION share/sage)
endif()
