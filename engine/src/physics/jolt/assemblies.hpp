// What joints need before and after each of Jolt's steps.
#ifndef SG_PHYSICS_JOLT_ASSEMBLIES_HPP
#define SG_PHYSICS_JOLT_ASSEMBLIES_HPP

#include "physics/jolt/direct_solver.hpp"

#include <memory>

namespace sg_jolt
{

// Between steps, all of it follows from the world's joints.
class Assemblies
{
  public:
    // After any change to the joints.
    void forget()
    {
        groups.clear();
    }
    // Chooses a solver for each assembly that is awake.
    void before_update(World &world, float dt);
    // Takes the direct solvers out, records the joints' loads, and keeps working motors awake.
    void after_update(World &world, float dt);

  private:
    struct Group {
        Assembly assembly;
        std::unique_ptr<DirectSolver> solver; // made when first needed
        Ref<Constraint> constraint;           // of the solver, during a step that uses it
        bool awake = false, direct = false;
        uint iterations = 0;
    };
    void find_groups(World &world);
    void add_constraints(World &world);
    void choose_solver(World &world, Group &group, float dt);

    Array<Group> groups;
    Array<float> positions;  // of the world's motored joints, before the step
    Array<float> neighbours; // scratch: a mass for each body of a group
};

} // namespace sg_jolt

#endif
