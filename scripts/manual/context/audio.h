extern sage_engine *engine;
typedef struct Gun Gun;
SAGE_DECLARE_ACTION(fire);
