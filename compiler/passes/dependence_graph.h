#pragma once

#include <cstdint>
#include <vector>

namespace qpulab::passes {

/// The order that a block's instructions must keep, and how far a list scheduler has come through it.
class DependenceGraph {
public:
    using Node = std::uint32_t;

    explicit DependenceGraph(std::size_t size) : nodes_(size) {}

    /// `later` may issue `distance` cycles after `earlier`, and would not stall from `latency` on.
    /// Edges must point from a lower node to a higher.
    void add_edge(Node earlier, Node later, std::uint32_t distance, std::uint32_t latency = 0);

    /// Call once, after the last edge.
    void start();

    /// The nodes whose predecessors have all been issued.
    [[nodiscard]] const std::vector<Node>& ready() const { return ready_; }
    void issue(Node node, std::uint32_t cycle);

    [[nodiscard]] std::uint32_t allowed_from(Node node) const { return nodes_[node].allowed_from; }
    [[nodiscard]] std::uint32_t stalls_until(Node node) const { return nodes_[node].stalls_until; }
    /// The cycles from issuing a node to the end of the longest chain that depends on it.
    [[nodiscard]] std::uint32_t height(Node node) const { return nodes_[node].height; }

private:
    struct Edge {
        Node later = 0;
        std::uint32_t distance = 0;
        std::uint32_t latency = 0;
    };

    struct State {
        std::vector<Edge> edges;
        std::uint32_t unissued_predecessors = 0;
        std::uint32_t height = 0;
        std::uint32_t allowed_from = 0;
        std::uint32_t stalls_until = 0;
    };

    std::vector<State> nodes_;
    std::vector<Node> ready_;
};

}  // namespace qpulab::passes
