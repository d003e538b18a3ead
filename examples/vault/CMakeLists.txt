sage_add_game(vault APP vault_app RECORDING win.rec)

# The autopilot that makes the bundled recording: see `make recording`.
if(TARGET vault)
    add_executable(vault-record tests/record.c tests/support/autopilot.c)
    sage_configure_target(vault-record)
    target_include_directories(vault-record PRIVATE tests/support)
    target_link_libraries(vault-record PRIVATE vault_code)
endif()
