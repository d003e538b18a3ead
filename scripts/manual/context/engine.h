extern sage_error error;
extern sage_sim *sim;
extern sage_entity cart;
extern float yaw;
extern const sage_game my_game;
extern const sage_binding bindings[];
SAGE_DECLARE_BEHAVIOR(spin, sage_none);
SAGE_DECLARE_ACTION(rewind_time);

typedef struct {
    int rows;
} Maze;
sage_status add_row(sage_scene *scene, int row, sage_error *error);
