#pragma once

// The one table of what each encoding is called, in vc4asm's syntax, and what kind of operation it is.
// A reserved encoding has an empty name.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "isa/instruction.h"

namespace qpulab::isa {

struct OperationInfo {
    std::string_view name;
    std::uint8_t operands = 0;  ///< A unary operation uses mux `a`.
    bool float_input = false;   ///< An unpack converts to float for it.
    bool float_result = false;  ///< A 16-bit pack converts to binary16 for it.
    bool commutative = false;   ///< In value and flags, for all finite operands.
};

// clang-format off
inline constexpr std::array<OperationInfo, 32> add_operations{{
    // name     operands  float in  float out  commutative
    {"nop",     0},
    {"fadd",    2,        true,     true,      true},
    {"fsub",    2,        true,     true},
    {"fmin",    2,        true,     true},
    {"fmax",    2,        true,     true},
    {"fminabs", 2,        true,     true},
    {"fmaxabs", 2,        true,     true},
    {"ftoi",    1,        true,     false},
    {"itof",    1,        false,    true},
    {}, {}, {},
    {"add",     2,        false,    false,     true},
    {"sub",     2},
    {"shr",     2},
    {"asr",     2},
    {"ror",     2},
    {"shl",     2},
    {"min",     2},
    {"max",     2},
    {"and",     2,        false,    false,     true},
    {"or",      2,        false,    false,     true},
    {"xor",     2,        false,    false,     true},
    {"not",     1},
    {"clz",     1},
    {}, {}, {}, {}, {},
    {"av8adds", 2,        false,    false,     true},
    {"av8subs", 2},
}};

inline constexpr std::array<OperationInfo, 8> mul_operations{{
    {"mnop",    0},
    {"fmul",    2,        true,     true,      true},
    {"mul24",   2,        false,    false,     true},
    {"v8muld",  2,        false,    false,     true},
    {"v8min",   2,        false,    false,     true},
    {"v8max",   2,        false,    false,     true},
    {"v8adds",  2,        false,    false,     true},
    {"v8subs",  2},
}};

inline constexpr std::array<std::string_view, 16> signal_names{
    "bkpt", "", "thrsw", "thrend", "sbwait", "sbdone", "lthrsw", "loadcv", "loadc", "ldcend", "ldtmu0", "ldtmu1",
    "loadam"};

inline constexpr std::array<std::string_view, 8> condition_names{
    "never", "always", "ifz", "ifnz", "ifn", "ifnn", "ifc", "ifcc"};

inline constexpr std::array<std::string_view, 16> branch_condition_names{
    "allz", "allnz", "anyz", "anynz", "alln", "allnn", "anyn", "anynn", "allc", "allnc", "anyc", "anync", "", "", "",
    "always"};

inline constexpr std::array<std::string_view, 8> load_kind_names{"ldi", "ldipes", "", "ldipeu", "sema"};

/// Assembly may add `i` or `f` to these two, to say whether the value is an integer or a float.
inline constexpr std::array<std::string_view, 8> unpack_names{"", "16a", "16b", "8dr", "8a", "8b", "8c", "8d"};
inline constexpr std::array<std::string_view, 16> pack_names{
    "", "16a", "16b", "8888", "8a", "8b", "8c", "8d", "32s", "16as", "16bs", "8888s", "8as", "8bs", "8cs", "8ds"};

/// What addresses 32 to 63 are called. An empty name is an address with nothing behind it.
struct AddressNames {
    std::string_view read_a;
    std::string_view read_b;
    std::string_view write_a;
    std::string_view write_b;
};

inline constexpr std::array<AddressNames, 32> address_names{{
    {"unif",     "unif",     "r0",         "r0"},
    {"",         "",         "r1",         "r1"},
    {"",         "",         "r2",         "r2"},
    {"vary",     "vary",     "r3",         "r3"},
    {"",         "",         "tmu_noswap", "tmu_noswap"},
    {"",         "",         "r5quad",     "r5rep"},
    {"elem_num", "qpu_num",  "irq",        "irq"},
    {"",         "",         "-",          "-"},
    {"",         "",         "unif_addr",  "unif_addr_rel"},
    {"x_coord",  "y_coord",  "x_coord",    "y_coord"},
    {"ms_flags", "rev_flag", "ms_flags",   "rev_flag"},
    {"",         "",         "stencil",    "stencil"},
    {"",         "",         "tlbz",       "tlbz"},
    {"",         "",         "tlbm",       "tlbm"},
    {"",         "",         "tlbc",       "tlbc"},
    {"",         "",         "tlbam",      "tlbam"},
    {"vpm",      "vpm",      "vpm",        "vpm"},
    {"vr_busy",  "vw_busy",  "vr_setup",   "vw_setup"},
    {"vr_wait",  "vw_wait",  "vr_addr",    "vw_addr"},
    {"mutex",    "mutex",    "mutex",      "mutex"},
    {"",         "",         "recip",      "recip"},
    {"",         "",         "recipsqrt",  "recipsqrt"},
    {"",         "",         "exp",        "exp"},
    {"",         "",         "log",        "log"},
    {"",         "",         "t0s",        "t0s"},
    {"",         "",         "t0t",        "t0t"},
    {"",         "",         "t0r",        "t0r"},
    {"",         "",         "t0b",        "t0b"},
    {"",         "",         "t1s",        "t1s"},
    {"",         "",         "t1t",        "t1t"},
    {"",         "",         "t1r",        "t1r"},
    {"",         "",         "t1b",        "t1b"},
}};
// clang-format on

[[nodiscard]] constexpr const OperationInfo& info(AddOp op) { return add_operations[static_cast<std::size_t>(op)]; }
[[nodiscard]] constexpr const OperationInfo& info(MulOp op) { return mul_operations[static_cast<std::size_t>(op)]; }

[[nodiscard]] constexpr std::string_view name(AddOp op) { return info(op).name; }
[[nodiscard]] constexpr std::string_view name(MulOp op) { return info(op).name; }
[[nodiscard]] constexpr std::string_view name(Signal signal) { return signal_names[static_cast<std::size_t>(signal)]; }
[[nodiscard]] constexpr std::string_view name(Condition condition) {
    return condition_names[static_cast<std::size_t>(condition)];
}
[[nodiscard]] constexpr std::string_view name(BranchCondition condition) {
    return branch_condition_names[static_cast<std::size_t>(condition)];
}
[[nodiscard]] constexpr std::string_view name(LoadKind kind) { return load_kind_names[static_cast<std::size_t>(kind)]; }
[[nodiscard]] constexpr std::string_view name(Unpack unpack) { return unpack_names[static_cast<std::size_t>(unpack)]; }
[[nodiscard]] constexpr std::string_view name(Pack pack) { return pack_names[static_cast<std::size_t>(pack)]; }

/// `ra5`, `unif`; an address without a name is spelt like a register, as in `rb39`.
[[nodiscard]] std::string read_name(File file, std::uint8_t address);
[[nodiscard]] std::string write_name(File file, std::uint8_t address);

/// Whether the ALU's operation takes an operand from `mux`.
template <typename Op>
[[nodiscard]] constexpr bool selects(const AluFields<Op>& alu, Mux mux) {
    const std::uint8_t operands = info(alu.op).operands;
    return (operands >= 1 && alu.a == mux) || (operands == 2 && alu.b == mux);
}

[[nodiscard]] constexpr bool selects(const Instruction& instruction, Mux mux) {
    return selects(instruction.add, mux) || selects(instruction.mul, mux);
}

/// Whether the instruction's pack applies to this ALU's result.
template <typename Op>
[[nodiscard]] constexpr bool is_packed(const Instruction& instruction, const AluFields<Op>& alu) {
    constexpr bool is_mul = std::is_same_v<Op, MulOp>;
    if (instruction.pack == Pack::none) return false;
    if (instruction.pm) return is_mul;
    return (is_mul ? instruction.mul_file() : instruction.add_file()) == File::a && alu.waddr < file_registers;
}

/// Whether the instruction's unpack gives floats: always for r4, and for port A if a float operation reads it.
[[nodiscard]] constexpr bool unpacks_to_float(const Instruction& instruction) {
    return instruction.pm || (info(instruction.add.op).float_input && selects(instruction.add, Mux::a)) ||
           (info(instruction.mul.op).float_input && selects(instruction.mul, Mux::a));
}

}  // namespace qpulab::isa
