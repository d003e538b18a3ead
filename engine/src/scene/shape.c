#include <sage/core.h>
#include <sage/physics.h>

SAGE_ENUM(sage_shape_kind, SAGE_CALLED(SAGE_SHAPE_BOX, "box"), SAGE_CALLED(SAGE_SHAPE_SPHERE, "sphere"),
          SAGE_CALLED(SAGE_SHAPE_CAPSULE, "capsule"), SAGE_CALLED(SAGE_SHAPE_CYLINDER, "cylinder"),
          SAGE_CALLED(SAGE_SHAPE_HULL, "hull"), SAGE_CALLED(SAGE_SHAPE_MESH, "mesh"),
          SAGE_CALLED(SAGE_SHAPE_COMPOUND, "compound"));
SAGE_STRUCT(sage_shape, SAGE_TYPED(kind, sage_shape_kind), size, center, rotation, geometry);
