sage_add_program(pasture ON sage::engine)
