find_package(EnTT CONFIG REQUIRED HINTS "${SAGE_DEPS_DIR}/entt")

# SAGE and its peers are compiled with the same flags: both sides get -ffp-contract=off from sage::core.
set(parts sage::core)
foreach(part sage::engine sage::net sage::desktop)
    if(TARGET ${part})
        list(APPEND parts ${part})
    endif()
endforeach()
sage_add_program(sage-bench ON ${parts} LINK EnTT::EnTT PkgConfig::jansson PkgConfig::xxhash)
