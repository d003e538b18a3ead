pkg_check_modules(sdl REQUIRED IMPORTED_TARGET sdl2)
pkg_check_modules(gles REQUIRED IMPORTED_TARGET glesv2)
pkg_check_modules(openal REQUIRED IMPORTED_TARGET openal)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
sage_add_part(desktop ON sage::headless sage::render
    LINK PkgConfig::sdl PkgConfig::gles PkgConfig::openal PkgConfig::sndfile PkgConfig::stb)
