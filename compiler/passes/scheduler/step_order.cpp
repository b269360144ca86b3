#include "compiler/passes/scheduler/step_order.h"

#include <utility>

#include "compiler/passes/latencies.h"
#include "isa/restrictions.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using Node = DependenceGraph::Node;

class StepOrderer {
public:
    StepOrderer(const Steps& block, const InFlight& at_start)
        : steps_(block.steps), graph_(steps_.size()), variables_(block.variables.size()) {
        for (std::uint32_t unit = 0; unit < tmu_count; ++unit) tmus_[unit].requests.resize(at_start.lookups[unit]);
    }

    DependenceGraph run() && {
        for (Node node = 0; node < steps_.size(); ++node) {
            const Instruction& instruction = steps_[node].last();
            order_variables(node);
            if (uses_tmu(instruction.opcode)) {
                order_lookup(node);
            } else if (instruction.opcode == Opcode::uniform) {
                uniforms_.push_back(node);
            } else if (instruction.uses_stream()) {
                order_stream(node);
            } else if (instruction.has_effect()) {
                order_effect(node);
            }
        }
        return std::move(graph_);
    }

private:
    struct Storage {
        std::optional<Node> writer;
        std::vector<Node> readers;
    };

    struct Tmu {
        std::vector<std::optional<Node>> requests;  ///< None for those of earlier blocks.
        std::vector<Node> receives;
    };

    [[nodiscard]] Opcode opcode_at(Node node) const { return steps_[node].last().opcode; }

    void follow(std::optional<Node> earlier, Node later, std::uint32_t distance, std::uint32_t latency = 0) {
        if (earlier) graph_.add_edge(*earlier, later, distance, latency);
    }

    void read(Storage& source, Node node, std::uint32_t distance, std::uint32_t latency = 0) {
        follow(source.writer, node, distance, latency);
        source.readers.push_back(node);
    }

    void write(Storage& target, Node node) {
        follow(std::exchange(target.writer, node), node, 1);
        for (const Node reader : target.readers) graph_.add_edge(reader, node, 0);
        target.readers.clear();
    }

    void order_variables(Node node) {
        const Step& step = steps_[node];
        for (const VariableId id : {step.reads[0], step.reads[1], step.keeps}) {
            if (id == no_variable) continue;
            Storage& source = variables_[id];
            const Opcode maker = source.writer ? opcode_at(*source.writer) : Opcode::nop;
            const bool is_first_vector = maker == Opcode::vpm_read && !continues_reading(*source.writer);
            read(source, node, is_special_function(maker) ? special_function_latency : 1,
                 is_first_vector ? vpm_read_latency + 1 : 0);
        }
        // Flags that are set early leave work to fill the delay slots with.
        if (step.instruction.is_conditional())
            read(flags_, node, 1, step.instruction.opcode == Opcode::branch ? isa::branch_delay_slots + 1 : 0);
        if (step.sets_flags()) write(flags_, node);
        if (step.writes != no_variable) write(variables_[step.writes], node);
    }

    [[nodiscard]] bool continues_reading(Node node) const { return steps_[node].instruction.immediate != 0; }

    void order_lookup(Node node) {
        const Instruction& instruction = steps_[node].last();
        auto& [requests, receives] = tmus_[instruction.immediate];
        if (instruction.opcode == Opcode::tmu_receive) {
            if (!receives.empty()) graph_.add_edge(receives.back(), node, 1);
            if (receives.size() < requests.size()) follow(requests[receives.size()], node, 1, tmu_latency);
            receives.push_back(node);
            return;
        }
        if (!requests.empty()) follow(requests.back(), node, 1);
        if (requests.size() >= isa::max_tmu_lookups && !receives.empty())
            graph_.add_edge(receives[std::min(requests.size() - isa::max_tmu_lookups, receives.size() - 1)], node, 1);
        requests.emplace_back(node);
    }

    void order_stream(Node node) {
        for (const Node uniform : std::exchange(uniforms_, {})) graph_.add_edge(uniform, node, 1);
        const std::optional<Node> previous = std::exchange(last_in_stream_, node);
        const bool restarts = previous && opcode_at(*previous) == Opcode::stream_seek;
        follow(previous, node, restarts ? stream_restart : 1, restarts ? stream_latency : 0);
    }

    void order_effect(Node node) {
        const Opcode opcode = opcode_at(node);
        const bool is_first_vector =
            last_effect_ && opcode_at(*last_effect_) == Opcode::vpm_read && !continues_reading(*last_effect_);
        follow(std::exchange(last_effect_, node), node, 1, is_first_vector ? vpm_read_latency + 1 : 0);
        // A load has to be back before a store, ours or another QPU's, can change what it reads.
        follow(last_in_stream_, node, 0);
        for (const Tmu& tmu : tmus_) {
            if (!tmu.receives.empty()) graph_.add_edge(tmu.receives.back(), node, 0);
        }
        // Nothing that was ahead of a wait gains by queueing behind it.
        if ((opcode < Opcode::wait_load || opcode > Opcode::arrive) && !is_terminator(opcode)) return;
        for (; last_wait_ < node; ++last_wait_) graph_.add_edge(last_wait_, node, 0);
        if (!is_terminator(opcode)) return;

        // What the next block will want is as urgent as if this one did.
        if (last_in_stream_ && opcode_at(*last_in_stream_) == Opcode::stream_seek)
            follow(last_in_stream_, node, 0, stream_latency);
        for (const Tmu& tmu : tmus_) {
            for (std::size_t index = tmu.receives.size(); index < tmu.requests.size(); ++index)
                follow(tmu.requests[index], node, 0, tmu_latency);
        }
    }

    const std::vector<Step>& steps_;
    DependenceGraph graph_;
    std::vector<Storage> variables_;
    Storage flags_;
    std::array<Tmu, tmu_count> tmus_;
    std::vector<Node> uniforms_;
    std::optional<Node> last_in_stream_;
    std::optional<Node> last_effect_;
    Node last_wait_ = 0;
};

}  // namespace

DependenceGraph order_steps(const Steps& block, const InFlight& at_start) { return StepOrderer(block, at_start).run(); }

}  // namespace qpulab::passes
