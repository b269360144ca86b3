#include "emulator/code_store.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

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

CodeStore::CodeStore(const Routines* routines, bool jitter)
    : routines_(routines), jitter_(jitter), chains_(routines, jitter) {}

CodeLine* CodeStore::look_up_line(Address pc) {
    const auto found = index_.find(line_of(pc));
    if (found == index_.end()) return nullptr;
    guesses_[pc / line_bytes % guesses_.size()] = found->second;
    return &lines_[found->second];
}

std::uint32_t CodeStore::decode_line(Address pc, const Memory& memory) {
    const Address address = line_of(pc);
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
        steps_.push_back({stop});
    }
    heed_quirk(line);
    return index_[address] = lines_.size() - 1;
}

void CodeStore::drop_chains() {
    for (const Segment& segment : chains_.segments()) add_count(segment.address, segment.length, segment.count);
    for (CodeLine& line : lines_) line.entries = {};
    chains_.clear();
    has_outdated_chains_ = false;
}

void CodeStore::add_count(Address first, unsigned length, std::uint64_t count) {
    while (length != 0) {
        const unsigned index = index_in_line(first);
        const unsigned in_line = std::min(length, line_instructions - index);
        CodeLine& line = *known_line(first);
        line.count_changes[index] += count;
        line.count_changes[index + in_line] -= count;
        first += in_line * instruction_bytes;
        length -= in_line;
    }
}

void CodeStore::take_back_counts(Address first, unsigned length) { add_count(first, length, ~std::uint64_t{0}); }

void CodeStore::heed_quirk(CodeLine& line) const {
    if (!has_quirk_) return;
    for (Operation& operation : line.operations) {
        operation.has_steps = false;
        operation.is_watched = true;
    }
}

void CodeStore::watch(Address pc, const Memory& memory) {
    CodeLine& line = lines_[find_line(pc, memory)];
    if (!std::exchange(line.operations[index_in_line(pc)].is_watched, true)) has_outdated_chains_ = true;
}

void CodeStore::explore_entry(Address pc, const Memory& memory) {
    if (entries_.insert(physical(pc)).second) explore({pc}, memory);
}

bool CodeStore::explore_jump(const Position& position, const Memory& memory) {
    // Another jump on the way may keep this walk from the target.
    if (std::ranges::count(position.jumps, std::optional<Address>()) == isa::branch_delay_slots) {
        jumps_.insert(edge(position.pc, *position.jumps.back()));
    }
    const std::size_t known = lines_.size();
    Walk walk{position};
    walk.advance();
    explore(walk.position, memory);
    return lines_.size() != known;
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
    if (has_computed_branch_) measure_known_runs();
    if (has_quirk_ == had_quirk) return;
    for (CodeLine& line : lines_) heed_quirk(line);
    has_outdated_chains_ = true;
}

/// Searches backwards from the ends of the runs. New code can only shorten a run, so only that starts a search.
void CodeStore::measure_known_runs() {
    std::deque<std::pair<Address, unsigned>> reached;
    const std::span new_lines = std::span(lines_).subspan(std::exchange(lines_measured_, lines_.size()));
    for (CodeLine& line : new_lines) line.known_run.fill(CodeLine::longest_known_run);
    const auto follow_back = [&](Address to, Address from) {
        if (const CodeLine* line = known_line(to)) reached.emplace_back(from, line->known_run[index_in_line(to)] + 1);
    };
    for (const auto& [to, from] : std::exchange(new_arrivals_, {})) follow_back(to, from);
    for (const CodeLine& line : new_lines) {
        follow_back(physical(line.address + line_bytes), line.address + line_bytes - instruction_bytes);
        for (unsigned index = 0; index < line_instructions; ++index) {
            const isa::Instruction& instruction = line.operations[index].instruction;
            if (!instruction.branch_register && !instruction.ends_program()) continue;
            reached.emplace_back(line.address + index * instruction_bytes, 0);
        }
    }
    for (; !reached.empty(); reached.pop_front()) {
        const auto [pc, distance] = reached.front();
        CodeLine* line = known_line(pc);
        if (line == nullptr || line->known_run[index_in_line(pc)] <= distance) continue;
        line->known_run[index_in_line(pc)] = distance;
        reached.emplace_back(physical(pc - instruction_bytes), distance + 1);
        for (auto from = arrivals_.lower_bound({pc, 0}); from != arrivals_.end() && from->first == pc; ++from) {
            reached.emplace_back(from->second, distance + 1);
        }
    }
}

/// Goes as far as the next branch, and adds the ways on from there to `forks`.
void CodeStore::follow(Walk walk, std::vector<Walk>& forks, const Memory& memory) {
    for (; walk.left_to_run != 0U; walk.advance()) {
        const Address pc = walk.position.pc;
        const bool has_jumped = walk.behind[0] && *walk.behind[0] != pc - instruction_bytes;
        if (has_jumped && arrivals_.emplace(pc, *walk.behind[0]).second)
            new_arrivals_.emplace_back(pc, *walk.behind[0]);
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
    CodeStore empty(routines_, jitter_);
    empty.forgotten_ = std::move(forgotten_);
    add_counts(empty.forgotten_);
    *this = std::move(empty);
}

void CodeStore::add_counts(Counts& counts) const {
    std::vector<std::array<std::uint64_t, line_instructions>> in_segments(lines_.size());
    for (const Segment& segment : chains_.segments()) {
        for (unsigned index = 0; index < segment.length; ++index) {
            const Address pc = segment.address + index * instruction_bytes;
            in_segments[index_.at(line_of(pc))][index_in_line(pc)] += segment.count;
        }
    }
    for (const CodeLine& line : lines_) {
        std::uint64_t outside_segments = 0;
        for (unsigned index = 0; index < line_instructions; ++index) {
            outside_segments += line.count_changes[index];
            const std::uint64_t executed = outside_segments + in_segments[&line - lines_.data()][index];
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
    for (Segment& segment : chains_.segments()) segment.count = 0;
    for (CodeLine& line : lines_) {
        line.count_changes = {};
        line.stalls = {};
    }
}

}  // namespace qpulab::emulator
