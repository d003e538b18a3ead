sage_add_game(arena APP arena_app)
