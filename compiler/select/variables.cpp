#include "compiler/select/variables.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "compiler/frontend/frontend.h"

namespace qpulab::select {
namespace {

struct Piece {
    std::uint32_t variable = 0;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;

    auto operator<=>(const Piece&) const = default;
};

using Assignments = std::map<Piece, const llvm::Value*>;

/// Whether the variable is the low bits of the value, with no arithmetic to be done.
bool only_converts(const llvm::DIExpression& expression) {
    return llvm::all_of(expression.expr_ops(), [](const llvm::DIExpression::ExprOperand& operation) {
        return llvm::is_contained(
            {llvm::dwarf::DW_OP_LLVM_fragment, llvm::dwarf::DW_OP_LLVM_convert, llvm::dwarf::DW_OP_stack_value},
            operation.getOp());
    });
}

class VariableTracker {
public:
    VariableTracker(const BlockOrder& order, SourceMap& sources, const Values& values, const MemoryLayout& layout,
                    mir::Function& function)
        : order_(order),
          sources_(sources),
          values_(values),
          layout_(layout),
          function_(function),
          at_end_(order.end()) {}

    void run() {
        for (const llvm::GlobalVariable& global : order_.block(0).getModule()->globals()) {
            llvm::SmallVector<llvm::DIGlobalVariableExpression*> descriptions;
            global.getDebugInfo(descriptions);
            for (const llvm::DIGlobalVariableExpression* description : descriptions) {
                variables()[number_of(*description->getVariable(), nullptr)].home = layout_.home_of(&global);
            }
        }
        find_ends_of_calls();
        for (Place place = 0; place < order_.end(); ++place) track_block(place);
        switch_to({}, sources_.first_step(order_.end()));
    }

private:
    std::vector<isa::Variable>& variables() { return function_.variant.debug.variables; }

    void find_ends_of_calls() {
        for (Place place = order_.end(); place-- > 0;) {
            const auto note = [&](const llvm::DILocation* location) {
                while (location != nullptr) {
                    location = location->getInlinedAt();
                    if (!last_place_of_call_.try_emplace(location, place).second) break;
                }
            };
            for (const llvm::Instruction& instruction : order_.block(place)) {
                note(instruction.getDebugLoc());
                for (const llvm::DbgRecord& record : instruction.getDbgRecordRange()) note(record.getDebugLoc());
            }
        }
    }

    std::uint32_t number_of(const llvm::DIVariable& variable, const llvm::DILocation* inlined_at) {
        const auto [entry, is_new] = numbers_.try_emplace({&variable, inlined_at}, variables().size());
        if (is_new) {
            last_places_.push_back(inlined_at == nullptr ? order_.end() : last_place_of_call_.lookup(inlined_at));
            const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(variable.getScope());
            variables().push_back({.name = variable.getName().str(),
                                   .function = scope == nullptr ? "" : scope->getSubprogram()->getName().str(),
                                   .declared = {sources_.file_number(variable.getFile()), variable.getLine()},
                                   .type = frontend::data_type_of(variable.getType())});
        }
        return entry->second;
    }

    Piece piece_of(const llvm::DbgVariableRecord& record) {
        const std::uint32_t variable = number_of(*record.getVariable(), record.getDebugLoc().getInlinedAt());
        const auto fragment = record.getFragment();
        if (!fragment) return {variable, 0, variables()[variable].type.size};
        return {variable, static_cast<std::uint32_t>(fragment->OffsetInBits / 8),
                static_cast<std::uint32_t>(fragment->SizeInBits / 8)};
    }

    /// Lanes that have left a loop do not keep its values, but for those that a phi takes out.
    [[nodiscard]] bool is_still_there(const llvm::Value* value, Place place) const {
        const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
        const llvm::Loop* loop =
            instruction == nullptr ? nullptr : order_.loop_of(order_.place_of(instruction->getParent()));
        return loop == nullptr || loop->contains(&order_.block(place));
    }

    [[nodiscard]] const llvm::Value* value_at_end(const llvm::BasicBlock* block, const Piece& piece) const {
        const Assignments& assignments = at_end_[order_.place_of(block)];
        const auto found = assignments.find(piece);
        return found == assignments.end() ? nullptr : found->second;
    }

    Assignments at_header(const llvm::Loop& loop) {
        std::set<std::uint32_t> assigned;
        for (const llvm::BasicBlock* block : loop.blocks()) {
            for (const llvm::Instruction& instruction : *block) {
                for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
                    assigned.insert(piece_of(record).variable);
                }
            }
        }
        Assignments assignments = at_end_[order_.place_of(loop.getLoopPreheader())];
        std::erase_if(assignments,
                      [&](const auto& assignment) { return assigned.contains(assignment.first.variable); });
        return assignments;
    }

    [[nodiscard]] Assignments at_join(Place place) const {
        const llvm::BasicBlock& block = order_.block(place);
        const auto predecessors = llvm::predecessors(&block);
        Assignments assignments;
        if (predecessors.empty()) return assignments;
        for (const auto& assignment : at_end_[order_.place_of(*predecessors.begin())]) {
            const auto arrives_as = [&](auto&& value_from) {
                return llvm::all_of(predecessors, [&](const llvm::BasicBlock* from) {
                    return value_at_end(from, assignment.first) == value_from(from);
                });
            };
            if (is_still_there(assignment.second, place) && arrives_as([&](auto) { return assignment.second; })) {
                assignments.insert(assignment);
            }
            for (const llvm::PHINode& phi : block.phis()) {
                if (arrives_as([&](auto from) { return phi.getIncomingValueForBlock(from); }))
                    assignments[assignment.first] = &phi;
            }
        }
        return assignments;
    }

    void track_block(Place place) {
        switch_to(order_.is_header(place) ? at_header(*order_.loop_of(place)) : at_join(place),
                  sources_.first_step(place));
        for (const llvm::Instruction& instruction : order_.block(place)) {
            for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
                track_record(record, place, sources_.origin_of(instruction).step);
            }
        }
        // The variables of a call that has returned would otherwise pile up in every later block.
        std::ranges::copy_if(current_, std::inserter(at_end_[place], at_end_[place].end()),
                             [&](const auto& assignment) { return last_places_[assignment.first.variable] > place; });
    }

    void track_record(const llvm::DbgVariableRecord& record, Place place, std::uint32_t step) {
        const Piece piece = piece_of(record);
        const bool is_plain =
            !record.isKillLocation() && !record.hasArgList() && only_converts(*record.getExpression());
        const llvm::Value* value = is_plain ? record.getVariableLocationOp(0) : nullptr;
        if (record.isAddressOfVariable()) {
            if (!record.getFragment()) variables()[piece.variable].home = layout_.home_of(value);
            return;
        }
        for (auto old = current_.lower_bound({piece.variable});
             old != current_.end() && old->first.variable == piece.variable;) {
            const Piece other = (old++)->first;
            if (other.offset < piece.offset + piece.size && piece.offset < other.offset + other.size)
                close(other, step);
        }
        if (value != nullptr && piece.size - 1 < 4 && is_still_there(value, place)) open(piece, value, step);
    }

    void open(const Piece& piece, const llvm::Value* value, std::uint32_t step) {
        if (current_.emplace(piece, value).second) since_[piece] = step;
    }

    void close(Piece piece, std::uint32_t step) {
        const mir::Operand value = values_.find(current_.extract(piece).mapped());
        if (!value.exists() || since_[piece] == step) return;
        function_.bindings.push_back(
            {mir::Binding::Subject::variable, piece.variable, piece.offset, piece.size, since_[piece], step, value});
    }

    void switch_to(const Assignments& assignments, std::uint32_t step) {
        for (const auto& [piece, value] : Assignments(current_)) {
            const auto next = assignments.find(piece);
            if (next == assignments.end() || next->second != value) close(piece, step);
        }
        for (const auto& [piece, value] : assignments) open(piece, value, step);
    }

    const BlockOrder& order_;
    SourceMap& sources_;
    const Values& values_;
    const MemoryLayout& layout_;
    mir::Function& function_;
    std::map<std::pair<const llvm::DIVariable*, const llvm::DILocation*>, std::uint32_t> numbers_;
    llvm::DenseMap<const llvm::DILocation*, Place> last_place_of_call_;
    std::vector<Place> last_places_;  ///< Of each variable's function.
    std::vector<Assignments> at_end_;
    Assignments current_;
    std::map<Piece, std::uint32_t> since_;
};

}  // namespace

void describe_variables(const BlockOrder& order, SourceMap& sources, const Values& values, const MemoryLayout& layout,
                        mir::Function& function) {
    VariableTracker(order, sources, values, layout, function).run();
}

}  // namespace qpulab::select
