#include "compiler/passes/dependence_graph.h"

#include <algorithm>
#include <ranges>

namespace qpulab::passes {

void DependenceGraph::add_edge(Node earlier, Node later, std::uint32_t distance, std::uint32_t latency) {
    nodes_[earlier].edges.push_back({later, distance, std::max(distance, latency)});
    ++nodes_[later].unissued_predecessors;
}

void DependenceGraph::start() {
    for (State& node : nodes_ | std::views::reverse) {
        for (const Edge& edge : node.edges)
            node.height = std::max(node.height, nodes_[edge.later].height + edge.latency);
    }
    for (Node node = 0; node < nodes_.size(); ++node) {
        if (nodes_[node].unissued_predecessors == 0) ready_.push_back(node);
    }
}

void DependenceGraph::issue(Node node, std::uint32_t cycle) {
    std::erase(ready_, node);
    for (const Edge& edge : nodes_[node].edges) {
        State& later = nodes_[edge.later];
        later.allowed_from = std::max(later.allowed_from, cycle + edge.distance);
        later.stalls_until = std::max(later.stalls_until, cycle + edge.latency);
        if (--later.unissued_predecessors == 0) ready_.push_back(edge.later);
    }
}

}  // namespace qpulab::passes
