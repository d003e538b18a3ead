extern sage_sim *sim;
extern sage_entity self, bridge;
extern sage_vec3 eye, forward;
SAGE_DECLARE_ACTION(move);
SAGE_DECLARE_ACTION(jump);

typedef struct {
    float speed;
} Player;
typedef struct {
    int32_t amount;
} Damage;
SAGE_DECLARE_EVENT(damage, Damage);
