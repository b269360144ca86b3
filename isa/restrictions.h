#pragma once

// The instruction sequences that the chip has no interlock for (Reference Guide, "Summary of Instruction
// Restrictions", and the vc4asm addendum). One tracker serves both the emulator, on the executed sequence, and the
// static check, on every path through a program.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/instruction.h"

namespace qpulab::isa {

/// Numbered as in docs/assembly.md.
enum class Restriction : std::uint8_t {
    read_after_write = 1,
    sfu_latency,
    rotate_by_new_r5,
    rotate_new_accumulator,
    one_peripheral,
    semaphore_write,
    same_destination,
    conditional_request,
    uniform_after_address,
    texture_with_uniform,  ///< For a write of `s`, this depends on the TMU's state.
    tmu_after_noswap,
    branch_distance,
    end_writes_register,
    end_touches_14,
    end_touches_io,
    one_vpm_access,
    vpm_read_count,  ///< Depends on the VPM's state.
    tmu_depth,       ///< Depends on the TMU's state.
    fragment_shader,
};

inline constexpr std::uint32_t max_tmu_lookups = 4;

/// The rule, as one sentence without a full stop.
[[nodiscard]] std::string_view describe(Restriction restriction);

struct Violation {
    Restriction restriction = Restriction::read_after_write;
    std::string message;
    /// Conditions are involved, so the lanes that are used may all be sound. Working programs do this.
    bool depends_on_lanes = false;
    std::uint32_t instruction = 0;  ///< Set by check_restrictions().

    bool operator==(const Violation&) const = default;
};

/// A violation whose message is the rule and its number, after `detail` if there is one.
[[nodiscard]] Violation make_violation(Restriction restriction, std::string_view detail = {});

/// What an instruction does that the rules care about. Work it out once for each instruction of a program.
struct Footprint {
    std::uint64_t word = nop_word;
    std::uint64_t reads = 0;    ///< Bit n is ra<n>, and bit 32 + n is rb<n>.
    std::uint64_t writes = 0;   ///< The same.
    std::uint64_t events = 0;   ///< Sixteen kinds of thing that an earlier instruction can forbid.
    std::uint64_t forbids = 0;  ///< Those events, in 16 bits for each of the following instructions.

    Footprint() : Footprint(Instruction{}) {}
    explicit Footprint(const Instruction& instruction);
};

/// What one QPU's last few instructions forbid. It starts as at the start of a program. For each instruction:
///
///     if (tracker.objects_to(footprint)) report(tracker.violations(footprint));
///     tracker.advance(footprint);
///
/// It covers all but the three restrictions that depend on a unit's state, which the unit checks.
class RestrictionTracker {
public:
    RestrictionTracker();

    /// For code that is reached from an unknown place.
    [[nodiscard]] static RestrictionTracker without_history();

    /// False proves that the instruction may come next. True is rare, and violations() may still be empty.
    [[nodiscard]] bool objects_to(const Footprint& next) const {
        return ((written_ & next.reads) | (forbidden_ & next.events)) != 0;
    }

    [[nodiscard]] std::vector<Violation> violations(const Footprint& next) const;

    void advance(const Footprint& executed) {
        previous_word_ = executed.word;
        written_ = executed.writes;
        forbidden_ = forbidden_ >> 16 | executed.forbids;
    }

    auto operator<=>(const RestrictionTracker&) const = default;

private:
    std::uint64_t previous_word_ = nop_word;
    std::uint64_t written_ = 0;
    std::uint64_t forbidden_ = 0;
};

/// Checks every path from the first instruction, through branches and their delay slots, and then the code that
/// only a computed branch can reach. The counts of VPM reads and TMU lookups are checked where straight-line code
/// proves them wrong. Each violation is given once, in the order of the instructions.
[[nodiscard]] std::vector<Violation> check_restrictions(std::span<const std::uint64_t> code);

}  // namespace qpulab::isa
