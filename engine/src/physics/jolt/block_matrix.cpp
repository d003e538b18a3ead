#include "physics/jolt/block_matrix.hpp"

#include <algorithm>
#include <set>

using namespace sg_jolt;

static Block transposed(const Block &a)
{
    Block result;
    for (size_t i = 0; i < 6; i++)
        for (size_t j = 0; j < 6; j++) result[i][j] = a[j][i];
    return result;
}

static void add_scaled(Vec6 &to, const Vec6 &v, double scale)
{
    for (size_t i = 0; i < 6; i++) to[i] += v[i] * scale;
}

// Adds the row vector v, times the block, times `sign`.
static void add_product(Vec6 &to, const Vec6 &v, const Block &block, double sign)
{
    Vec6 sum{};
    for (size_t i = 0; i < 6; i++) add_scaled(sum, block[i], v[i]);
    add_scaled(to, sum, sign);
}

// Gauss-Jordan elimination.
static void invert(Block &a)
{
    for (size_t k = 0; k < 6; k++) {
        const double scale = a[k][k] != 0 ? 1 / a[k][k] : 0;
        a[k][k] = 1;
        for (double &value : a[k]) value *= scale;
        for (size_t i = 0; i < 6; i++) {
            if (i == k) continue;
            const double factor = a[i][k];
            // In this order, since LLVM 14 for WebAssembly would read `factor` after a store that came first.
            add_scaled(a[i], a[k], -factor);
            a[i][k] = 0 - factor * scale;
        }
    }
}

// Eliminates the node with the fewest neighbours first, so a chain or a tree gains no blocks.
bool BlockMatrix::plan(uint32_t size, const Array<Edge> &edges, size_t most_work)
{
    Array<std::set<uint32_t>> neighbours(size);
    for (const auto &[a, b] : edges) {
        neighbours[a].insert(b);
        neighbours[b].insert(a);
    }
    std::set<std::pair<size_t, uint32_t>> waiting;
    for (uint32_t node = 0; node < size; node++) waiting.emplace(neighbours[node].size(), node);

    rank.resize(size);
    size_t work = 0;
    for (uint32_t next = 0; next < size; next++) {
        const auto [degree, node] = *waiting.begin();
        waiting.erase(waiting.begin());
        rank[node] = next;
        work += degree * (degree + 3) / 2;
        if (work > most_work) return false;
        for (const uint32_t other : neighbours[node]) {
            waiting.erase({neighbours[other].size(), other});
            neighbours[other].insert(neighbours[node].begin(), neighbours[node].end());
            neighbours[other].erase(other);
            neighbours[other].erase(node);
            waiting.emplace(neighbours[other].size(), other);
        }
    }

    columns.resize(size);
    for (uint32_t node = 0; node < size; node++) {
        Column &column = columns[rank[node]];
        column.node = node;
        for (const uint32_t other : neighbours[node]) column.below.push_back({other, {}});
        std::sort(column.below.begin(), column.below.end(),
                  [&](const Entry &a, const Entry &b) { return rank[a.node] < rank[b.node]; });
    }
    return true;
}

void BlockMatrix::clear()
{
    for (Column &column : columns) {
        column.diagonal = {};
        for (Entry &entry : column.below) entry.block = {};
    }
}

Block &BlockMatrix::at(uint32_t row, uint32_t column)
{
    if (row == column) return diagonal(row);
    Entry *entry = columns[rank[column]].below.data();
    while (entry->node != row) entry++;
    return entry->block;
}

void BlockMatrix::set(Edge edge, const Block &block)
{
    if (rank[edge.first] > rank[edge.second])
        at(edge.first, edge.second) = block;
    else
        at(edge.second, edge.first) = transposed(block);
}

// Leaves L's blocks transposed.
void BlockMatrix::factor()
{
    for (Column &column : columns) {
        invert(column.diagonal);
        for (size_t j = 0; j < column.below.size(); j++) {
            Entry &entry = column.below[j];
            const Block flipped = transposed(entry.block);
            Block lower{};
            for (size_t r = 0; r < 6; r++) add_product(lower[r], column.diagonal[r], flipped, 1);
            for (size_t i = j; i < column.below.size(); i++) {
                Block &target = at(column.below[i].node, entry.node);
                for (size_t r = 0; r < 6; r++) add_product(target[r], column.below[i].block[r], lower, -1);
            }
            entry.block = lower;
        }
    }
}

void BlockMatrix::solve(Array<Vec6> &x) const
{
    for (const Column &column : columns)
        for (const Entry &entry : column.below) add_product(x[entry.node], x[column.node], entry.block, -1);
    for (size_t k = columns.size(); k--;) {
        const Column &column = columns[k];
        Vec6 result{};
        add_product(result, x[column.node], column.diagonal, 1);
        for (const Entry &entry : column.below)
            for (size_t r = 0; r < 6; r++)
                for (size_t c = 0; c < 6; c++) result[r] -= entry.block[r][c] * x[entry.node][c];
        x[column.node] = result;
    }
}
