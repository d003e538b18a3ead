sage_add_part(net ON sage::engine LINK PkgConfig::enet PkgConfig::websockets PkgConfig::jansson Threads::Threads)
