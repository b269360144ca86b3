#pragma once

// The decoded code of the programs that a machine is running.
//
// Every path from a program's entry is explored before it runs, and every computed branch when it is first taken.
// That settles three things once that would otherwise cost time at each instruction: where a restriction can be
// broken, whether any instruction uses a quirk of the pipeline, and which lines the instruction caches may hold.

#include <array>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "emulator/memory.h"
#include "emulator/operation.h"
#include "emulator/steps.h"

namespace qpulab::emulator {

inline constexpr unsigned line_instructions = line_bytes / isa::instruction_bytes;

[[nodiscard]] constexpr Address line_of(Address pc) { return physical(pc) & ~(line_bytes - 1); }
[[nodiscard]] constexpr unsigned index_in_line(Address pc) { return pc % line_bytes / isa::instruction_bytes; }

/// The instructions of one cache line.
struct CodeLine {
    Address address = 0;
    /// Guesses at the line that follows, by falling through and by jumping.
    std::array<std::uint32_t, 2> successors{};
    /// For each slice, the last answer of InstructionCache::safe_hit().
    std::array<Cycle, slice_count> cached_from{never, never, never};
    /// How many instructions from each on need nothing but their steps. That ends with the line.
    std::array<std::uint8_t, line_instructions> plain_run{};
    /// A bit for each branch that has no link, no register and no flaw.
    std::uint8_t plain_branches = 0;
    std::uint8_t explored = 0;
    std::array<std::uint32_t, line_instructions + 1> first_step{};
    /// An instruction's execution count is the sum of these up to its own, so a run adds to it in two writes.
    std::array<std::uint64_t, line_instructions + 1> count_changes{};
    std::array<Operation, line_instructions> operations;
    std::array<Stalls, line_instructions> stalls{};

    void count(unsigned first, unsigned length) {
        ++count_changes[first];
        --count_changes[first + length];
    }
};

/// Where a QPU stands, and the branches that it has taken but not yet made.
struct Position {
    Address pc = 0;
    /// Element i replaces the address of the instruction that comes i + 1 after this one.
    std::array<std::optional<Address>, isa::branch_delay_slots + 1> jumps;

    auto operator<=>(const Position&) const = default;
};

class CodeStore {
public:
    /// 4 MiB of code.
    static constexpr std::size_t most_lines = 65536;

    /// With no routines, nothing gets steps.
    explicit CodeStore(const Routines* routines) : routines_(routines) {}

    [[nodiscard]] CodeLine& line(std::uint32_t index) { return lines_[index]; }
    [[nodiscard]] std::span<const CodeLine> lines() const { return lines_; }
    [[nodiscard]] const Step* steps() const { return steps_.data(); }

    /// Decodes the line if it is new, and so may move the others.
    std::uint32_t find_line(Address pc, const Memory& memory);

    [[nodiscard]] bool knows_entry(Address pc) const { return entries_.contains(physical(pc)); }
    void explore_entry(Address pc, const Memory& memory);

    [[nodiscard]] bool knows_jump(Address branch, Address target) const {
        return jumps_.contains(edge(branch, target));
    }
    /// `position` is that of a computed branch, with its jump.
    void explore_jump(const Position& position, const Memory& memory);

    /// Then lines may be fetched that have not been explored yet.
    [[nodiscard]] bool has_computed_branch() const { return has_computed_branch_; }

    /// Whether any word or region is not what it was when it was decoded.
    [[nodiscard]] bool is_outdated(const Memory& memory) const;

    /// Forgets the code, but not what it has counted. No QPU may be running.
    void forget_code();

    /// Fills in the instructions of `results`, its operations, and the lanes of those that have no condition.
    void list(Results& results) const;
    void clear_counts();

private:
    struct Walk;
    struct Counts {
        std::map<Address, InstructionResults> instructions;
        std::uint64_t add_operations = 0;
        std::uint64_t mul_operations = 0;
        std::uint64_t unconditional_operations = 0;
    };

    static std::uint64_t edge(Address from, Address to) { return std::uint64_t{physical(from)} << 32 | physical(to); }

    void explore(const Position& start, const Memory& memory);
    void follow(Walk walk, std::vector<Walk>& forks, const Memory& memory);
    void watch(Address pc, const Memory& memory);
    void classify(CodeLine& line) const;
    void add_counts(Counts& counts) const;

    const Routines* routines_;
    std::vector<CodeLine> lines_;
    std::vector<Step> steps_;
    std::unordered_map<Address, std::uint32_t> index_;
    std::unordered_set<Address> entries_;
    std::unordered_set<std::uint64_t> jumps_;
    bool has_computed_branch_ = false;
    bool has_quirk_ = false;
    Counts forgotten_;
};

}  // namespace qpulab::emulator
