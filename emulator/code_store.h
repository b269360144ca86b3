#pragma once

// The decoded code of the programs that a machine is running.
//
// Every path from a program's entry is explored before it runs, and every computed branch when it is first taken.
// That settles three things once that would otherwise cost time at each instruction: where a restriction can be
// broken, whether any instruction uses a quirk of the pipeline, and which lines the instruction caches may hold.

#include <array>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "emulator/chains.h"
#include "emulator/code_line.h"
#include "emulator/memory.h"
#include "emulator/steps.h"

namespace qpulab::emulator {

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
    /// Under `jitter`, whatever is shared is left out of the chains.
    CodeStore(const Routines* routines, bool jitter);

    [[nodiscard]] CodeLine& line(std::uint32_t index) { return lines_[index]; }
    [[nodiscard]] std::span<const CodeLine> lines() const { return lines_; }
    /// Each instruction's own steps, ending in a stop.
    [[nodiscard]] const Step* steps() const { return steps_.data(); }
    [[nodiscard]] Chains& chains() { return chains_; }
    /// About how much of the host's memory it takes.
    [[nodiscard]] std::size_t bytes() const {
        return lines().size_bytes() + steps_.size() * sizeof(Step) + chains_.bytes();
    }

    /// Whether exploring has found that some instructions need more care than their chains take.
    [[nodiscard]] bool has_outdated_chains() const { return has_outdated_chains_; }
    /// No QPU may be in one.
    void drop_chains();

    /// Of instructions that a segment has counted, but that were not run.
    void take_back_counts(Address first, unsigned length);

    [[nodiscard]] CodeLine* known_line(Address pc) {
        const std::uint32_t guess = guesses_[pc / line_bytes % guesses_.size()];
        return guess < lines_.size() && lines_[guess].address == line_of(pc) ? &lines_[guess] : look_up_line(pc);
    }

    /// Decodes the line if it is new, and so may move the others.
    std::uint32_t find_line(Address pc, const Memory& memory) {
        const CodeLine* known = known_line(pc);
        return known != nullptr ? known - lines_.data() : decode_line(pc, memory);
    }

    [[nodiscard]] bool knows_entry(Address pc) const { return entries_.contains(physical(pc)); }
    void explore_entry(Address pc, const Memory& memory);

    [[nodiscard]] bool knows_jump(Address branch, Address target) const {
        return jumps_.contains(edge(branch, target));
    }
    /// `position` is that of a computed branch, with its jump. Returns whether it has found more lines.
    bool explore_jump(const Position& position, const Memory& memory);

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

    CodeLine* look_up_line(Address pc);
    std::uint32_t decode_line(Address pc, const Memory& memory);
    void add_count(Address first, unsigned length, std::uint64_t count);
    void measure_known_runs();
    void explore(const Position& start, const Memory& memory);
    void follow(Walk walk, std::vector<Walk>& forks, const Memory& memory);
    void watch(Address pc, const Memory& memory);
    void heed_quirk(CodeLine& line) const;
    void add_counts(Counts& counts) const;

    const Routines* routines_;
    bool jitter_;
    std::vector<CodeLine> lines_;
    std::vector<Step> steps_;
    Chains chains_;
    bool has_outdated_chains_ = false;
    std::unordered_map<Address, std::uint32_t> index_;
    std::array<std::uint32_t, 1024> guesses_{};
    std::unordered_set<Address> entries_;
    std::unordered_set<std::uint64_t> jumps_;
    /// The jumps that need no register, each as its target and the instruction that runs before that.
    std::set<std::pair<Address, Address>> arrivals_;
    /// What measure_known_runs() has yet to see.
    std::vector<std::pair<Address, Address>> new_arrivals_;
    std::size_t lines_measured_ = 0;
    bool has_computed_branch_ = false;
    bool has_quirk_ = false;
    Counts forgotten_;
};

}  // namespace qpulab::emulator
