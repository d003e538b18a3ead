sage_add_part(render ON sage::engine LINK PkgConfig::gles PkgConfig::cglm PkgConfig::xxhash)

if(TARGET sage_render)
    include(../cmake/Embed.cmake)
    file(GLOB shaders CONFIGURE_DEPENDS src/shaders/*.glsl)
    foreach(shader IN LISTS shaders)
        cmake_path(GET shader STEM name)
        sage_embed(sage_render sg_glsl_${name} "${shader}")
    endforeach()
endif()

# The tests draw into a context of their own, with no window.
if(TARGET render_testing)
    pkg_check_modules(egl REQUIRED IMPORTED_TARGET egl)
    target_link_libraries(render_testing INTERFACE PkgConfig::egl)
    target_link_libraries(render_support PRIVATE PkgConfig::egl PkgConfig::stb)
endif()
