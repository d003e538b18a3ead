sage_add_program(hello ON sage::core)
