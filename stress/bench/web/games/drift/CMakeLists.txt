set(SAGE_DEBUG_TOOLS OFF)
sage_add_game(bench_drift APP bench_drift_app)
