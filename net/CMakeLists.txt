find_package(Threads REQUIRED)
pkg_check_modules(enet REQUIRED IMPORTED_TARGET libenet)
pkg_check_modules(websockets REQUIRED IMPORTED_TARGET libwebsockets)
sage_add_part(net ON sage::engine LINK PkgConfig::enet PkgConfig::websockets PkgConfig::jansson Threads::Threads)
