# The check that no operation is quadratic: make scaling
sage_add_program(sage-scaling ON sage::core sage::engine sage::render)
