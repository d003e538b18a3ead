sage_add_part(desktop ON sage::headless sage::render
    LINK PkgConfig::sdl PkgConfig::gles PkgConfig::openal PkgConfig::sndfile PkgConfig::stb)
