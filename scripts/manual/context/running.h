extern const sage_app my_app;
