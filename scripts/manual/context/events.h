extern sage_bus *bus;
