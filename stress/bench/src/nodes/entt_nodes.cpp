// The node rows' work with EnTT. A node is two components, so that a move touches only its transform.
#include "nodes/nodes.h"

#include <algorithm>
#include <array>
#include <entt/entity/registry.hpp>
#include <vector>
#include <xxhash.h>

namespace
{

struct Velocity {
    sage_vec3 value;
};

struct Rest {
    std::array<uint8_t, sizeof(sage_node_state) - sizeof(sage_transform)> bytes;
};

constexpr size_t page_size = entt::component_traits<sage_transform>::page_size;

class Nodes
{
  public:
    Nodes(nodes_work work, bool grouped, size_t n) : work(work), grouped(grouped), handles(n)
    {
        if (grouped) registry.group<sage_transform, Velocity>();
        for (size_t i = 0; i < n; i++) {
            handles[i] = registry.create();
            transforms.emplace(handles[i], sage_transform{nodes_start(i), {0, 0, 0, 1}, {1, 1, 1}});
            rests.emplace(handles[i]);
            if (work == NODES_MOVE) velocities.emplace(handles[i], Velocity{nodes_velocity(i)});
        }
        if (work == NODES_ROLL_BACK) snapshot(copies[0]);
    }

    void step_idly()
    {
        tick++;
        for (size_t nth = 0; nth < nodes_moving(handles.size()); nth++) {
            sage_vec3 &position = transforms.get(handles[nodes_pick(tick, nth, handles.size())]).position;
            position = nodes_moved(position, nodes_velocity(nth));
        }
    }

    void run()
    {
        if (work == NODES_MOVE) move();
        if (work == NODES_HASH) hash();
        if (work != NODES_ROLL_BACK) return;
        restore(copies[0]);
        for (size_t i = 1; i <= NODES_ROLLBACK_STEPS; i++) {
            step_idly();
            snapshot(copies[i]);
        }
        // As in a match, the next frame goes back to a tick that is one later.
        std::rotate(copies.begin(), copies.begin() + 1, copies.end());
    }

    uint64_t checksum() const
    {
        uint64_t sum = 0;
        for (entt::entity handle : handles) sum = nodes_fold(sum, transforms.get(handle).position);
        return sum;
    }

  private:
    struct Copy {
        uint64_t tick;
        std::vector<sage_transform> transforms;
        std::vector<Rest> rests;
    };

    template <typename Visit> void each_page(Visit visit) const
    {
        for (size_t first = 0; first < handles.size(); first += page_size)
            visit(first / page_size, first, std::min(page_size, handles.size() - first));
    }

    void move()
    {
        if (grouped) {
            registry.group<sage_transform, Velocity>().each([](sage_transform &at, const Velocity &velocity) {
                at.position = nodes_moved(at.position, velocity.value);
            });
            return;
        }
        each_page([this](size_t page, size_t, size_t count) {
            sage_transform *__restrict at = transforms.raw()[page];
            const Velocity *__restrict velocity = velocities.raw()[page];
            for (size_t i = 0; i < count; i++)
                at[i].position = nodes_moved(at[i].position, velocity[i].value);
        });
    }

    void hash()
    {
        each_page([this](size_t page, size_t, size_t count) {
            hashed = XXH3_64bits_withSeed(transforms.raw()[page], count * sizeof(sage_transform), hashed);
            hashed = XXH3_64bits_withSeed(rests.raw()[page], count * sizeof(Rest), hashed);
        });
    }

    void snapshot(Copy &copy) const
    {
        copy.tick = tick;
        copy.transforms.resize(handles.size());
        copy.rests.resize(handles.size());
        each_page([&](size_t page, size_t first, size_t count) {
            std::copy_n(transforms.raw()[page], count, &copy.transforms[first]);
            std::copy_n(rests.raw()[page], count, &copy.rests[first]);
        });
    }

    void restore(const Copy &copy)
    {
        tick = copy.tick;
        each_page([&](size_t page, size_t first, size_t count) {
            std::copy_n(&copy.transforms[first], count, transforms.raw()[page]);
            std::copy_n(&copy.rests[first], count, rests.raw()[page]);
        });
    }

    nodes_work work;
    bool grouped;
    std::vector<entt::entity> handles;
    entt::registry registry;
    entt::registry::storage_for_type<sage_transform> &transforms = registry.storage<sage_transform>();
    entt::registry::storage_for_type<Rest> &rests = registry.storage<Rest>();
    entt::registry::storage_for_type<Velocity> &velocities = registry.storage<Velocity>();
    std::array<Copy, NODES_ROLLBACK_STEPS + 1> copies{};
    uint64_t tick = 0, hashed = 0;
};

} // namespace

void *nodes_entt_create(const bench_row *row, const bench_variant *variant, size_t n)
{
    return new Nodes(*static_cast<const nodes_work *>(row->config), variant->config != nullptr, n);
}

void nodes_entt_step(void *subject)
{
    static_cast<Nodes *>(subject)->step_idly();
}

void nodes_entt_run(void *subject)
{
    static_cast<Nodes *>(subject)->run();
}

uint64_t nodes_entt_checksum(void *subject)
{
    return static_cast<Nodes *>(subject)->checksum();
}

void nodes_entt_destroy(void *subject)
{
    delete static_cast<Nodes *>(subject);
}
