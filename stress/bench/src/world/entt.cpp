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

// A component whose pool deletes in place.
template <typename State> struct Pinned : State {
    static constexpr bool in_place_delete = true;
};

struct PageCopy {
    std::vector<entity> ids, motion_ids, health_ids;
    size_t alive;
    std::vector<Motion> motions;
    std::vector<Health> healths;
};

// Calls visit(page, count) for each page of a pool of that size.
template <typename Visit> void each_page(size_t size, Visit visit)
{
    for (size_t first = 0; first < size; first += page_size)
        visit(first / page_size, std::min(page_size, size - first));
}

// Calls visit(index) wherever a set's ids differ from saved ones, among those that both have.
template <typename Visit>
void each_difference(const entt::sparse_set &set, std::span<const entity> saved, Visit visit)
{
    each_page(std::min(set.size(), saved.size()), [&](size_t page, size_t count) {
        const size_t first = page * page_size;
        if (std::memcmp(set.data() + first, &saved[first], count * sizeof(entity)) == 0) return;
        for (size_t i = first; i < first + count; i++)
            if (set.data()[i] != saved[i]) visit(i);
    });
}

void hear_broadcast(Health &health, const Hit &hit)
{
    take_hit(&health, &hit);
}

template <int Type> void hear_signal(uint64_t &total, const Signal<Type> &signal)
{
    note_signal(&total, &signal.hit);
}

template <typename MotionItem, typename HealthItem> class World
{
  public:
    World(const Scenario &scenario, int style, std::span<entity> handles) : style(style), handles(handles)
    {
        if constexpr (packed) {
            if (style & ENTT_GROUP) (void)registry.group<Motion, Health>();
            if (style & ENTT_TAG_GROUP) (void)registry.group<Health, Marked>();
        }
        for (unsigned i = 0; scenario.classes > 1 && i < scenario.classes; i++)
            classes.push_back(&registry.storage<ClassTag>(i));
        for (size_t i = 0; i < handles.size(); i++) add(scenario, i);
        if (scenario.targeted) {
            for (size_t i = 0; i < handles.size(); i++)
                targets.push_back(handles[recruit(&scenario, i, handles.size()).target]);
            dispatcher.sink<TargetedHit>().template connect<&World::deliver>(*this);
        }
        if (scenario.broadcast && style & BATCH_HANDLERS)
            dispatcher.sink<Hit>().template connect<&World::hit_everybody>(*this);
        else if (scenario.broadcast)
            connect_every_entity();
        if (scenario.signals) connect_listeners<0, 1, 2, 3>();
    }

    void read(size_t index, Motion *motion, Health *health) const
    {
        *motion = motions.get(handles[index]);
        *health = healths.get(handles[index]);
    }

    void step()
    {
        if (style & ENTT_SCRIPTS) return step_scripts();
        if (style & WIDE_KERNELS) return step_pages_widely();
        if (style & ENTT_STORAGE) return style & ENTT_GROUP ? step_pages_together() : step_pages();
        if (style & ENTT_GROUP)
            return registry.group<Motion, Health>().each([](Motion &motion, Health &health) {
                integrate(&motion, STEP_SECONDS);
                regenerate(&health, STEP_SECONDS);
            });
        registry.view<Motion>().each([](Motion &motion) { integrate(&motion, STEP_SECONDS); });
        registry.view<Health>().each([](Health &health) { regenerate(&health, STEP_SECONDS); });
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
            switch (style & ENTT_ONE_QUEUE ? 0 : i % SIGNAL_TYPES) {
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
        const MotionItem motion{Motion FRESH_MOTION};
        const HealthItem health{Health FRESH_HEALTH};
        if (!(style & ENTT_STORAGE)) {
            for (uint32_t index : indices) registry.destroy(handles[index]);
            for (uint32_t index : indices) {
                handles[index] = registry.create();
                motions.emplace(handles[index], motion);
                healths.emplace(handles[index], health);
            }
            return;
        }
        batch.resize(indices.size());
        for (size_t i = 0; i < indices.size(); i++) batch[i] = handles[indices[i]];
        if (!marked.empty()) marked.remove(batch.begin(), batch.end());
        for (entt::sparse_set *members : classes) members->remove(batch.begin(), batch.end());
        motions.erase(batch.begin(), batch.end());
        healths.erase(batch.begin(), batch.end());
        entities.erase(batch.begin(), batch.end());
        entities.generate(batch.begin(), batch.end());
        if constexpr (packed) {
            motions.insert(batch.begin(), batch.end(), motion);
            healths.insert(batch.begin(), batch.end(), health);
        } else { // only emplace fills holes
            for (entity fresh : batch) motions.emplace(fresh, motion);
            for (entity fresh : batch) healths.emplace(fresh, health);
        }
        for (size_t i = 0; i < indices.size(); i++) handles[indices[i]] = batch[i];
    }

    void snapshot(size_t slot)
    {
        if (style & ENTT_PAGE_COPIES) return copy_pages_out(page_copies[slot]);
        constexpr size_t header = 4 * sizeof(entity);
        slots[slot].resize(header + entities.size() * (3 * sizeof(entity) + sizeof(Motion) + sizeof(Health)));
        Writer writer{slots[slot].data()};
        entt::snapshot{registry}.get<entity>(writer).get<Motion>(writer).get<Health>(writer);
    }

    void restore(size_t slot)
    {
        if (style & ENTT_PAGE_COPIES) return copy_pages_in(page_copies[slot]);
        motions.clear();
        healths.clear();
        entities.clear();
        Reader reader{slots[slot].data()};
        entt::snapshot_loader{registry}.get<entity>(reader).get<Motion>(reader).get<Health>(reader);
    }

    void set_tag(size_t index, bool present)
    {
        if (present)
            marked.emplace(handles[index]);
        else
            marked.erase(handles[index]);
    }

    uint64_t sum_tagged()
    {
        uint64_t total = 0;
        auto note = [&](const Health &health) { note_tagged(&total, &health); };
        if (style & ENTT_TAG_GROUP)
            registry.group<Health, Marked>().each(note);
        else if (style & ENTT_STORAGE)
            for (entity found : std::span(marked.data(), marked.size())) note(healths.get(found));
        else
            registry.view<Marked, Health>().each(note);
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
    static constexpr bool packed = std::is_same_v<MotionItem, Motion>;

    void add(const Scenario &scenario, size_t index)
    {
        const Recruit made = recruit(&scenario, index, handles.size());
        const entity added = handles[index] = registry.create();
        motions.emplace(added, MotionItem{made.motion});
        healths.emplace(added, HealthItem{made.health});
        if (!classes.empty()) classes[made.class_index]->push(added);
        if (style & ENTT_SCRIPTS) registry.emplace<const Script *>(added, script_of_class(made.class_index));
        if (made.tagged) marked.emplace(added);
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

    void step_pages_widely()
    {
        each_page(motions.size(), [this](size_t page, size_t count) {
            integrate_widely(motions.raw()[page], count, STEP_SECONDS);
            regenerate_widely(healths.raw()[page], count, STEP_SECONDS);
        });
    }

    // The group holds every entity, so both pools are in its order.
    void step_pages_together()
    {
        each_page(motions.size(), [this](size_t page, size_t count) {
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
        if (style & ENTT_ID_COPIES) {
            copy.ids.assign(entities.data(), entities.data() + entities.size());
            copy.motion_ids.assign(motions.data(), motions.data() + motions.size());
            copy.health_ids.assign(healths.data(), healths.data() + healths.size());
            copy.alive = entities.free_list();
        }
        copy.motions.resize(motions.size());
        copy.healths.resize(healths.size());
        each_page(motions.size(), [&](size_t page, size_t count) {
            std::copy_n(motions.raw()[page], count, &copy.motions[page * page_size]);
            std::copy_n(healths.raw()[page], count, &copy.healths[page * page_size]);
        });
    }

    // Gives a pool its saved members in their saved order, touching only those that differ.
    void restore_members(entt::sparse_set &pool, std::span<const entity> saved)
    {
        batch.clear();
        each_difference(pool, saved, [&](size_t i) { batch.push_back(pool.data()[i]); });
        for (size_t i = saved.size(); i < pool.size(); i++) batch.push_back(pool.data()[i]);
        pool.erase(batch.begin(), batch.end());
        auto place = [&](size_t i) {
            if (!pool.contains(saved[i])) pool.push(saved[i]);
            pool.swap_elements(pool.data()[i], saved[i]);
        };
        each_difference(pool, saved, place);
        while (pool.size() < saved.size()) pool.push(saved[pool.size()]);
    }

    void copy_pages_in(const PageCopy &copy)
    {
        if (style & ENTT_ID_COPIES) {
            each_difference(entities, copy.ids, [&](size_t i) {
                entities.bump(copy.ids[i]);
                entities.swap_elements(entities.data()[i], copy.ids[i]);
            });
            entities.free_list(copy.alive);
            restore_members(motions, copy.motion_ids);
            restore_members(healths, copy.health_ids);
        }
        each_page(motions.size(), [&](size_t page, size_t count) {
            std::copy_n(&copy.motions[page * page_size], count, motions.raw()[page]);
            std::copy_n(&copy.healths[page * page_size], count, healths.raw()[page]);
        });
    }

    [[gnu::flatten]] void deliver(const TargetedHit &event)
    {
        if (healths.contains(event.target)) take_hit(&healths.get(event.target), &event.hit);
    }

    void hit_everybody(const Hit &hit)
    {
        each_page(healths.size(), [pages = healths.raw(), taken = hit](size_t page, size_t count) {
            for (Health &health : std::span(pages[page], count)) take_hit(&health, &taken);
        });
    }

    // Connecting scans a signal's listeners, which would take minutes for a million. They are spread over
    // many signals, which costs nothing measurable on delivery.
    void connect_every_entity()
    {
        constexpr size_t listeners_each = 500;
        audiences.resize(handles.size() / listeners_each + 1);
        for (size_t i = 0; i < handles.size(); i++)
            entt::sink{audiences[i / listeners_each]}.connect<&hear_broadcast>(healths.get(handles[i]));
        dispatcher.sink<Hit>().template connect<&World::publish>(*this);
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
    entt::registry::storage_for_type<MotionItem> &motions = registry.storage<MotionItem>();
    entt::registry::storage_for_type<HealthItem> &healths = registry.storage<HealthItem>();
    entt::registry::storage_for_type<Marked> &marked = registry.storage<Marked>();
    std::vector<entt::sparse_set *> classes;
    entt::dispatcher dispatcher;
    std::vector<entity> targets, batch;
    std::vector<entt::sigh<void(const Hit &)>> audiences;
    std::array<std::vector<std::byte>, SNAPSHOT_SLOTS> slots;
    std::array<PageCopy, SNAPSHOT_SLOTS> page_copies;
    std::array<uint64_t, SIGNAL_LISTENERS> heard{};
};

using PackedWorld = World<Motion, Health>;
using InPlaceWorld = World<Pinned<Motion>, Pinned<Health>>;

// A member function as a C callback. The compiler would stop inlining EnTT in a file of this size.
template <typename Kind, auto Member, typename... Arguments>
[[gnu::flatten]] auto call(void *world, Arguments... arguments)
{
    return (static_cast<Kind *>(world)->*Member)(arguments...);
}

template <typename Kind> void *create(const Scenario *scenario, int style, size_t n, void *handles)
{
    return new Kind(*scenario, style, {static_cast<entity *>(handles), n});
}

template <typename Kind> void destroy(void *world)
{
    delete static_cast<Kind *>(world);
}

template <typename Kind> [[gnu::flatten]] void replace(void *world, const uint32_t *indices, size_t count)
{
    static_cast<Kind *>(world)->replace({indices, count});
}

} // namespace

const WorldKind entt_world = {
    .create = create<PackedWorld>,
    .destroy = destroy<PackedWorld>,
    .read = call<PackedWorld, &PackedWorld::read, size_t, Motion *, Health *>,
    .step = call<PackedWorld, &PackedWorld::step>,
    .send_hits = call<PackedWorld, &PackedWorld::send_hits>,
    .broadcast = call<PackedWorld, &PackedWorld::broadcast>,
    .signal = call<PackedWorld, &PackedWorld::signal>,
    .replace = replace<PackedWorld>,
    .snapshot = call<PackedWorld, &PackedWorld::snapshot, size_t>,
    .restore = call<PackedWorld, &PackedWorld::restore, size_t>,
    .set_tag = call<PackedWorld, &PackedWorld::set_tag, size_t, bool>,
    .sum_tagged = call<PackedWorld, &PackedWorld::sum_tagged>,
    .hash = call<PackedWorld, &PackedWorld::hash>,
};

constexpr WorldKind entt_in_place_world = [] {
    WorldKind kind{};
    kind.create = create<InPlaceWorld>;
    kind.destroy = destroy<InPlaceWorld>;
    kind.read = call<InPlaceWorld, &InPlaceWorld::read, size_t, Motion *, Health *>;
    kind.step = call<InPlaceWorld, &InPlaceWorld::step>;
    kind.replace = replace<InPlaceWorld>;
    return kind;
}();
