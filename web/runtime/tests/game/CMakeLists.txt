sage_add_game(probe APP probe_app)
