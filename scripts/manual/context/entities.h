extern sage_sim *sim;
void patrol(sage_entity self);
void howl(sage_entity self);
void chase(sage_entity self);
bool sees_hero(sage_entity self);
