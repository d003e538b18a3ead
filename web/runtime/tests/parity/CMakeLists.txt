sage_add_game(parity APP parity_app)
