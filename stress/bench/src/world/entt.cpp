// The rows' work with EnTT, in each style that could be the fastest.
#include "world/world.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <entt/entity/registry.hpp>
#include <entt/entity/snapshot.hpp>
#include <entt/signal/dispatcher.hpp>
#include <span>
#include <vector>
#include <xxhash.h>

namespace
{

using entt::entity;

constexpr size_t page_size = entt::component_traits<Motion>::page_size;

struct ClassTag {
};
struct Marked {
};

struct TargetedHit {
    entity sender, target;
    Hit hit;
};

template <int Type> struct Signal {
    Hit hit;
};

// Copies each value to or from a buffer that was sized beforehand.
struct Writer {
    std::byte *cursor;
    template <typename T> void operator()(const T &value)
    {
        std::memcpy(cursor, &value, sizeof value);
        cursor += sizeof value;
    }
};

struct Reader {
    const std::byte *cursor;
    template <typename T> void operator()(T &value)
    {
        std::memcpy(&value, cursor, sizeof value);
        cursor += sizeof value;
    }
};

struct PageCopy {
    std::vector<Motion> motions;
    std::vector<Health> healths;
};

// Calls visit(page, count) for each page of a pool of that size.
template <typename Visit> void each_page(size_t size, Visit visit)
{
    for (size_t first = 0; first < size; first += page_size)
        visit(first / page_size, std::min(page_size, size - first));
}

void hear_broadcast(Health &health, const Hit &hit)
{
    take_hit(&health, &hit);
}

template <int Type> void hear_signal(uint64_t &total, const Signal<Type> &signal)
{
    note_signal(&total, &signal.hit);
}

class World
{
  public:
    World(const Scenario &scenario, int style, std::span<entity> handles) : style(style), handles(handles)
    {
        if (style == ENTT_GROUP || style == ENTT_FUSED) (void)registry.group<Motion, Health>();
        for (size_t i = 0; i < handles.size(); i++) add(scenario, i);
        if (scenario.targeted) {
            for (size_t i = 0; i < handles.size(); i++)
                targets.push_back(handles[recruit(&scenario, i, handles.size()).target]);
            dispatcher.sink<TargetedHit>().connect<&World::deliver>(*this);
        }
        if (scenario.broadcast) connect_every_entity();
        if (scenario.signals) connect_listeners<0, 1, 2, 3>();
    }

    void read(size_t index, Motion *motion, Health *health) const
    {
        *motion = motions.get(handles[index]);
        *health = healths.get(handles[index]);
    }

    void step()
    {
        switch (style) {
        case ENTT_VIEWS:
            registry.view<Motion>().each([](Motion &motion) { integrate(&motion, STEP_SECONDS); });
            registry.view<Health>().each([](Health &health) { regenerate(&health, STEP_SECONDS); });
            break;
        case ENTT_GROUP:
            registry.group<Motion, Health>().each([](Motion &motion, Health &health) {
                integrate(&motion, STEP_SECONDS);
                regenerate(&health, STEP_SECONDS);
            });
            break;
        case ENTT_STORAGE:
        case ENTT_PAGE_COPIES: step_pages(); break;
        case ENTT_FUSED: step_pages_together(); break;
        default: step_scripts();
        }
    }

    void send_hits()
    {
        for (size_t i = 0; i < handles.size(); i++)
            dispatcher.enqueue(TargetedHit{handles[i], targets[i], hit_number(i)});
        dispatcher.update<TargetedHit>();
    }

    void broadcast()
    {
        for (size_t i = 0; i < BROADCASTS; i++) dispatcher.enqueue(hit_number(i));
        dispatcher.update<Hit>();
    }

    uint64_t signal()
    {
        static_assert(SIGNAL_TYPES == 4);
        for (size_t i = 0; i < handles.size(); i++) {
            switch (i % SIGNAL_TYPES) {
            case 0: dispatcher.enqueue(Signal<0>{hit_number(i)}); break;
            case 1: dispatcher.enqueue(Signal<1>{hit_number(i)}); break;
            case 2: dispatcher.enqueue(Signal<2>{hit_number(i)}); break;
            default: dispatcher.enqueue(Signal<3>{hit_number(i)});
            }
        }
        dispatcher.update();
        uint64_t total = 0;
        for (uint64_t count : heard) total += count;
        return total;
    }

    void replace(std::span<const uint32_t> indices)
    {
        const Motion motion = FRESH_MOTION;
        const Health health = FRESH_HEALTH;
        if (style == ENTT_VIEWS || style == ENTT_GROUP) {
            for (uint32_t index : indices) registry.destroy(handles[index]);
            for (uint32_t index : indices) {
                handles[index] = registry.create();
                registry.emplace<Motion>(handles[index], motion);
                registry.emplace<Health>(handles[index], health);
            }
            return;
        }
        batch.resize(indices.size());
        for (size_t i = 0; i < indices.size(); i++) batch[i] = handles[indices[i]];
        motions.erase(batch.begin(), batch.end());
        healths.erase(batch.begin(), batch.end());
        entities.erase(batch.begin(), batch.end());
        entities.generate(batch.begin(), batch.end());
        motions.insert(batch.begin(), batch.end(), motion);
        healths.insert(batch.begin(), batch.end(), health);
        for (size_t i = 0; i < indices.size(); i++) handles[indices[i]] = batch[i];
    }

    void snapshot(size_t slot)
    {
        if (style == ENTT_PAGE_COPIES) return copy_pages_out(page_copies[slot]);
        constexpr size_t header = 4 * sizeof(entity);
        slots[slot].resize(header + entities.size() * (3 * sizeof(entity) + sizeof(Motion) + sizeof(Health)));
        Writer writer{slots[slot].data()};
        entt::snapshot{registry}.get<entity>(writer).get<Motion>(writer).get<Health>(writer);
    }

    void restore(size_t slot)
    {
        if (style == ENTT_PAGE_COPIES) return copy_pages_in(page_copies[slot]);
        motions.clear();
        healths.clear();
        entities.clear();
        Reader reader{slots[slot].data()};
        entt::snapshot_loader{registry}.get<entity>(reader).get<Motion>(reader).get<Health>(reader);
    }

    uint64_t sum_tagged()
    {
        uint64_t total = 0;
        if (style == ENTT_VIEWS)
            registry.view<Marked, Health>().each([&](const Health &health) { note_tagged(&total, &health); });
        else
            for (entity found : static_cast<const entt::sparse_set &>(registry.storage<Marked>()))
                note_tagged(&total, &healths.get(found));
        return total;
    }

    uint64_t hash() const
    {
        uint64_t hash = XXH3_64bits(motions.data(), motions.size() * sizeof(entity));
        each_page(motions.size(), [&](size_t page, size_t count) {
            hash = XXH3_64bits_withSeed(motions.raw()[page], count * sizeof(Motion), hash);
            hash = XXH3_64bits_withSeed(healths.raw()[page], count * sizeof(Health), hash);
        });
        return hash;
    }

  private:
    void add(const Scenario &scenario, size_t index)
    {
        const Recruit made = recruit(&scenario, index, handles.size());
        const entity added = handles[index] = registry.create();
        motions.emplace(added, made.motion);
        healths.emplace(added, made.health);
        if (scenario.classes > 1) registry.storage<ClassTag>(made.class_index).emplace(added);
        if (style == ENTT_SCRIPTS) registry.emplace<const Script *>(added, script_of_class(made.class_index));
        if (made.tagged) registry.emplace<Marked>(added);
    }

    void step_pages()
    {
        each_page(motions.size(), [pages = motions.raw()](size_t page, size_t count) {
            for (Motion &motion : std::span(pages[page], count)) integrate(&motion, STEP_SECONDS);
        });
        each_page(healths.size(), [pages = healths.raw()](size_t page, size_t count) {
            for (Health &health : std::span(pages[page], count)) regenerate(&health, STEP_SECONDS);
        });
    }

    void step_pages_together()
    {
        each_page(registry.group<Motion, Health>().size(), [this](size_t page, size_t count) {
            Motion *__restrict motion = motions.raw()[page];
            Health *__restrict health = healths.raw()[page];
            for (size_t i = 0; i < count; i++) {
                integrate(&motion[i], STEP_SECONDS);
                regenerate(&health[i], STEP_SECONDS);
            }
        });
    }

    void step_scripts()
    {
        // Nothing is removed in this row, so all three pools are in insertion order.
        auto &scripts = registry.storage<const Script *>();
        each_page(scripts.size(), [&](size_t page, size_t count) {
            const Script *const *script = scripts.raw()[page];
            Motion *motion = motions.raw()[page];
            Health *health = healths.raw()[page];
            for (size_t i = 0; i < count; i++) {
                script[i]->move(&motion[i], STEP_SECONDS);
                script[i]->heal(&health[i], STEP_SECONDS);
            }
        });
    }

    void copy_pages_out(PageCopy &copy) const
    {
        copy.motions.resize(motions.size());
        copy.healths.resize(healths.size());
        each_page(motions.size(), [&](size_t page, size_t count) {
            std::copy_n(motions.raw()[page], count, &copy.motions[page * page_size]);
            std::copy_n(healths.raw()[page], count, &copy.healths[page * page_size]);
        });
    }

    void copy_pages_in(const PageCopy &copy)
    {
        each_page(motions.size(), [&](size_t page, size_t count) {
            std::copy_n(&copy.motions[page * page_size], count, motions.raw()[page]);
            std::copy_n(&copy.healths[page * page_size], count, healths.raw()[page]);
        });
    }

    void deliver(const TargetedHit &event)
    {
        if (healths.contains(event.target)) take_hit(&healths.get(event.target), &event.hit);
    }

    // Connecting scans a signal's listeners, which would take minutes for a million. They are spread over
    // many signals, which costs nothing measurable on delivery.
    void connect_every_entity()
    {
        constexpr size_t listeners_each = 500;
        audiences.resize(handles.size() / listeners_each + 1);
        for (size_t i = 0; i < handles.size(); i++)
            entt::sink{audiences[i / listeners_each]}.connect<&hear_broadcast>(healths.get(handles[i]));
        dispatcher.sink<Hit>().connect<&World::publish>(*this);
    }

    void publish(const Hit &hit)
    {
        for (auto audience = audiences.rbegin(); audience != audiences.rend(); ++audience)
            audience->publish(hit);
    }

    // EnTT has no patterns, so each listener connects to each type.
    template <int... Types> void connect_listeners()
    {
        for (uint64_t &total : heard)
            (dispatcher.sink<Signal<Types>>().template connect<&hear_signal<Types>>(total), ...);
    }

    int style;
    std::span<entity> handles;
    entt::registry registry;
    entt::registry::storage_for_type<entity> &entities = registry.storage<entity>();
    entt::registry::storage_for_type<Motion> &motions = registry.storage<Motion>();
    entt::registry::storage_for_type<Health> &healths = registry.storage<Health>();
    entt::dispatcher dispatcher;
    std::vector<entity> targets, batch;
    std::vector<entt::sigh<void(const Hit &)>> audiences;
    std::array<std::vector<std::byte>, SNAPSHOT_SLOTS> slots;
    std::array<PageCopy, SNAPSHOT_SLOTS> page_copies;
    std::array<uint64_t, SIGNAL_LISTENERS> heard{};
};

// A member function of World as a C callback.
template <auto Member, typename... Arguments> auto call(void *world, Arguments... arguments)
{
    return (static_cast<World *>(world)->*Member)(arguments...);
}

void *create(const Scenario *scenario, int style, size_t n, void *handles)
{
    return new World(*scenario, style, {static_cast<entity *>(handles), n});
}

void destroy(void *world)
{
    delete static_cast<World *>(world);
}

void replace(void *world, const uint32_t *indices, size_t count)
{
    static_cast<World *>(world)->replace({indices, count});
}

} // namespace

const WorldKind entt_world = {
    .create = create,
    .destroy = destroy,
    .read = call<&World::read, size_t, Motion *, Health *>,
    .step = call<&World::step>,
    .send_hits = call<&World::send_hits>,
    .broadcast = call<&World::broadcast>,
    .signal = call<&World::signal>,
    .replace = replace,
    .snapshot = call<&World::snapshot, size_t>,
    .restore = call<&World::restore, size_t>,
    .sum_tagged = call<&World::sum_tagged>,
    .hash = call<&World::hash>,
};
