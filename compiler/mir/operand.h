#pragma once

#include <cstdint>

namespace qpulab::mir {

using ValueId = std::uint32_t;

/// The chip's registers that are not storage.
enum class Port : std::uint8_t {
    uniform,
    lane,
    vpm,
    read_setup,
    write_setup,
    load_address,
    store_address,
    load_wait,
    store_wait,
    mutex,
    recip,
    rsqrt,
    exp2,
    log2,
    tmu0,
    tmu1,
    uniform_address,
};

struct Location {
    enum class Kind : std::uint8_t { none, accumulator, file_a, file_b, slot, port };

    Kind kind = Kind::none;
    std::uint32_t index = 0;

    [[nodiscard]] static constexpr Location accumulator(std::uint32_t index) { return {Kind::accumulator, index}; }
    [[nodiscard]] static constexpr Location file_a(std::uint32_t index) { return {Kind::file_a, index}; }
    [[nodiscard]] static constexpr Location file_b(std::uint32_t index) { return {Kind::file_b, index}; }
    [[nodiscard]] static constexpr Location slot(std::uint32_t index) { return {Kind::slot, index}; }
    [[nodiscard]] static constexpr Location of(Port port) { return {Kind::port, static_cast<std::uint32_t>(port)}; }

    [[nodiscard]] constexpr bool is_accumulator() const { return kind == Kind::accumulator; }
    [[nodiscard]] constexpr bool is_in_a_file() const { return kind == Kind::file_a || kind == Kind::file_b; }
    [[nodiscard]] constexpr bool is_register() const { return is_accumulator() || is_in_a_file(); }
    [[nodiscard]] constexpr bool is_slot() const { return kind == Kind::slot; }
    [[nodiscard]] constexpr bool is_port() const { return kind == Kind::port; }
    [[nodiscard]] constexpr Port port() const { return static_cast<Port>(index); }

    auto operator<=>(const Location&) const = default;
};

/// What an instruction reads or writes. A value gains a location when registers are allocated, and keeps its
/// number for the debugger.
struct Operand {
    enum class Kind : std::uint8_t {
        none,
        undefined,  ///< Any bits will do.
        constant,
        fixed,    ///< A location that holds no numbered value.
        word,     ///< %N: 16 lanes of 32 bits, in a register.
        spilled,  ///< $N: the same, in a spill slot.
        flags,    ///< ?N: N, Z and C of each lane.
    };

    Kind kind = Kind::none;
    std::uint32_t number = 0;  ///< A constant's bits, or a value's id.
    Location location;

    [[nodiscard]] static constexpr Operand undefined() { return {Kind::undefined}; }
    [[nodiscard]] static constexpr Operand constant(std::uint32_t bits) { return {Kind::constant, bits}; }
    [[nodiscard]] static constexpr Operand fixed(Location location) { return {Kind::fixed, 0, location}; }
    [[nodiscard]] static constexpr Operand of(Port port) { return fixed(Location::of(port)); }
    [[nodiscard]] static constexpr Operand word(ValueId value) { return {Kind::word, value}; }

    [[nodiscard]] constexpr bool exists() const { return kind != Kind::none; }
    [[nodiscard]] constexpr bool is_undefined() const { return kind == Kind::undefined; }
    [[nodiscard]] constexpr bool is_constant() const { return kind == Kind::constant; }
    [[nodiscard]] constexpr bool is_constant(std::uint32_t bits) const { return is_constant() && number == bits; }
    [[nodiscard]] constexpr bool is_value() const { return kind >= Kind::word; }
    [[nodiscard]] constexpr bool is_word() const { return kind == Kind::word; }
    /// Whether it is a value that the allocator has to find a place for.
    [[nodiscard]] constexpr bool needs_location() const { return kind == Kind::word || kind == Kind::spilled; }
    /// Whether any instruction can have it for nothing more than a load immediate.
    [[nodiscard]] constexpr bool is_always_available() const {
        return is_constant() || location == Location::of(Port::lane);
    }

    auto operator<=>(const Operand&) const = default;
};

inline constexpr Operand all_ones = Operand::constant(0xffffffff);
inline constexpr Operand zero = Operand::constant(0);

}  // namespace qpulab::mir
