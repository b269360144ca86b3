#include "compiler/passes/operation_order.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "compiler/emit/hazards.h"
#include "compiler/mir/machine.h"
#include "compiler/passes/latencies.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using Node = DependenceGraph::Node;

/// Operations on one of these keep their order.
enum class Queue : std::uint8_t { tmu0, tmu1, uniforms, memory };

std::optional<Queue> queue_of(const Instruction& operation) {
    if (operation.opcode == Opcode::ldtmu) return static_cast<Queue>(operation.immediate);
    if (is_semaphore(operation.opcode)) return Queue::memory;
    if (emit::uses_uniforms(operation)) return Queue::uniforms;
    for (const Operand& operand : {operation.result, operation.operands[0], operation.operands[1]}) {
        if (!operand.location.is_port()) continue;
        const Port port = operand.location.port();
        if (port >= Port::vpm && port <= Port::mutex) return Queue::memory;
        if (port >= Port::tmu0) return port == Port::tmu0 ? Queue::tmu0 : Queue::tmu1;
    }
    return std::nullopt;
}

bool waits(const Instruction& operation) {
    const Operand& source = operation.operands[0];
    return source == Operand::of(Port::store_wait) || source == Operand::of(Port::load_wait) ||
           source == Operand::of(Port::mutex) || is_semaphore(operation.opcode) ||
           operation.opcode == Opcode::switch_turn;
}

class Orderer {
public:
    explicit Orderer(const std::vector<Instruction>& operations) : operations_(operations), graph_(operations.size()) {}

    DependenceGraph run() && {
        for (Node node = 0; node < operations_.size(); ++node) {
            const Instruction& operation = operations_[node];
            // The other member uses the flags, r3 to r5 and the units, so nothing passes a switch either way.
            follow(last_switch_, node);
            if (operation.opcode == Opcode::switch_turn) last_switch_ = node;
            order_registers(node);
            if (const auto queue = queue_of(operation)) order_in_queue(node, *queue);
            // Nothing that was ahead of a wait gains by queueing behind it.
            if (waits(operation) || is_terminator(operation.opcode)) {
                for (; last_wait_ < node; ++last_wait_) graph_.add_edge(last_wait_, node, 0);
            }
        }
        return std::move(graph_);
    }

private:
    struct Register {
        std::optional<Node> writer;
        std::vector<Node> readers;
    };

    void follow(std::optional<Node> earlier, Node later, std::uint32_t latency = 0) {
        if (earlier)
            graph_.add_edge(*earlier, later, emit::required_distance(operations_[*earlier], operations_[later]),
                            latency);
    }

    void read(Register& source, Node node, std::uint32_t latency = 0) {
        follow(source.writer, node, latency);
        source.readers.push_back(node);
    }

    void write(Register& target, Node node) {
        follow(std::exchange(target.writer, node), node);
        for (const Node reader : std::exchange(target.readers, {})) graph_.add_edge(reader, node, 0);
    }

    void order_registers(Node node) {
        const Instruction& operation = operations_[node];
        for (const Operand& operand : operation.operands) {
            if (operand.location.is_register()) read(registers_[operand.location], node);
        }
        // Flags that are set early leave work to fill the delay slots with.
        if (operation.is_conditional())
            read(flags_, node, operation.opcode == Opcode::branch ? isa::branch_delay_slots + 1 : 0);
        if (operation.sets_flags) write(flags_, node);
        const Location written = emit::result_location(operation);
        if (written.is_register()) write(registers_[written], node);
    }

    void order_in_queue(Node node, Queue queue) {
        const Instruction& operation = operations_[node];
        const std::optional<Node> previous = std::exchange(last_in(queue), node);
        const bool is_first_read = previous && operations_[*previous].result == Operand::of(Port::read_setup) &&
                                   operation.operands[0] == Operand::of(Port::vpm);
        const bool restarts = previous && operations_[*previous].result == Operand::of(Port::uniform_address);
        follow(previous, node, is_first_read ? vpm_read_latency : restarts ? stream_latency : 0);
        if (queue == Queue::memory) {
            // A lookup has to be back before a store, ours or another QPU's, can change what it reads.
            for (const std::optional<Node>& load : {last_loads_[0], last_loads_[1], last_in(Queue::uniforms)}) {
                if (load) graph_.add_edge(*load, node, 0);
            }
        } else if (queue != Queue::uniforms) {
            std::deque<Node>& requests = requests_[static_cast<std::size_t>(queue)];
            if (operation.opcode != Opcode::ldtmu) {
                requests.push_back(node);
                return;
            }
            last_loads_[operation.immediate] = node;
            if (requests.empty()) return;
            follow(requests.front(), node, tmu_latency);
            requests.pop_front();
        }
    }

    std::optional<Node>& last_in(Queue queue) { return last_in_queue_[static_cast<std::size_t>(queue)]; }

    const std::vector<Instruction>& operations_;
    DependenceGraph graph_;
    std::map<Location, Register> registers_;
    Register flags_;
    std::array<std::optional<Node>, 4> last_in_queue_;
    std::array<std::deque<Node>, 2> requests_;
    std::array<std::optional<Node>, 2> last_loads_;
    std::optional<Node> last_switch_;
    Node last_wait_ = 0;
};

}  // namespace

DependenceGraph order_operations(const std::vector<Instruction>& operations) { return Orderer(operations).run(); }

}  // namespace qpulab::passes
