# A shared library for each part, from the objects of its static one. Installed, it has the same sage:: name.
foreach(part IN LISTS SAGE_PARTS)
    set(static sage_${part})
    set(shared sage_${part}_shared)
    add_library(${shared} SHARED $<TARGET_OBJECTS:${static}>)
    add_dependencies(${shared} ${static})
    sage_configure_target(${shared})
    # Descriptors grow in minor versions, which a program built before them would not know.
    set_target_properties(${shared} PROPERTIES OUTPUT_NAME ${static} EXPORT_NAME ${part} LINKER_LANGUAGE C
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
endforeach()

if(TARGET sage_engine_shared)
    set_target_properties(sage_engine_shared PROPERTIES LINKER_LANGUAGE CXX)
endif()
