sage_add_game(engine APP sg_empty_app)
