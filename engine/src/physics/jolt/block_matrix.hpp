// A sparse symmetric matrix of 6 by 6 blocks, solved by LDL^T factorization.
#ifndef SG_PHYSICS_JOLT_BLOCK_MATRIX_HPP
#define SG_PHYSICS_JOLT_BLOCK_MATRIX_HPP

#include <Jolt/Jolt.h>

#include <array>

namespace sg_jolt
{

using namespace JPH;

// Doubles, because masses that differ by a thousand to one use up a float's digits.
using Vec6 = std::array<double, 6>;
using Block = std::array<Vec6, 6>;

// Nothing is pivoted, so each diagonal block must be positive or negative definite, and no two of the same
// sign may share an edge.
class BlockMatrix
{
  public:
    using Edge = std::pair<uint32_t, uint32_t>;

    // Lays out a matrix with blocks at these rows and columns, besides the diagonal. False if factoring it
    // would take more than `most_work` products of blocks.
    bool plan(uint32_t size, const Array<Edge> &edges, size_t most_work);
    void clear();
    Block &diagonal(uint32_t node)
    {
        return columns[rank[node]].diagonal;
    }
    void set(Edge edge, const Block &block);
    void factor();
    // Replaces the right-hand side with the solution.
    void solve(Array<Vec6> &x) const;

  private:
    struct Entry {
        uint32_t node;
        Block block;
    };
    struct Column {
        uint32_t node;
        Block diagonal;     // inverted by factor
        Array<Entry> below; // by rank
    };
    Block &at(uint32_t row, uint32_t column);

    Array<uint32_t> rank; // each node's place in the order of elimination
    Array<Column> columns;
};

} // namespace sg_jolt

#endif
