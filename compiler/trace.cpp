#include "compiler/trace.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/mir/liveness.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/print.h"
#include "compiler/mir/value_set.h"

namespace qpulab::compiler {
namespace {

using UnallocatedValues = std::vector<UnallocatedCode::Value>;

/// Calls `visit` with each row from the last to the first, and the values that are live as it is about to run.
template <typename Visit>
void walk_rows_back(const mir::Function& function, const mir::Liveness& liveness, std::uint32_t row, Visit&& visit) {
    mir::ValueSet live(function.value_count);
    for (mir::BlockId id = function.blocks.size(); id-- > 0;) {
        const mir::Block& block = function.blocks[id];
        live.assign(liveness.live_out(id));
        for (std::size_t index = block.instructions.size(); index-- > 0;) {
            const mir::Instruction& instruction = block.instructions[index];
            if (instruction.result.needs_location()) live.erase(instruction.result.number);
            liveness.for_each_needed(instruction, [&](mir::ValueId value) { live.insert(value); });
            visit(--row, live);
        }
        for (std::size_t index = block.phis.size(); index-- > 0;) {
            live.erase(block.phis[index].result.number);
            visit(--row, live);
        }
    }
}

void add_segments(const mir::Function& function, std::uint32_t rows, UnallocatedValues& values) {
    const mir::ControlFlow flow(function);
    std::vector<std::vector<mir::ValueId>> live_without_masks(rows);
    walk_rows_back(function, mir::Liveness(function, flow, mir::MaskedWrites::end_old_value), rows,
                   [&](std::uint32_t row, const mir::ValueSet& live) { live_without_masks[row] = live.members(); });

    mir::ValueSet needed(function.value_count);
    walk_rows_back(function, mir::Liveness(function, flow), rows, [&](std::uint32_t row, const mir::ValueSet& live) {
        needed.assign(live_without_masks[row]);
        for (const mir::ValueId value : live.members()) {
            auto& segments = values[value].segments;
            const bool only_for_masks = !needed.contains(value);
            if (segments.empty() || segments.back().begin != row + 1 ||
                segments.back().only_for_masks != only_for_masks) {
                segments.push_back({row, row + 1, only_for_masks});
            }
            segments.back().begin = row;
        }
    });
    for (UnallocatedCode::Value& value : values) std::ranges::reverse(value.segments);
}

/// A phi reads its input as the block that gives it ends.
void add_phi_uses(const mir::Function& function, const std::vector<std::uint32_t>& last_rows, UnallocatedCode& code) {
    for (const mir::Block& block : function.blocks) {
        for (const mir::Phi& phi : block.phis) {
            for (const auto& [from, value] : phi.inputs) {
                if (value.is_value()) code.values[value.number].uses.push_back(last_rows[from]);
            }
        }
    }
}

void add_rows(const mir::Function& function, UnallocatedCode& code) {
    std::vector<std::uint32_t> last_rows;
    for (const mir::Block& block : function.blocks) {
        const std::size_t first = code.rows.size();
        for (const mir::Phi& phi : block.phis) {
            code.values[phi.result.number].definition = code.rows.size();
            code.rows.push_back({.text = to_string(phi)});
        }
        for (const mir::Instruction& instruction : block.instructions) {
            if (instruction.result.is_value()) code.values[instruction.result.number].definition = code.rows.size();
            for_each_use(instruction, [&](const mir::Operand& operand) {
                if (operand.is_value()) code.values[operand.number].uses.push_back(code.rows.size());
            });
            code.rows.push_back({.text = to_string(instruction), .line = instruction.origin.line});
        }
        for (const mir::BlockId& next : block.successors) {
            code.rows.back().text += fmt::format("{} b{}", &next == block.successors.data() ? " to" : ",", next);
        }
        code.rows[first].label = fmt::format("b{}", last_rows.size());
        last_rows.push_back(code.rows.size() - 1);
    }
    add_phi_uses(function, last_rows, code);
}

}  // namespace

Trace::Step& Trace::step(std::string_view pass) {
    Step& found = (generated_ == 0 ? selecting_ : variants[generated_ - 1]).steps[std::string(pass)];
    if (generated_ == 0 && run_again_.emplace(pass).second) found = {};
    return found;
}

void Trace::note_remarks(std::string_view pass, const std::vector<Remark>& remarks) {
    std::vector<Remark>& all = step(pass).remarks;
    all.insert(all.end(), remarks.begin(), remarks.end());
}

void Trace::note_selected(std::string_view pass, std::string ir) {
    selecting_.steps[std::string(pass)].ir = std::move(ir);
    variants.push_back(selecting_);
    run_again_.clear();
}

void Trace::start_generating() { variants.resize(std::max(variants.size(), ++generated_)); }

void Trace::note_unallocated(const mir::Function& function) {
    UnallocatedCode& code = variants[generated_ - 1].unallocated;
    code.registers = mir::allocatable_registers(function, false).size();
    code.values.resize(function.value_count);
    add_rows(function, code);
    add_segments(function, code.rows.size(), code.values);
    for (mir::ValueId value = 0; value < function.value_count; ++value) code.values[value].number = value;
    for (const mir::Binding& binding : function.bindings) {
        if (binding.subject != mir::Binding::Subject::variable || !binding.value.is_value()) continue;
        std::string& name = code.values[binding.value.number].variable;
        if (name.empty()) name = function.variant.debug.variables[binding.variable].name;
    }
    std::erase_if(code.values, [](const UnallocatedCode::Value& value) { return value.segments.empty(); });
}

}  // namespace qpulab::compiler
