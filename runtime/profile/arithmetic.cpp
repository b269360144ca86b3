// Three flows over the registers: where loaded data goes, what stored data comes from, and what the flags come from.

#include "runtime/profile/arithmetic.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/profile/register_use.h"

namespace qpulab::profile {
namespace {

using isa::AddOp;
using isa::Instruction;
using isa::MulOp;
using isa::Mux;

/// One ALU's part of an instruction.
struct Flow {
    RegisterSet from;
    RegisterSet to;
    bool replaces = false;  ///< In every lane.
    bool computes = false;  ///< It is no move, and no way of making a constant.
    bool is_float = false;
    bool loads = false;
    bool stores = false;
    bool tests = false;
};

struct Node {
    std::array<Flow, 2> flows;
    bool loads_r4 = false;
    bool starts_sfu = false;
    std::vector<std::size_t> next;
};

bool copies(AddOp op) {
    return op == AddOp::bit_or || op == AddOp::bit_and || op == AddOp::min || op == AddOp::max || op == AddOp::fmin ||
           op == AddOp::fmax;
}
bool copies(MulOp op) { return op == MulOp::v8min || op == MulOp::v8max; }
bool clears(AddOp op) { return op == AddOp::bit_xor || op == AddOp::sub || op == AddOp::v8subs; }
bool clears(MulOp op) { return op == MulOp::v8subs; }

template <typename Op>
Flow flow_of(const Instruction& instruction, const isa::AluFields<Op>& alu, const isa::Write& write) {
    Flow flow{.to = written_by(write), .replaces = write.condition == isa::Condition::always};
    if (!instruction.is_alu() || alu.op == Op::nop) return flow;
    const isa::OperationInfo& info = isa::info(alu.op);
    const bool has_one_source = info.operands == 1 || alu.a == alu.b;
    if (has_one_source && (clears(alu.op) || (alu.a == Mux::b && instruction.has_small_immediate()))) return flow;

    const auto reads_vpm = [&](isa::File file, Mux mux) {
        return isa::read_address(instruction, file) == isa::raddr::vpm && isa::selects(alu, mux);
    };
    flow.from = read_by(instruction, alu);
    flow.computes = !has_one_source || !copies(alu.op);
    flow.is_float = info.float_input || info.float_result;
    flow.loads = reads_vpm(isa::File::a, Mux::a) || reads_vpm(isa::File::b, Mux::b);
    flow.stores = write.address == isa::waddr::vpm;
    return flow;
}

Node node_of(const Instruction& instruction) {
    const auto [add, mul] = isa::writes_of(instruction);
    Node node{.flows = {flow_of(instruction, instruction.add, add), flow_of(instruction, instruction.mul, mul)},
              .loads_r4 = isa::loads_tmu(instruction),
              .starts_sfu = isa::count_writes(instruction, isa::waddr::is_sfu) != 0};
    node.flows[instruction.add.op == AddOp::nop ? 1 : 0].tests = instruction.is_alu() && instruction.set_flags;
    // A pack can fill part of a register, and leave the rest.
    if (instruction.pack != isa::Pack::none)
        node.flows[instruction.pm || instruction.write_swap ? 1 : 0].replaces = false;
    return node;
}

/// One more node stands for any computed branch, which may go to whatever follows a branch: a return point, or the
/// start of a subroutine.
std::vector<Node> graph_of(const isa::Variant& variant) {
    const std::size_t size = variant.code.size();
    std::vector<Node> nodes(size + 1);
    for (std::size_t at = 0; at < size; ++at) {
        nodes[at] = node_of(isa::decode(variant.code[at]));
        if (at + 1 < size) nodes[at].next = {at + 1};
    }
    for (std::size_t at = 0; at + isa::branch_delay_slots < size; ++at) {
        const Instruction branch = isa::decode(variant.code[at]);
        if (!branch.is_branch()) continue;
        std::vector<std::size_t>& next = nodes[at + isa::branch_delay_slots].next;
        if (const std::size_t after = at + isa::branch_delay_slots + 1; after < size) nodes[size].next.push_back(after);
        if (branch.branch_condition == isa::BranchCondition::always) next.clear();
        const auto target = isa::branch_target(branch, static_cast<std::int64_t>(at));
        next.push_back(target && *target >= 0 ? std::min<std::size_t>(*target, size) : size);
    }
    for (const std::uint32_t spill : variant.debug.spills) {
        for (Flow& flow : nodes.at(spill).flows) flow.stores = false;
    }
    return nodes;
}

bool include(RegisterSet& set, const RegisterSet& more) {
    const RegisterSet before = set;
    return (set |= more) != before;
}

RegisterSet replaced_by(const Node& node) {
    RegisterSet replaced;
    replaced[r4_number] = node.loads_r4;
    for (const Flow& flow : node.flows) replaced |= flow.replaces ? flow.to : RegisterSet{};
    return replaced;
}

bool takes(const Flow& flow, const RegisterSet& loaded) { return flow.loads || (flow.from & loaded).any(); }

/// The registers that may hold something computed from loaded data, before each node.
std::vector<RegisterSet> follow_loads(const std::vector<Node>& nodes) {
    std::vector<RegisterSet> before(nodes.size());
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            RegisterSet after = before[at] & ~replaced_by(nodes[at]);
            for (const Flow& flow : nodes[at].flows) after |= takes(flow, before[at]) ? flow.to : RegisterSet{};
            if (nodes[at].loads_r4) after.set(r4_number);
            for (const std::size_t next : nodes[at].next) changed |= include(before[next], after);
        }
    }
    return before;
}

bool feeds(const Flow& flow, bool Flow::* sink, const RegisterSet& wanted) {
    return flow.*sink || (flow.to & wanted).any();
}

/// The registers whose values may reach a `sink`, after each node.
std::vector<RegisterSet> trace_back(const std::vector<Node>& nodes, bool Flow::* sink) {
    std::vector<RegisterSet> before(nodes.size());
    std::vector<RegisterSet> after(nodes.size());
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::size_t at = nodes.size(); at-- > 0;) {
            for (const std::size_t next : nodes[at].next) after[at] |= before[next];
            RegisterSet wanted = after[at] & ~replaced_by(nodes[at]);
            for (const Flow& flow : nodes[at].flows) wanted |= feeds(flow, sink, after[at]) ? flow.from : RegisterSet{};
            changed |= include(before[at], wanted);
        }
    }
    return after;
}

}  // namespace

std::vector<OwnWork> find_own_work(const isa::Variant& variant) {
    const std::vector<Node> nodes = graph_of(variant);
    const std::vector<RegisterSet> loaded = follow_loads(nodes);
    const std::vector<RegisterSet> stored = trace_back(nodes, &Flow::stores);
    const std::vector<RegisterSet> tested = trace_back(nodes, &Flow::tests);

    std::vector<OwnWork> work(variant.code.size());
    for (std::size_t at = 0; at < work.size(); ++at) {
        const auto is_own = [&](const Flow& flow) {
            return flow.computes && (flow.is_float || feeds(flow, &Flow::stores, stored[at]) ||
                                     (takes(flow, loaded[at]) && feeds(flow, &Flow::tests, tested[at])));
        };
        work[at] = {is_own(nodes[at].flows[0]), is_own(nodes[at].flows[1]), nodes[at].starts_sfu};
    }
    return work;
}

}  // namespace qpulab::profile
