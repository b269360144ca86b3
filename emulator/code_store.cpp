#include "emulator/code_store.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "emulator/datapath.h"
#include "emulator/lowering.h"

namespace qpulab::emulator {
namespace {

using isa::instruction_bytes;

std::array<std::uint64_t, line_instructions> words_at(Address line, const Memory& memory) {
    std::array<std::uint64_t, line_instructions> words{};
    std::memcpy(words.data(), memory.line(line), line_bytes);
    return words;
}

bool is_outside(Address pc, const Memory& memory) { return memory.region_at(pc, instruction_bytes) == nullptr; }

bool links(const isa::Instruction& branch) {
    return branch.add.waddr != isa::waddr::nop || branch.mul.waddr != isa::waddr::nop;
}

}  // namespace

/// A QPU's way through the code, with no data.
struct CodeStore::Walk {
    Position position;
    isa::RestrictionTracker tracker = isa::RestrictionTracker::without_history();
    /// The last two instructions, which are all that a restriction can involve.
    std::array<std::optional<Address>, 2> behind;
    std::optional<unsigned> left_to_run;

    /// Whether all that lies ahead depends on the address alone.
    [[nodiscard]] bool is_settled() const {
        return !left_to_run && position == Position{position.pc} && behind[0] == position.pc - instruction_bytes &&
               behind[1] == position.pc - 2 * instruction_bytes;
    }

    void advance() {
        behind = {position.pc, behind[0]};
        position.pc = physical(position.jumps[0].value_or(position.pc + instruction_bytes)) & ~(instruction_bytes - 1);
        std::shift_left(position.jumps.begin(), position.jumps.end(), 1);
        position.jumps.back().reset();
        if (left_to_run) --*left_to_run;
    }

    /// Adds the ways on from the branch that it stands at.
    void fork(const isa::Instruction& branch, std::vector<Walk>& forks) const {
        const Address link = position.pc + isa::branch_base_bytes;
        if (links(branch)) forks.push_back({{physical(link)}});
        if (!branch.branch_register) {
            Walk& taken = forks.emplace_back(*this);
            taken.position.jumps.back() = branch.immediate + (branch.branch_relative ? link : 0);
            taken.advance();
        }
        if (branch.branch_condition != isa::BranchCondition::always) {
            forks.emplace_back(*this).advance();
        } else if (branch.branch_register) {
            // Its delay slots are known, though its target is not.
            Walk& slots = forks.emplace_back(*this);
            slots.left_to_run = std::min(left_to_run.value_or(~0U), isa::branch_delay_slots + 1);
            slots.advance();
        }
    }
};

std::uint32_t CodeStore::find_line(Address pc, const Memory& memory) {
    const Address address = line_of(pc);
    if (const auto found = index_.find(address); found != index_.end()) return found->second;
    // Past the limit, every address shares one line that stops the QPU.
    const bool is_full = lines_.size() >= most_lines;
    if (lines_.size() > most_lines) return most_lines;

    CodeLine& line = lines_.emplace_back();
    line.address = address;
    const auto words = words_at(address, memory);
    for (unsigned index = 0; index < line_instructions; ++index) {
        Operation& operation = line.operations[index] = Operation(words[index]);
        if (is_full) {
            operation.condemn(DiagnosticKind::unsupported, "the programs have more than 4 MiB of code");
        } else if (is_outside(address + index * instruction_bytes, memory)) {
            operation.condemn(DiagnosticKind::out_of_bounds,
                              "the program has run out of its code, and of every buffer");
        }
        line.first_step[index] = steps_.size();
        operation.has_steps = routines_ != nullptr && !operation.flaw.stops_qpu && !operation.instruction.is_branch() &&
                              lower(operation.instruction, *routines_, steps_);
    }
    line.first_step.back() = steps_.size();
    classify(line);
    return index_[address] = lines_.size() - 1;
}

void CodeStore::classify(CodeLine& line) const {
    unsigned run = 0;
    line.plain_branches = 0;
    for (unsigned index = line_instructions; index-- > 0;) {
        Operation& operation = line.operations[index];
        if (has_quirk_) {
            operation.has_steps = false;
            operation.is_watched = true;
        }
        const isa::Instruction& instruction = operation.instruction;
        const bool is_plain = operation.uses == 0 && !operation.is_watched;
        run = is_plain && operation.has_steps ? run + 1 : 0;
        line.plain_run[index] = run;
        if (is_plain && instruction.is_branch() && instruction.branch_relative && !instruction.branch_register &&
            !instruction.sets_flags() && !links(instruction) && instruction.immediate % instruction_bytes == 0) {
            line.plain_branches |= 1U << index;
        }
    }
}

void CodeStore::watch(Address pc, const Memory& memory) {
    CodeLine& line = lines_[find_line(pc, memory)];
    line.operations[index_in_line(pc)].is_watched = true;
    classify(line);
}

void CodeStore::explore_entry(Address pc, const Memory& memory) {
    if (entries_.insert(physical(pc)).second) explore({pc}, memory);
}

void CodeStore::explore_jump(const Position& position, const Memory& memory) {
    jumps_.insert(edge(position.pc, *position.jumps.back()));
    Walk walk{position};
    walk.advance();
    explore(walk.position, memory);
}

void CodeStore::explore(const Position& start, const Memory& memory) {
    const bool had_quirk = has_quirk_;
    std::vector<Walk> forks{{start}};
    forks[0].position.pc = physical(start.pc);
    std::set<std::tuple<Position, std::array<std::optional<Address>, 2>, std::optional<unsigned>>> seen;
    while (!forks.empty()) {
        const Walk walk = forks.back();
        forks.pop_back();
        if (seen.emplace(walk.position, walk.behind, walk.left_to_run).second) follow(walk, forks, memory);
    }
    if (has_quirk_ == had_quirk) return;
    for (CodeLine& line : lines_) classify(line);
}

/// Goes as far as the next branch, and adds the ways on from there to `forks`.
void CodeStore::follow(Walk walk, std::vector<Walk>& forks, const Memory& memory) {
    for (; walk.left_to_run != 0U; walk.advance()) {
        const Address pc = walk.position.pc;
        CodeLine& line = lines_[find_line(pc, memory)];
        if (walk.is_settled()) {
            if ((line.explored >> index_in_line(pc) & 1) != 0) return;
            line.explored |= 1U << index_in_line(pc);
        }
        const Operation operation = line.operations[index_in_line(pc)];
        const isa::Instruction& instruction = operation.instruction;
        if (operation.flaw.stops_qpu) return;
        has_quirk_ = has_quirk_ || uses_pipeline_quirk(instruction);
        if (walk.tracker.objects_to(operation.footprint) && !walk.tracker.violations(operation.footprint).empty()) {
            for (const auto& involved : {walk.behind[1], walk.behind[0], std::optional(pc)}) {
                if (involved) watch(*involved, memory);
            }
        }
        walk.tracker.advance(operation.footprint);
        if (instruction.ends_program() && !walk.left_to_run) walk.left_to_run = isa::end_delay_slots + 1;
        if (instruction.is_branch()) {
            has_computed_branch_ = has_computed_branch_ || instruction.branch_register;
            walk.fork(instruction, forks);
            return;
        }
    }
}

bool CodeStore::is_outdated(const Memory& memory) const {
    for (const CodeLine& line : lines_) {
        const auto words = words_at(line.address, memory);
        for (unsigned index = 0; index < line_instructions; ++index) {
            const Operation& operation = line.operations[index];
            const bool was_outside = operation.flaw.kind == DiagnosticKind::out_of_bounds;
            if (operation.footprint.word != words[index] ||
                was_outside != is_outside(line.address + index * instruction_bytes, memory)) {
                return true;
            }
        }
    }
    return false;
}

void CodeStore::forget_code() {
    CodeStore empty(routines_);
    empty.forgotten_ = std::move(forgotten_);
    add_counts(empty.forgotten_);
    *this = std::move(empty);
}

void CodeStore::add_counts(Counts& counts) const {
    for (const CodeLine& line : lines_) {
        std::uint64_t executed = 0;
        for (unsigned index = 0; index < line_instructions; ++index) {
            executed += line.count_changes[index];
            if (executed == 0 && line.stalls[index].total() == 0) continue;
            const Address address = line.address + index * instruction_bytes;
            InstructionResults& entry = counts.instructions[address];
            entry.address = address;
            entry.executed += executed;
            entry.stalls += line.stalls[index];

            const isa::Instruction& instruction = line.operations[index].instruction;
            if (add_is_active(instruction)) {
                counts.add_operations += executed;
                if (!tests_flag(instruction.add.condition)) counts.unconditional_operations += executed;
            }
            if (mul_is_active(instruction)) {
                counts.mul_operations += executed;
                if (!tests_flag(instruction.mul.condition)) counts.unconditional_operations += executed;
            }
        }
    }
}

void CodeStore::list(Results& results) const {
    Counts counts = forgotten_;
    add_counts(counts);
    for (const auto& entry : counts.instructions) results.instructions.push_back(entry.second);
    results.add_operations = counts.add_operations;
    results.mul_operations = counts.mul_operations;
    results.active_lanes += counts.unconditional_operations * lane_count;
}

void CodeStore::clear_counts() {
    forgotten_ = {};
    for (CodeLine& line : lines_) {
        line.count_changes = {};
        line.stalls = {};
    }
}

}  // namespace qpulab::emulator
