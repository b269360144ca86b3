#pragma once

// The QPU's instruction formats (VideoCore IV 3D Architecture Reference Guide, section 3).
// Each enumerator's value is its encoding. isa/operations.h has the names and properties.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "isa/registers.h"

namespace qpulab::isa {

inline constexpr std::uint32_t lane_count = 16;
inline constexpr std::uint32_t semaphore_count = 16;
inline constexpr std::uint32_t instruction_bytes = 8;
inline constexpr std::uint32_t branch_delay_slots = 3;
inline constexpr std::uint32_t end_delay_slots = 2;
/// A relative branch and the link both count from this many bytes after the branch itself.
inline constexpr std::uint32_t branch_base_bytes = (branch_delay_slots + 1) * instruction_bytes;
inline constexpr std::uint64_t nop_word = 0x100009e7009e7000;

/// The last three are not signals but select another format.
enum class Signal : std::uint8_t {
    bkpt,
    none,
    thrsw,
    thrend,
    sbwait,
    sbdone,
    lthrsw,
    loadcv,
    loadc,
    ldcend,
    ldtmu0,
    ldtmu1,
    loadam,
    small_immediate,
    load_immediate,
    branch,
};

enum class AddOp : std::uint8_t {
    nop,
    fadd,
    fsub,
    fmin,
    fmax,
    fminabs,
    fmaxabs,
    ftoi,
    itof,
    add = 12,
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
    v8adds = 30,
    v8subs,
};

enum class MulOp : std::uint8_t { nop, fmul, mul24, v8muld, v8min, v8max, v8adds, v8subs };

/// Which lanes an ALU writes: those with Z, N or C set or clear.
enum class Condition : std::uint8_t { never, always, zs, zc, ns, nc, cs, cc };

enum class BranchCondition : std::uint8_t {
    all_zs,
    all_zc,
    any_zs,
    any_zc,
    all_ns,
    all_nc,
    any_ns,
    any_nc,
    all_cs,
    all_cc,
    any_cs,
    any_cc,
    always = 15,
};

/// Where an ALU operand comes from. `b` is the small immediate in an instruction that has one.
enum class Mux : std::uint8_t { r0, r1, r2, r3, r4, r5, a, b };

enum class Unpack : std::uint8_t { none, half_a, half_b, replicate_d, byte_a, byte_b, byte_c, byte_d };

/// With Instruction::pm set, only `bytes` and `byte_a` to `byte_d` exist, and they convert a float to a colour.
enum class Pack : std::uint8_t {
    none,
    half_a,
    half_b,
    bytes,
    byte_a,
    byte_b,
    byte_c,
    byte_d,
    saturate,
    saturate_half_a,
    saturate_half_b,
    saturate_bytes,
    saturate_byte_a,
    saturate_byte_b,
    saturate_byte_c,
    saturate_byte_d,
};

enum class LoadKind : std::uint8_t { word = 0, lanes_signed = 1, lanes_unsigned = 3, semaphore = 4 };

/// One ALU's part of an instruction.
template <typename Op>
struct AluFields {
    Op op = Op::nop;
    Condition condition = Condition::never;
    std::uint8_t waddr = waddr::nop;
    Mux a = Mux::r0;
    Mux b = Mux::r0;

    bool operator==(const AluFields&) const = default;
};

/// The fields of an instruction of any format; `signal` says which. The default is the canonical nop.
/// A field that a format lacks keeps its default in decode(), and encode() ignores it.
struct Instruction {
    Signal signal = Signal::none;
    AluFields<AddOp> add;  ///< A load has only `condition` and `waddr`; a branch only `waddr`, for its link.
    AluFields<MulOp> mul;  ///< The same.
    bool write_swap = false;
    bool set_flags = false;  ///< Not of a branch, where that bit is the lowest of `raddr_a`: see sets_flags().
    bool pm = false;         ///< Unpack acts on r4 and pack on the mul result, not both on file A.
    Pack pack = Pack::none;
    Unpack unpack = Unpack::none;
    std::uint8_t raddr_a = raddr::nop;  ///< In a branch it has five bits, and should be 0 when unused.
    std::uint8_t raddr_b = raddr::nop;  ///< Or the small immediate's code.

    LoadKind load_kind = LoadKind::word;
    std::uint32_t immediate = 0;  ///< A load's value, or a branch's byte offset.

    BranchCondition branch_condition = BranchCondition::always;
    bool branch_relative = false;
    bool branch_register = false;    ///< Lane 15 of ra[raddr_a] is added to the target.
    std::uint8_t branch_unused = 0;  ///< Bits 59:56, which the chip ignores.

    [[nodiscard]] constexpr bool is_alu() const { return signal < Signal::load_immediate; }
    [[nodiscard]] constexpr bool is_load() const { return signal == Signal::load_immediate; }
    [[nodiscard]] constexpr bool is_branch() const { return signal == Signal::branch; }
    [[nodiscard]] constexpr bool is_semaphore() const { return is_load() && load_kind == LoadKind::semaphore; }
    [[nodiscard]] constexpr bool has_small_immediate() const { return signal == Signal::small_immediate; }
    [[nodiscard]] constexpr bool ends_program() const { return signal == Signal::thrend || signal == Signal::ldcend; }
    /// A branch sets them only when it is taken.
    [[nodiscard]] constexpr bool sets_flags() const { return is_branch() ? (raddr_a & 1) != 0 : set_flags; }

    /// Otherwise the flags, if they are set, come from the mul ALU.
    [[nodiscard]] constexpr bool add_gives_flags() const {
        return is_load() ? add.condition != Condition::never : add.op != AddOp::nop;
    }
    /// Of a signal that loads from a TMU.
    [[nodiscard]] constexpr std::uint8_t tmu_loaded() const { return signal == Signal::ldtmu1 ? 1 : 0; }
    [[nodiscard]] constexpr Mux unpacked_mux() const { return pm ? Mux::r4 : Mux::a; }

    [[nodiscard]] constexpr File add_file() const { return write_swap ? File::b : File::a; }
    [[nodiscard]] constexpr File mul_file() const { return write_swap ? File::a : File::b; }

    [[nodiscard]] constexpr std::uint32_t semaphore_number() const { return immediate & 15; }
    [[nodiscard]] constexpr bool semaphore_acquires() const { return (immediate & 16) != 0; }

    bool operator==(const Instruction&) const = default;
};

/// Every word has fields, and encode() gives it back; undefined_encoding() says whether they mean anything.
[[nodiscard]] Instruction decode(std::uint64_t word);

/// Throws std::logic_error if a field does not fit its bits.
[[nodiscard]] std::uint64_t encode(const Instruction& instruction);

/// A run of bits in the word, under the guide's name for it.
struct Field {
    std::string_view name;
    int lowest = 0;
    int width = 0;

    [[nodiscard]] constexpr std::uint64_t largest() const { return (std::uint64_t{1} << width) - 1; }
    [[nodiscard]] constexpr std::uint64_t in(std::uint64_t word) const { return word >> lowest & largest(); }
};

/// The fields of this instruction's format. They cover all 64 bits.
[[nodiscard]] std::vector<Field> fields_of(const Instruction& instruction);

/// Names the field that holds a reserved value, if one does: "a reserved add operation".
[[nodiscard]] std::optional<const char*> undefined_encoding(const Instruction& instruction);

/// Loads `value` into one register, through the add ALU.
[[nodiscard]] constexpr Instruction make_load(File file, std::uint8_t address, std::uint32_t value,
                                              Condition condition = Condition::always) {
    return {.signal = Signal::load_immediate,
            .add = {.condition = condition, .waddr = address},
            .write_swap = file == File::b,
            .immediate = value};
}

[[nodiscard]] constexpr Instruction make_semaphore(std::uint32_t number, bool acquire) {
    return {
        .signal = Signal::load_immediate, .load_kind = LoadKind::semaphore, .immediate = number | (acquire ? 16U : 0U)};
}

/// A relative branch without a link, from the instruction numbered `from` to the one numbered `to`.
[[nodiscard]] constexpr Instruction make_branch(BranchCondition condition, std::uint32_t from, std::uint32_t to) {
    return {.signal = Signal::branch,
            .raddr_a = 0,
            .immediate = (to - from) * instruction_bytes - branch_base_bytes,
            .branch_condition = condition,
            .branch_relative = true};
}

/// The number of the instruction that the branch numbered `from` goes to, if its offset alone decides that.
/// It may lie outside the program.
[[nodiscard]] constexpr std::optional<std::int64_t> branch_target(const Instruction& branch, std::int64_t from) {
    if (!branch.branch_relative || branch.branch_register || branch.immediate % instruction_bytes != 0) {
        return std::nullopt;
    }
    return from + (std::int64_t{static_cast<std::int32_t>(branch.immediate)} + branch_base_bytes) / instruction_bytes;
}

/// What a load immediate gives one lane.
[[nodiscard]] constexpr std::uint32_t loaded_value(LoadKind kind, std::uint32_t immediate, std::uint32_t lane) {
    const std::uint32_t low = immediate >> lane & 1;
    const std::uint32_t high = immediate >> (lane_count + lane) & 1;
    if (kind == LoadKind::lanes_signed) return low - 2 * high;
    if (kind == LoadKind::lanes_unsigned) return low + 2 * high;
    return immediate;
}

/// The condition that holds in exactly the other lanes.
[[nodiscard]] constexpr Condition opposite(Condition condition) {
    return static_cast<Condition>(static_cast<std::uint8_t>(condition) ^ 1);
}

/// The condition that holds exactly when this one does not. `always` has none.
[[nodiscard]] constexpr BranchCondition opposite(BranchCondition condition) {
    return static_cast<BranchCondition>(static_cast<std::uint8_t>(condition) ^ 3);
}

// Small immediates. Codes from 48 rotate the mul result upwards; that they also give the constants -16 to -1 is
// from the vc4asm addendum.

inline constexpr std::uint8_t rotate_by_r5 = 48;

/// The bits that mux `b` gives for a code from 0 to 63.
[[nodiscard]] constexpr std::uint32_t small_immediate_value(std::uint8_t code) {
    if (code < 16) return code;
    if (code < 32) return code - 32U;
    if (code < 40) return (127U + code - 32) << 23;
    if (code < 48) return (127U + code - 48) << 23;
    return code - 64U;
}

/// The code that gives these bits without rotating: -16 to 15, and the powers of two from 1/256 to 128.0.
[[nodiscard]] constexpr std::optional<std::uint8_t> small_immediate_code(std::uint32_t value) {
    if (value + 16 < 32) return static_cast<std::uint8_t>(value & 31);
    const std::uint32_t exponent = value >> 23;
    if (exponent << 23 != value || exponent < 119 || exponent > 134) return std::nullopt;
    return static_cast<std::uint8_t>(32 + ((exponent - 127) & 15));
}

/// The code that moves lane 0 of the mul result to lane `lanes`, from 1 to 15.
[[nodiscard]] constexpr std::uint8_t rotation_code(std::uint32_t lanes) {
    return static_cast<std::uint8_t>(rotate_by_r5 + lanes);
}

[[nodiscard]] constexpr bool rotates(const Instruction& instruction) {
    return instruction.has_small_immediate() && instruction.raddr_b >= rotate_by_r5;
}

}  // namespace qpulab::isa
