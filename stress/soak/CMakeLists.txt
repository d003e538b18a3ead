# `make soak`. Nothing else builds it, but a build with tests gives the linter its flags.
if(NOT SAGE_BUILD_TESTS AND NOT (EMSCRIPTEN AND PROJECT_IS_TOP_LEVEL))
    return()
endif()

# Its own files, beside some of Vault's and the fuzzer's.
set(assets "${CMAKE_CURRENT_BINARY_DIR}/assets")
set(vault "${PROJECT_SOURCE_DIR}/examples/vault/assets")
file(GLOB files CONFIGURE_DEPENDS assets/*)
foreach(file IN LISTS files ITEMS "${PROJECT_SOURCE_DIR}/stress/fuzz/seeds/room.gltf" "${vault}/hero.glb"
        "${vault}/sounds/hum.wav" "${vault}/sounds/zap.wav" "${vault}/sounds/plate.wav" "${vault}/sounds/music.wav")
    cmake_path(GET file FILENAME name)
    configure_file("${file}" "${assets}/${name}" COPYONLY)
endforeach()

sage_add_game(soak APP soak_app ASSETS "${assets}")
if(TARGET soak AND NOT EMSCRIPTEN)
    pkg_check_modules(gles REQUIRED IMPORTED_TARGET glesv2)
    pkg_check_modules(openal REQUIRED IMPORTED_TARGET openal)
    target_link_libraries(soak PRIVATE PkgConfig::gles PkgConfig::openal)
    sage_use_internals(soak PRIVATE)
endif()
