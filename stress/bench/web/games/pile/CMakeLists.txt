set(SAGE_DEBUG_TOOLS OFF)
sage_add_game(bench_pile APP bench_pile_app)
