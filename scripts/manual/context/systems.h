extern const sage_class Boat;
