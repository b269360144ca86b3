#include "compiler/passes/dependence_graph.h"

#include <algorithm>

namespace qpulab::passes {

void DependenceGraph::add_edge(Node earlier, Node later, std::uint32_t distance, std::uint32_t latency) {
    if (earlier == later) return;
    std::vector<Edge>& edges = edges_[earlier];
    if (edges.empty() || edges.back().later != later) {
        edges.push_back({later});
        ++predecessor_counts_[later];
    }
    edges.back().distance = std::max(edges.back().distance, distance);
    edges.back().latency = std::max(edges.back().latency, latency);
}

std::vector<std::int32_t> DependenceGraph::tighten(std::vector<std::int32_t> deadlines) const {
    for (Node node = edges_.size(); node-- > 0;) {
        for (const Edge& edge : edges_[node]) {
            const auto lead = static_cast<std::int32_t>(std::max(edge.distance, edge.latency));
            deadlines[node] = std::min(deadlines[node], deadlines[edge.later] - lead);
        }
    }
    return deadlines;
}

std::vector<std::int32_t> DependenceGraph::deadlines_by_chains() const {
    return tighten(std::vector<std::int32_t>(edges_.size()));
}

std::vector<std::int32_t> DependenceGraph::deadlines_by_order() const {
    std::vector<std::int32_t> deadlines(edges_.size());
    for (Node node = 0; node < edges_.size(); ++node) deadlines[node] = static_cast<std::int32_t>(node * 3 / 4);
    return tighten(std::move(deadlines));
}

ReadyList::ReadyList(const DependenceGraph& graph, std::span<const std::int32_t> deadlines)
    : graph_(graph), deadlines_(deadlines) {
    states_.reserve(deadlines.size());
    for (const std::uint32_t count : graph.predecessor_counts()) states_.push_back({count});
    widen();
}

void ReadyList::offer(Node node) {
    const auto urgency = [&](Node other) { return std::pair(deadlines_[other], other); };
    ready_.insert(std::ranges::upper_bound(ready_, urgency(node), {}, urgency), node);
}

void ReadyList::widen() {
    while (states_[oldest_].is_issued) ++oldest_;
    for (; window_end_ < oldest_ + window && window_end_ + 1 < states_.size(); ++window_end_) {
        if (states_[window_end_].predecessors_left == 0) offer(window_end_);
    }
}

void ReadyList::issue(Node node) {
    std::erase(ready_, node);
    states_[node].is_issued = true;
    for (const DependenceGraph::Edge& edge : graph_.edges(node)) {
        State& later = states_[edge.later];
        later.first_slot = std::max(later.first_slot, slot_ + edge.distance);
        later.first_time = std::max(later.first_time, time_ + edge.latency);
        if (--later.predecessors_left == 0 && edge.later < window_end_) offer(edge.later);
    }
    widen();
}

}  // namespace qpulab::passes
