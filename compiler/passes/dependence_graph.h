#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace qpulab::passes {

/// The order that a block's instructions must keep.
class DependenceGraph {
public:
    using Node = std::uint32_t;

    struct Edge {
        Node later = 0;
        std::uint32_t distance = 0;  ///< In machine instructions, which the code must provide.
        std::uint32_t latency = 0;   ///< In slots of time, for which the QPU stalls if need be.
    };

    explicit DependenceGraph(std::size_t size) : edges_(size), predecessor_counts_(size) {}

    /// Edges must point from a lower node to a higher.
    void add_edge(Node earlier, Node later, std::uint32_t distance, std::uint32_t latency = 0);

    [[nodiscard]] std::span<const Edge> edges(Node node) const { return edges_[node]; }
    [[nodiscard]] const std::vector<std::uint32_t>& predecessor_counts() const { return predecessor_counts_; }

    /// For each node, the latest time at which it can issue without making the longest chain longer.
    [[nodiscard]] std::vector<std::int32_t> deadlines_by_chains() const;
    /// The same, if each node is also due at its own place in the block, and the block issues four in three slots.
    [[nodiscard]] std::vector<std::int32_t> deadlines_by_order() const;

private:
    [[nodiscard]] std::vector<std::int32_t> tighten(std::vector<std::int32_t> deadlines) const;

    std::vector<std::vector<Edge>> edges_;
    std::vector<std::uint32_t> predecessor_counts_;
};

/// How far a list scheduler has come through a graph, whose last node must wait for all the others.
class ReadyList {
public:
    using Node = DependenceGraph::Node;

    ReadyList(const DependenceGraph& graph, std::span<const std::int32_t> deadlines);

    /// The nodes whose predecessors have all been issued, the most urgent first. The last node is never among them.
    [[nodiscard]] const std::vector<Node>& nodes() const { return ready_; }
    /// The first that has not been issued.
    [[nodiscard]] Node oldest() const { return oldest_; }
    [[nodiscard]] bool is_issued(Node node) const { return states_[node].is_issued; }
    [[nodiscard]] std::uint32_t predecessors_left(Node node) const { return states_[node].predecessors_left; }

    [[nodiscard]] bool is_allowed(Node node) const { return states_[node].first_slot <= slot_; }
    /// How long the QPU would stall for it.
    [[nodiscard]] std::uint32_t stall_of(Node node) const {
        return states_[node].first_time > time_ ? states_[node].first_time - time_ : 0;
    }
    [[nodiscard]] std::uint32_t slot() const { return slot_; }
    [[nodiscard]] std::uint32_t time() const { return time_; }

    void issue(Node node);
    void stall(std::uint32_t slots) { time_ += slots; }
    void next_slot() { ++slot_, ++time_; }

private:
    /// Looking further ahead would make a long block take quadratic time, and only raise the pressure.
    static constexpr Node window = 192;

    struct State {
        std::uint32_t predecessors_left = 0;
        std::uint32_t first_slot = 0;
        std::uint32_t first_time = 0;
        bool is_issued = false;
    };

    void offer(Node node);
    void widen();

    const DependenceGraph& graph_;
    std::span<const std::int32_t> deadlines_;
    std::vector<State> states_;
    std::vector<Node> ready_;
    Node oldest_ = 0;
    Node window_end_ = 0;
    std::uint32_t slot_ = 0;
    std::uint32_t time_ = 0;
};

}  // namespace qpulab::passes
