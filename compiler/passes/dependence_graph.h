#pragma once

#include <cstdint>
#include <ranges>
#include <set>
#include <vector>

namespace qpulab::passes {

/// The order that a block's instructions must keep, and how far a list scheduler has come through it.
class DependenceGraph {
public:
    using Node = std::uint32_t;

    explicit DependenceGraph(std::size_t size) : nodes_(size) {}

    /// `later` comes after `earlier`, and has to wait unless it is `latency` cycles after.
    /// Edges must point from a lower node to a higher.
    void add_edge(Node earlier, Node later, std::uint32_t latency);

    /// Call once, after the last edge.
    void start();

    /// The earliest few of the nodes whose predecessors have all been issued. Offering all of them would make a long
    /// block take quadratic time, and only raise the pressure.
    [[nodiscard]] auto ready() const { return std::views::take(ready_, window); }
    void issue(Node node, std::uint32_t cycle);

    [[nodiscard]] std::uint32_t stalls_until(Node node) const { return nodes_[node].stalls_until; }
    /// The cycles from issuing a node to the end of the longest chain that depends on it.
    [[nodiscard]] std::uint32_t height(Node node) const { return nodes_[node].height; }

private:
    static constexpr std::ptrdiff_t window = 48;

    struct Edge {
        Node later = 0;
        std::uint32_t latency = 0;
    };

    struct State {
        std::vector<Edge> edges;
        std::uint32_t unissued_predecessors = 0;
        std::uint32_t height = 0;

        std::uint32_t stalls_until = 0;
    };

    std::vector<State> nodes_;
    std::set<Node> ready_;
};

}  // namespace qpulab::passes
