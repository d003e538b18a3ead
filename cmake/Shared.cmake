# A shared library for each part, from the objects of its static one. Installed, it has the same sage:: name.
function(sg_add_shared name part objects)
    set(static sage_${part})
    set(shared sage_${name}_shared)
    add_library(${shared} SHARED "${objects}")
    add_dependencies(${shared} ${static})
    sage_configure_target(${shared})
    # Descriptors grow in minor versions, which a program built before them would not know.
    set_target_properties(${shared} PROPERTIES OUTPUT_NAME sage_${name} EXPORT_NAME ${name} LINKER_LANGUAGE C
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        INSTALL_RPATH "$ORIGIN;$ORIGIN/sage" EXPORT_COMPILE_COMMANDS OFF)
    foreach(property INTERFACE_COMPILE_OPTIONS INTERFACE_COMPILE_FEATURES)
        get_property(value TARGET ${static} PROPERTY ${property})
        set_property(TARGET ${shared} PROPERTY ${property} ${value})
    endforeach()

    get_property(lower TARGET ${static} PROPERTY SAGE_LOWER_PARTS)
    get_property(libraries TARGET ${static} PROPERTY SAGE_LIBRARIES)
    list(TRANSFORM lower REPLACE ".+" "sage_\\0_shared")
    list(TRANSFORM libraries REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
    target_link_libraries(${shared} PUBLIC ${lower} m PRIVATE ${libraries})
    target_link_options(${shared} PRIVATE LINKER:--no-undefined LINKER:--as-needed)
endfunction()

# A bundle holds these, so they leave hot reload out. `make dev` loads a copy of the engine that has it.
foreach(part IN LISTS SAGE_PARTS)
    sg_add_shared(${part} ${part} "$<FILTER:$<TARGET_OBJECTS:sage_${part}>,EXCLUDE,/src/reload/[^/]*$>")
endforeach()
if(TARGET sage_engine)
    sg_add_shared(dev_engine engine "$<TARGET_OBJECTS:sage_engine>")
    set_target_properties(sage_engine_shared sage_dev_engine_shared PROPERTIES LINKER_LANGUAGE CXX)
endif()
