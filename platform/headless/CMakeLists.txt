sage_add_part(headless ON sage::engine LINK PkgConfig::jansson)
