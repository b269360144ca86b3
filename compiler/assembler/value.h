#pragma once

// What an expression can stand for. Nothing here exists at run time: `ra0 + 1` is ra1.

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "isa/instruction.h"

namespace qpulab::assembler {

/// A pack or unpack suffix, which of the two often depending on where it is used.
struct Packing {
    enum class Type : std::uint8_t { either, integer, floating };
    enum class Use : std::uint8_t { either, pack, unpack };

    isa::Pack part = isa::Pack::none;  ///< Up to `byte_d`. In an unpack, `bytes` stands for 8dr.
    bool saturates = false;
    Type type = Type::either;
    Use use = Use::either;

    [[nodiscard]] bool is_half() const { return part == isa::Pack::half_a || part == isa::Pack::half_b; }

    auto operator<=>(const Packing&) const = default;
};

/// The suffixes that an operation or a register can carry.
struct Suffixes {
    std::optional<Packing> packing;
    std::optional<isa::Condition> condition;
    bool set_flags = false;

    auto operator<=>(const Suffixes&) const = default;
};

struct Register {
    static constexpr std::uint8_t by_r5 = 16;

    std::uint8_t address = isa::waddr::nop;  ///< r0 to r5 count from isa::waddr::r0.
    bool accumulator = false;
    bool in_a = true;
    bool in_b = true;
    bool readable = true;
    bool writable = true;
    std::uint8_t rotation = 0;  ///< As a source: how many lanes its data moves up, or `by_r5`.
    Suffixes suffixes;

    [[nodiscard]] bool is_file_a() const { return address < isa::file_registers && in_a; }
    [[nodiscard]] bool is_accumulator(int number) const { return accumulator && address == isa::waddr::r0 + number; }

    auto operator<=>(const Register&) const = default;
};

/// Two bits for each lane, laid out as a load immediate has them.
struct Lanes {
    std::uint32_t bits = 0;
    bool has_negative = false;
    bool has_above_one = false;

    auto operator<=>(const Lanes&) const = default;
};

struct Semaphore {
    bool acquire = false;
    std::uint32_t number = 0;

    auto operator<=>(const Semaphore&) const = default;
};

struct Label {
    std::int64_t offset = 0;  ///< In bytes, from the start of the program.

    auto operator<=>(const Label&) const = default;
};

/// Values of different kinds compare in this order, but for integers and floats, which compare as numbers.
using Value = std::variant<std::int64_t, double, Lanes, Register, Semaphore, Label>;

/// A value and where it was written.
struct Operand {
    Value value;
    std::uint32_t column = 0;

    template <typename Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&value);
    }
    [[nodiscard]] bool is_number() const { return as<std::int64_t>() != nullptr || as<double>() != nullptr; }

    /// Each of these throws LineError if the value is of another kind, or out of range.
    [[nodiscard]] std::int64_t integer() const;
    [[nodiscard]] std::int64_t integer_in(std::int64_t least, std::int64_t most, std::string_view what) const;
    [[nodiscard]] double number() const;
    [[nodiscard]] std::uint32_t word() const;  ///< An integer's 32 bits, or a float's.

    [[noreturn]] void fail_expected(std::string_view what) const;
};

/// "an integer", "a register".
[[nodiscard]] std::string_view kind_name(const Value& value);

}  // namespace qpulab::assembler
