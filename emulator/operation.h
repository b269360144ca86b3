#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emulator/registers.h"
#include "emulator/results.h"
#include "isa/instruction.h"
#include "isa/restrictions.h"

namespace qpulab::emulator {

/// What an instruction needs beyond its QPU's own registers: the bits of Operation::uses.
namespace use {
enum : std::uint16_t {
    uniform = 1U << 0,
    vpm_read = 1U << 1,
    load_wait = 1U << 2,
    store_wait = 1U << 3,
    busy_flag = 1U << 4,
    mutex = 1U << 5,
    semaphore = 1U << 6,
    tmu_load = 1U << 7,
    unit_write = 1U << 8,
    end = 1U << 9,
    flaw = 1U << 10,
    vpm_copy = 1U << 11,
};
}

/// Something that is wrong with an instruction wherever it stands.
struct Flaw {
    const char* message = nullptr;
    DiagnosticKind kind = DiagnosticKind::hazard;
    Severity severity = Severity::error;
    bool stops_qpu = false;
};

/// An ALU's write to something other than a register.
struct UnitWrite {
    std::uint8_t address = 0;
    isa::File file = isa::File::a;
    Slot value = Slot::add_output;
    isa::Condition condition = isa::Condition::always;
};

[[nodiscard]] constexpr bool links(const isa::Instruction& branch) {
    return branch.add.waddr != isa::waddr::nop || branch.mul.waddr != isa::waddr::nop;
}

/// An instruction, with all that can be worked out before it runs.
struct Operation {
    explicit Operation(std::uint64_t word = isa::nop_word);

    /// Stops the QPU that reaches it.
    void condemn(DiagnosticKind kind, const char* message);

    isa::Instruction instruction;
    std::uint32_t uses = 0;
    std::array<UnitWrite, 2> unit_writes;
    std::uint8_t unit_write_count = 0;
    /// It touches something that QPUs share, so it must wait until no other QPU is behind it in time.
    bool is_shared = false;
    /// On some path it is one of a sequence that breaks a restriction.
    bool is_watched = false;
    bool has_steps = false;
    isa::Footprint footprint;
    /// A history after which it breaks no restriction, unless it uses outdated lanes.
    std::optional<isa::RestrictionTracker> checked_after;
    Flaw flaw;
};

}  // namespace qpulab::emulator
