#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace qpulab::mir {

enum class Opcode : std::uint8_t {
    // One operation of an ALU, as the chip defines it.
    mov,
    fadd,
    fsub,
    fmin,
    fmax,
    fminabs,
    fmaxabs,
    ftoi,
    itof,
    add,
    sub,
    shr,
    asr,
    ror,
    shl,
    min,
    max,
    bit_and,
    bit_or,
    bit_xor,
    bit_not,
    clz,
    fmul,
    mul24,
    v8muld,
    v8min,
    v8max,
    v8adds,
    v8subs,
    rotate,  ///< Lane i gets lane i - n of the first operand; n is lane 0 of the second.

    // Short sequences that stay whole until `lower`, so that no spill code can come between their parts.
    uniform,    ///< A word of the launch contract; only in the first block.
    broadcast,  ///< Lane 0, in every lane.
    recip,
    rsqrt,
    exp2,
    log2,
    tmu_load,     ///< The word at each lane's address.
    tmu_request,  ///< The two halves of a tmu_load, on the TMU that Instruction::immediate names.
    tmu_receive,
    stream_seek,     ///< Restarts the uniform stream at the address in lane 0.
    stream_read,     ///< The stream's next word, in every lane.
    vpm_read,        ///< Takes a setup word, to which Instruction::immediate is added.
    vpm_write,       ///< Takes the same, and the data.
    dma_load,        ///< Takes a setup word and an address.
    dma_store,       ///< Takes the same.
    dma_load_pitch,  ///< Takes the pitch word for later loads of several rows.
    dma_store_gap,   ///< Takes the stride word for later stores of several rows.
    wait_load,
    wait_store,
    arrive,  ///< A wait_store that begins a barrier. It reads the lane mask, only so that a checker can.
    mutex_acquire,
    mutex_release,
    semaphore_acquire,  ///< Takes the semaphore's number, which may be a value.
    semaphore_release,
    switch_turn,  ///< The QPU goes on with its other member, until that does the same (emit/turns.h).

    // The register allocator's transfers.
    copy,
    spill,
    reload,

    // Only after `lower`.
    nop,
    ldtmu,

    // The last instruction of every block.
    jump,
    branch,  ///< To the first successor if any lane meets the condition, else to the second.
    end,
};

enum class Unit : std::uint8_t { add_alu, mul_alu, either_alu, none };

struct OpcodeInfo {
    Opcode opcode;
    std::string_view name;
    std::uint8_t operand_count;
    bool has_result;
    Unit unit;
    bool is_commutative = false;
    bool has_effect = false;  ///< It reaches outside the registers, so it keeps its order and is never merged.
};

[[nodiscard]] const OpcodeInfo& info(Opcode opcode);
[[nodiscard]] std::optional<Opcode> find_opcode(std::string_view name);

[[nodiscard]] constexpr bool is_terminator(Opcode opcode) { return opcode >= Opcode::jump; }
[[nodiscard]] constexpr bool is_special_function(Opcode opcode) {
    return opcode >= Opcode::recip && opcode <= Opcode::log2;
}
[[nodiscard]] constexpr bool is_transfer(Opcode opcode) { return opcode >= Opcode::copy && opcode <= Opcode::reload; }
[[nodiscard]] constexpr bool is_semaphore(Opcode opcode) {
    return opcode == Opcode::semaphore_acquire || opcode == Opcode::semaphore_release;
}

[[nodiscard]] constexpr bool uses_tmu(Opcode opcode) {
    return opcode >= Opcode::tmu_load && opcode <= Opcode::tmu_receive;
}
[[nodiscard]] constexpr bool uses_stream(Opcode opcode) {
    return opcode == Opcode::stream_seek || opcode == Opcode::stream_read;
}

/// Whether it is one operation of one ALU, and so can take a condition.
[[nodiscard]] constexpr bool is_alu_operation(Opcode opcode) { return opcode <= Opcode::rotate; }
/// Those of them that keep to their lanes can also set the flags.
[[nodiscard]] constexpr bool is_lanewise(Opcode opcode) { return opcode < Opcode::rotate; }

}  // namespace qpulab::mir
