#include "compiler/passes/pair_alus.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "compiler/emit/bundle.h"
#include "compiler/passes/operation_order.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using Node = DependenceGraph::Node;

struct Packing {
    std::vector<Instruction> operations;
    std::uint32_t cost = 0;
    std::vector<std::pair<Node, std::string_view>> refusals;
};

/// A list scheduler that fills one machine instruction at a time.
class Packer {
public:
    Packer(const std::vector<Instruction>& operations, const DependenceGraph& graph,
           std::span<const std::int32_t> deadlines, bool trusts_order)
        : operations_(operations), ready_(graph, deadlines), trusts_order_(trusts_order) {
        packing_.operations.reserve(operations.size());
    }

    Packing run() && {
        const Node last = operations_.size() - 1;
        while (ready_.oldest() != last) {
            const std::size_t start = packing_.operations.size();
            if (const std::optional<Node> first = find_leader()) {
                ready_.stall(ready_.stall_of(*first));
                packing_.operations.push_back(operations_[*first]);
                ready_.issue(*first);
                while (add_partner(*first, start)) {
                }
            }
            ready_.next_slot();
        }
        packing_.operations.push_back(operations_.back());
        packing_.cost = ready_.time() + 3 * ready_.slot() + 4 * ready_.stall_of(last);
        return std::move(packing_);
    }

private:
    static constexpr std::size_t most_partners_tried = 12;

    [[nodiscard]] bool is_on_time(Node node) const {
        return ready_.stall_of(node) == 0 || (trusts_order_ && node == ready_.oldest());
    }

    /// None if a nop is better than a stall.
    [[nodiscard]] std::optional<Node> find_leader() const {
        std::optional<Node> soonest;
        bool is_any_on_time = false;
        for (const Node node : ready_.nodes()) {
            is_any_on_time |= is_on_time(node);
            if (!ready_.is_allowed(node)) continue;
            if (is_on_time(node)) return node;
            if (!soonest || ready_.stall_of(node) < ready_.stall_of(*soonest)) soonest = node;
        }
        return is_any_on_time ? std::nullopt : soonest;
    }

    bool add_partner(Node leader, std::size_t start) {
        std::vector<Instruction>& packed = packing_.operations;
        std::string_view first_refusal;
        std::size_t tried = 0;
        for (const Node node : ready_.nodes()) {
            if (!ready_.is_allowed(node) || !is_on_time(node)) continue;
            if (packed.size() == start + 2 && operations_[node].opcode != Opcode::ldtmu &&
                packed[start].opcode != Opcode::ldtmu && packed.back().opcode != Opcode::ldtmu) {
                continue;
            }
            packed.push_back(operations_[node]);
            const auto encoded = emit::encode_bundle(emit::Bundle(packed).subspan(start));
            if (std::holds_alternative<isa::Instruction>(encoded)) {
                packed.back().is_paired = true;
                ready_.stall(ready_.stall_of(node));
                ready_.issue(node);
                return true;
            }
            packed.pop_back();
            if (first_refusal.empty()) first_refusal = std::get<std::string_view>(encoded);
            if (++tried == most_partners_tried) break;
        }
        if (!first_refusal.empty() && packed.size() == start + 1) packing_.refusals.emplace_back(leader, first_refusal);
        return false;
    }

    const std::vector<Instruction>& operations_;
    ReadyList ready_;
    bool trusts_order_;
    Packing packing_;
};

/// The order that `schedule` left pairs as it planned; the longest chains first may do better where it had to guess.
Packing pack(const std::vector<Instruction>& operations) {
    const DependenceGraph graph = order_operations(operations);
    std::vector<std::int32_t> places(operations.size());
    std::iota(places.begin(), places.end(), 0);
    Packing in_order = Packer(operations, graph, places, true).run();
    if (operations.size() <= 2) return in_order;
    const std::vector<std::int32_t> deadlines = graph.deadlines_by_chains();
    Packing by_chains = Packer(operations, graph, deadlines, false).run();
    return by_chains.cost < in_order.cost ? std::move(by_chains) : std::move(in_order);
}

}  // namespace

Changed pair_alus(Function& function, Remarks& remarks) {
    bool paired = false;
    for (Block& block : function.blocks) {
        emit::unbundle(block);
        Packing packing = pack(block.instructions);
        for (const auto& [node, reason] : packing.refusals)
            remarks.add(block.instructions[node].origin, fmt::format("not paired: {}", reason));
        block.instructions = std::move(packing.operations);
        paired |= std::ranges::any_of(block.instructions, &Instruction::is_paired);
    }
    return changed_if(paired);
}

}  // namespace qpulab::passes
