sage_add_part(desktop ON sage::host sage::render
    LINK PkgConfig::sdl PkgConfig::gles PkgConfig::openal PkgConfig::sndfile PkgConfig::stb)

# The desktop uses nothing of it, but whoever links or finds the desktop is promised sage_headless_main too.
target_link_libraries(sage_desktop INTERFACE sage::headless)
set_property(TARGET sage_desktop APPEND PROPERTY SAGE_LOWER_PARTS headless)

if(SAGE_BUILD_TESTS)
    target_link_libraries(desktop_testing INTERFACE headless_testing) # for its game
endif()
