sage_add_program(sage ON sage::desktop LINK PkgConfig::jansson PkgConfig::stb)
