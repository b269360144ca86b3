#pragma once

#include <array>
#include <bit>

#include "emulator/code_store.h"
#include "emulator/datapath.h"
#include "emulator/dma.h"
#include "emulator/registers.h"
#include "emulator/texture.h"
#include "emulator/tmu.h"
#include "emulator/uniforms.h"
#include "emulator/vpm.h"

namespace qpulab::emulator {

enum class QpuState : std::uint8_t {
    idle,
    starting,  ///< It has a program, but has not asked for its uniforms yet.
    running,
    blocked,  ///< Only another QPU can let it go on, if anything can.
    ending,   ///< Its last instruction has issued.
    faulted,
};

/// Effects that come a fixed number of instructions after their cause. Bit k of a mask stands for one that is due
/// when k more instructions have issued.
struct Delays {
    static constexpr unsigned sfu_instructions = 3;

    std::uint8_t jumps = 0;
    std::uint8_t sfu_results = 0;
    std::uint8_t end = 0;

    [[nodiscard]] unsigned any() const { return jumps | sfu_results | end; }
    /// How many instructions can issue before the next effect: at least a line's worth if there is none.
    [[nodiscard]] unsigned clear_run() const { return std::countr_zero(any() | 1U << line_instructions); }
};

struct Qpu {
    explicit Qpu(unsigned number) : index(number), registers(number) {}

    [[nodiscard]] Site site() const { return {index, physical(pc), now}; }
    /// Orders the accesses to shared things: by time, and then by the QPU's number.
    [[nodiscard]] std::uint64_t turn() const { return now << 4 | index; }
    [[nodiscard]] bool has_program() const { return state != QpuState::idle && state != QpuState::faulted; }

    /// When it next tries to issue. All its time before this is counted in `results`.
    Cycle now = 0;
    Address pc = 0;
    /// The line of `pc` in the CodeStore if `has_line`, and otherwise the line that it has left.
    std::uint32_t line = 0;
    bool has_line = false;
    bool has_jumped = false;
    QpuState state = QpuState::idle;
    Delays delays;
    unsigned index;
    std::uint64_t executed = 0;
    /// Indexed, as `sfu_results` is, by the value of `executed` at which each is due.
    std::array<Address, 4> jump_targets{};
    Address last_branch_taken = 0;

    /// Its latest stall, or what it is blocked on.
    Stall stall = Stall::instruction_cache;
    /// The mutex or semaphore that it was blocked on has been handed to it.
    bool is_granted = false;
    unsigned awaited_semaphore = 0;
    bool awaits_increment = false;

    /// The value of `executed` when jitter last had its chance to hold the QPU back.
    std::uint64_t jittered_at = never;

    Cycle idle_clocks = 0;
    Stalls stalls{};
    std::uint64_t program = 0;
    Address first_uniform = 0;

    Registers registers;
    std::array<Lanes, 4> sfu_results{};

    /// These two are kept only through watched instructions. They are current if `watched_until` is `executed`.
    isa::RestrictionTracker tracker;
    Pipeline pipeline;
    std::uint64_t watched_until = 0;

    UniformStream uniforms;
    std::array<TmuQueue, 2> lookups;
    bool swaps_tmus = false;
    VpmAccess vpm;
    DmaSetup dma;
    std::array<TextureRequest, 2> textures;
};

}  // namespace qpulab::emulator
