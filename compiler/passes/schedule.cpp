#include "compiler/passes/schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "compiler/mir/liveness.h"
#include "compiler/mir/machine.h"
#include "compiler/passes/dependence_graph.h"
#include "compiler/passes/latencies.h"
#include "isa/restrictions.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using Node = DependenceGraph::Node;

/// Above this, only instructions that free a register jump the queue.
constexpr std::size_t comfortable_pressure = 50;
constexpr std::uint32_t tmu_count = 2;

std::vector<Instruction> split_loads(const std::vector<Instruction>& instructions) {
    // A block that already has lookups in flight has chosen its own TMUs and depths.
    const auto is_half = [](Opcode opcode) { return uses_tmu(opcode) && opcode != Opcode::tmu_load; };
    if (std::ranges::any_of(instructions, is_half, &Instruction::opcode)) return instructions;

    std::vector<Instruction> split;
    std::uint32_t loads = 0;
    for (const Instruction& instruction : instructions) {
        if (instruction.opcode != Opcode::tmu_load) {
            split.push_back(instruction);
            continue;
        }
        const std::uint32_t unit = loads++ % tmu_count;
        split.push_back({.opcode = Opcode::tmu_request,
                         .operands = instruction.operands,
                         .immediate = unit,
                         .origin = instruction.origin});
        split.push_back({.opcode = Opcode::tmu_receive,
                         .result = instruction.result,
                         .immediate = unit,
                         .origin = instruction.origin});
    }
    return split;
}

std::uint32_t latency_of(Opcode opcode) {
    if (is_special_function(opcode)) return 3;
    if (opcode == Opcode::vpm_read) return vpm_read_latency + 1;
    return opcode == Opcode::broadcast ? 2 : 1;
}

class GraphBuilder {
public:
    explicit GraphBuilder(const std::vector<Instruction>& instructions)
        : instructions_(instructions), graph_(instructions.size()) {}

    DependenceGraph build() && {
        for (Node node = 0; node < instructions_.size(); ++node) {
            const Instruction& instruction = instructions_[node];
            add_data_edges(node);
            if (uses_tmu(instruction.opcode)) {
                add_tmu_edges(node);
            } else if (instruction.opcode == Opcode::uniform) {
                uniforms_.push_back(node);
            } else if (uses_stream(instruction.opcode)) {
                add_stream_edges(node);
            } else if (instruction.has_effect()) {
                add_effect_edges(node);
            }
        }
        graph_.start();
        return std::move(graph_);
    }

private:
    struct Tmu {
        std::vector<Node> requests;
        std::vector<Node> receives;
        bool is_whole = true;  ///< Every result that the block receives, it has asked for.
    };

    void add_data_edges(Node node) {
        const Instruction& instruction = instructions_[node];
        for_each_use(instruction, [&](const Operand& operand) {
            const auto maker = operand.is_value() ? makers_.find(operand.number) : makers_.end();
            if (maker == makers_.end()) return;
            const bool needs_gap = instruction.opcode == Opcode::rotate;
            const std::uint32_t latency = latency_of(instructions_[maker->second].opcode) + (needs_gap ? 1 : 0);
            graph_.add_edge(maker->second, node,
                            instruction.opcode == Opcode::branch ? isa::branch_delay_slots + 1 : latency);
        });
        if (instruction.result.is_value()) makers_[instruction.result.number] = node;
        if (instruction.sets_flags) {
            for (const Node reader : std::exchange(flag_users_, {})) graph_.add_edge(reader, node, 0);
        }
        if (instruction.sets_flags || instruction.is_conditional()) flag_users_.push_back(node);
    }

    void add_tmu_edges(Node node) {
        const Instruction& instruction = instructions_[node];
        auto& [requests, receives, is_whole] = tmus_[instruction.immediate];
        if (!requests.empty() && instruction.opcode != Opcode::tmu_receive) graph_.add_edge(requests.back(), node, 1);
        if (!receives.empty() && (instruction.opcode != Opcode::tmu_request || !is_whole))
            graph_.add_edge(receives.back(), node, 1);
        if (instruction.opcode != Opcode::tmu_receive) {
            if (is_whole && requests.size() >= isa::max_tmu_lookups &&
                requests.size() - isa::max_tmu_lookups < receives.size()) {
                graph_.add_edge(receives[requests.size() - isa::max_tmu_lookups], node, 1);
            }
            requests.push_back(node);
        }
        if (instruction.opcode == Opcode::tmu_request) return;
        is_whole &= receives.size() < requests.size();
        if (instruction.opcode == Opcode::tmu_receive && !requests.empty()) {
            graph_.add_edge(is_whole ? requests[receives.size()] : requests.back(), node, is_whole ? tmu_latency : 1);
        }
        receives.push_back(node);
    }

    void add_stream_edges(Node node) {
        for (const Node uniform : std::exchange(uniforms_, {})) graph_.add_edge(uniform, node, 1);
        if (const std::optional<Node> previous = std::exchange(last_in_stream_, node)) {
            graph_.add_edge(*previous, node,
                            instructions_[*previous].opcode == Opcode::stream_seek ? stream_latency : 1);
        }
    }

    void add_effect_edges(Node node) {
        if (last_in_stream_) graph_.add_edge(*last_in_stream_, node, 0);
        if (last_effect_) graph_.add_edge(*last_effect_, node, 1);
        last_effect_ = node;
        // A lookup has to be back before a store, ours or another QPU's, can change what it reads.
        for (const Tmu& tmu : tmus_) {
            if (!tmu.receives.empty()) graph_.add_edge(tmu.receives.back(), node, 0);
        }
        // Nothing that was ahead of a wait gains by queueing behind it.
        const Opcode opcode = instructions_[node].opcode;
        if ((opcode < Opcode::wait_load || opcode > Opcode::arrive) && !is_terminator(opcode)) return;
        for (; last_wait_ < node; ++last_wait_) graph_.add_edge(last_wait_, node, 0);
    }

    const std::vector<Instruction>& instructions_;
    DependenceGraph graph_;
    std::unordered_map<ValueId, Node> makers_;
    std::vector<Node> flag_users_;
    std::array<Tmu, tmu_count> tmus_;
    std::vector<Node> uniforms_;
    std::optional<Node> last_in_stream_;
    std::optional<Node> last_effect_;
    Node last_wait_ = 0;
};

/// Counts the live words as instructions are issued in some order.
class Pressure {
public:
    Pressure(const std::vector<Instruction>& instructions, const std::vector<ValueId>& live_out) {
        for (const ValueId value : live_out) ++reads_left_[value];
        for (const Instruction& instruction : instructions) {
            for_each_use(instruction, [&](const Operand& operand) {
                if (operand.is_word()) ++reads_left_[operand.number];
            });
        }
        now_ = static_cast<int>(reads_left_.size());
        for (const Instruction& instruction : instructions) now_ -= makes_live(instruction) ? 1 : 0;
        peak_ = now_;
    }

    [[nodiscard]] std::size_t now() const { return now_; }
    [[nodiscard]] std::size_t peak() const { return peak_; }

    [[nodiscard]] int change_by(const Instruction& instruction) const {
        const std::array reads{instruction.operands[0], instruction.operands[1], instruction.kept};
        int change = makes_live(instruction) ? 1 : 0;
        for (const auto* read = reads.begin(); read != reads.end(); ++read) {
            // Of equal operands, only the first can match.
            if (read->is_word() && reads_left_.at(read->number) == std::count(read, reads.end(), *read)) --change;
        }
        return change;
    }

    /// Whether the value that it keeps lives on, so that it would have to start from a copy.
    [[nodiscard]] bool needs_copy(const Instruction& instruction) const {
        const auto& [a, b] = instruction.operands;
        const Operand& kept = instruction.kept;
        return kept.is_word() && reads_left_.at(kept.number) > 1 + (a == kept ? 1 : 0) + (b == kept ? 1 : 0);
    }

    void issue(const Instruction& instruction) {
        now_ += change_by(instruction);
        peak_ = std::max(peak_, now_);
        for_each_use(instruction, [&](const Operand& operand) {
            if (operand.is_word()) --reads_left_[operand.number];
        });
    }

private:
    [[nodiscard]] bool makes_live(const Instruction& instruction) const {
        return instruction.result.is_word() && reads_left_.contains(instruction.result.number);
    }

    std::unordered_map<ValueId, int> reads_left_;
    int now_ = 0;
    int peak_ = 0;
};

class ListScheduler {
public:
    ListScheduler(const std::vector<Instruction>& instructions, Pressure pressure)
        : instructions_(instructions), graph_(GraphBuilder(instructions).build()), pressure_(std::move(pressure)) {}

    std::vector<Instruction> run() {
        std::vector<Instruction> ordered;
        while (!graph_.ready().empty()) {
            const Node node = std::get<4>(std::ranges::min(
                graph_.ready() | std::views::transform([&](Node candidate) { return rank(candidate); })));
            const Instruction& instruction = instructions_[node];
            if (const std::uint32_t start = start_of(node); start > cycle_) {
                cycle_ = start;
                taken_.reset();
                is_full_ = false;
            }
            is_full_ = taken_.has_value();
            taken_ = unit_of(instruction);
            graph_.issue(node, cycle_);
            pressure_.issue(instruction);
            ordered.push_back(instruction);
        }
        return ordered;
    }

    [[nodiscard]] std::size_t peak_pressure() const { return pressure_.peak(); }

private:
    static Unit unit_of(const Instruction& instruction) {
        const Unit unit = info(instruction.opcode).unit;
        return instruction.sets_flags ? Unit::add_alu : unit == Unit::none ? Unit::either_alu : unit;
    }

    [[nodiscard]] std::uint32_t start_of(Node node) const {
        const Unit unit = unit_of(instructions_[node]);
        const bool is_blocked = is_full_ || (taken_ == unit && unit != Unit::either_alu);
        return std::max(cycle_ + (is_blocked ? 1 : 0), graph_.stalls_until(node));
    }

    [[nodiscard]] std::tuple<bool, bool, std::uint32_t, std::int64_t, Node> rank(Node node) const {
        const Instruction& instruction = instructions_[node];
        if (pressure_.now() >= comfortable_pressure) return {pressure_.change_by(instruction) >= 0, false, 0, 0, node};
        return {false, instruction.is_masked && pressure_.needs_copy(instruction), start_of(node),
                -std::int64_t{graph_.height(node)}, node};
    }

    const std::vector<Instruction>& instructions_;
    DependenceGraph graph_;
    Pressure pressure_;
    std::uint32_t cycle_ = 0;
    std::optional<Unit> taken_;  ///< By the first operation of this cycle.
    bool is_full_ = false;
};

}  // namespace

Changed schedule(Function& function, Remarks& remarks) {
    const ControlFlow flow(function);
    const Liveness liveness(function, flow);
    const std::vector<std::uint32_t> peaks = peak_pressures(function, liveness);
    const std::size_t registers = allocatable_registers(function, true).size();
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
        Block& block = function.blocks[id];
        const std::vector<Instruction> instructions = split_loads(block.instructions);
        ListScheduler scheduler(instructions, Pressure(instructions, liveness.live_out(id)));
        std::vector<Instruction> ordered = scheduler.run();
        if (scheduler.peak_pressure() <= std::max<std::size_t>(registers, peaks[id])) {
            block.instructions = std::move(ordered);
        } else {
            remarks.add(block.instructions.front().origin,
                        fmt::format("not scheduled: b{} would need {} registers", id, scheduler.peak_pressure()));
        }
    }
    return Changed::yes;
}

}  // namespace qpulab::passes
