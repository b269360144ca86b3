#include "compiler/passes/pair_alus.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "compiler/emit/bundle.h"
#include "compiler/passes/operation_order.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using Node = DependenceGraph::Node;

/// A list scheduler that fills one machine instruction at a time, with the longest chains first.
class Packer {
public:
    Packer(const std::vector<Instruction>& operations, Remarks& remarks)
        : operations_(operations), graph_(order_operations(operations)), remarks_(remarks) {}

    std::vector<Instruction> run() && {
        // The terminator is the last to become ready.
        for (std::uint32_t cycle = 0; packed_.size() + 1 < operations_.size(); ++cycle) {
            const Node first = std::ranges::min(graph_.ready(), {}, [&](Node node) { return rank(node, cycle); });
            cycle = std::max(cycle, graph_.stalls_until(first));
            const std::size_t start = packed_.size();
            packed_.push_back(operations_[first]);
            graph_.issue(first, cycle);
            while (add_partner(start, cycle)) {
            }
        }
        packed_.push_back(operations_.back());
        return std::move(packed_);
    }

private:
    [[nodiscard]] std::tuple<std::uint32_t, std::int64_t, Node> rank(Node node, std::uint32_t cycle) const {
        return {std::max(cycle, graph_.stalls_until(node)), -std::int64_t{graph_.height(node)}, node};
    }

    bool add_partner(std::size_t start, std::uint32_t cycle) {
        std::vector<Node> candidates;
        for (const Node node : graph_.ready()) {
            if (graph_.stalls_until(node) <= cycle && !is_terminator(operations_[node].opcode))
                candidates.push_back(node);
        }
        std::ranges::sort(candidates, {}, [&](Node node) { return rank(node, cycle); });
        std::string_view first_refusal;
        for (const Node node : candidates) {
            packed_.push_back(operations_[node]);
            const auto encoded = emit::encode_bundle(emit::Bundle(packed_).subspan(start));
            if (std::holds_alternative<isa::Instruction>(encoded)) {
                packed_.back().is_paired = true;
                graph_.issue(node, cycle);
                return true;
            }
            packed_.pop_back();
            if (first_refusal.empty()) first_refusal = std::get<std::string_view>(encoded);
        }
        if (!first_refusal.empty() && packed_.size() == start + 1) {
            remarks_.add(packed_.back().origin, fmt::format("not paired: {}", first_refusal));
        }
        return false;
    }

    const std::vector<Instruction>& operations_;
    DependenceGraph graph_;
    Remarks& remarks_;
    std::vector<Instruction> packed_;
};

}  // namespace

Changed pair_alus(Function& function, Remarks& remarks) {
    bool paired = false;
    for (Block& block : function.blocks) {
        emit::unbundle(block);
        block.instructions = Packer(block.instructions, remarks).run();
        paired |= std::ranges::any_of(block.instructions, &Instruction::is_paired);
    }
    return changed_if(paired);
}

}  // namespace qpulab::passes
