#include "compiler/passes/dependence_graph.h"

#include <algorithm>
#include <ranges>

namespace qpulab::passes {

void DependenceGraph::add_edge(Node earlier, Node later, std::uint32_t latency) {
    nodes_[earlier].edges.push_back({later, latency});
    ++nodes_[later].unissued_predecessors;
}

void DependenceGraph::start() {
    for (State& node : nodes_ | std::views::reverse) {
        for (const Edge& edge : node.edges)
            node.height = std::max(node.height, nodes_[edge.later].height + edge.latency);
    }
    for (Node node = 0; node < nodes_.size(); ++node) {
        if (nodes_[node].unissued_predecessors == 0) ready_.insert(node);
    }
}

void DependenceGraph::issue(Node node, std::uint32_t cycle) {
    ready_.erase(node);
    for (const Edge& edge : nodes_[node].edges) {
        State& later = nodes_[edge.later];

        later.stalls_until = std::max(later.stalls_until, cycle + edge.latency);
        if (--later.unissued_predecessors == 0) ready_.insert(edge.later);
    }
}

}  // namespace qpulab::passes
