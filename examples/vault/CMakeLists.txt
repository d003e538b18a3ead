sage_add_game(vault APP vault_app RECORDING win.rec)

# The autopilot makes the bundled recording (see `make recording`), and a snapshot for the browser's tests.
if(TARGET vault)
    foreach(tool record midgame)
        add_executable(vault-${tool} tests/${tool}.c tests/support/autopilot.c)
        sage_configure_target(vault-${tool})
        target_include_directories(vault-${tool} PRIVATE tests/support)
        target_link_libraries(vault-${tool} PRIVATE vault_code)
    endforeach()
endif()
