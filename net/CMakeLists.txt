sage_add_part(net ON sage::engine LINK PkgConfig::openssl PkgConfig::websockets PkgConfig::jansson Threads::Threads)
