sage_add_game(probe APP probe_app)
if(TARGET probe-node)
    add_dependencies(probe-web probe-node)
endif()
