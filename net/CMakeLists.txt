sage_add_part(net ON sage::engine)
