pkg_check_modules(gles REQUIRED IMPORTED_TARGET glesv2)
sage_add_part(render ON sage::engine LINK PkgConfig::gles PkgConfig::cglm PkgConfig::stb)

# The tests draw into a context of their own, with no window.
if(TARGET render_testing)
    pkg_check_modules(egl REQUIRED IMPORTED_TARGET egl)
    target_link_libraries(render_testing INTERFACE PkgConfig::egl)
endif()
