#pragma once

// Register addresses (Reference Guide, table 14). 0 to 31 are the registers of a file; the rest are accumulators
// and I/O. A name marked A or B means something else in the other space.

#include <cstdint>

namespace qpulab::isa {

/// A register file, and the space of addresses that goes with it.
enum class File : std::uint8_t { a, b };

inline constexpr std::uint8_t file_registers = 32;

namespace raddr {
inline constexpr std::uint8_t unif = 32;
inline constexpr std::uint8_t vary = 35;
inline constexpr std::uint8_t elem_num = 38;  // A
inline constexpr std::uint8_t qpu_num = 38;   // B
inline constexpr std::uint8_t nop = 39;
inline constexpr std::uint8_t x_coord = 41;   // A
inline constexpr std::uint8_t y_coord = 41;   // B
inline constexpr std::uint8_t ms_flags = 42;  // A
inline constexpr std::uint8_t rev_flag = 42;  // B
inline constexpr std::uint8_t vpm = 48;
inline constexpr std::uint8_t vr_busy = 49;  // A
inline constexpr std::uint8_t vw_busy = 49;  // B
inline constexpr std::uint8_t vr_wait = 50;  // A
inline constexpr std::uint8_t vw_wait = 50;  // B
inline constexpr std::uint8_t mutex = 51;
}  // namespace raddr

namespace waddr {
inline constexpr std::uint8_t r0 = 32;
inline constexpr std::uint8_t r1 = 33;
inline constexpr std::uint8_t r2 = 34;
inline constexpr std::uint8_t r3 = 35;
inline constexpr std::uint8_t tmu_noswap = 36;
inline constexpr std::uint8_t r5quad = 37;  // A
inline constexpr std::uint8_t r5rep = 37;   // B
inline constexpr std::uint8_t irq = 38;
inline constexpr std::uint8_t nop = 39;
inline constexpr std::uint8_t unif_addr = 40;
inline constexpr std::uint8_t x_coord = 41;   // A
inline constexpr std::uint8_t y_coord = 41;   // B
inline constexpr std::uint8_t ms_flags = 42;  // A
inline constexpr std::uint8_t rev_flag = 42;  // B
inline constexpr std::uint8_t stencil = 43;
inline constexpr std::uint8_t tlbz = 44;
inline constexpr std::uint8_t tlbm = 45;
inline constexpr std::uint8_t tlbc = 46;
inline constexpr std::uint8_t tlbam = 47;
inline constexpr std::uint8_t vpm = 48;
inline constexpr std::uint8_t vr_setup = 49;  // A
inline constexpr std::uint8_t vw_setup = 49;  // B
inline constexpr std::uint8_t vr_addr = 50;   // A
inline constexpr std::uint8_t vw_addr = 50;   // B
inline constexpr std::uint8_t mutex = 51;
inline constexpr std::uint8_t recip = 52;
inline constexpr std::uint8_t recipsqrt = 53;
inline constexpr std::uint8_t exp = 54;
inline constexpr std::uint8_t log = 55;
inline constexpr std::uint8_t t0s = 56;
inline constexpr std::uint8_t t0t = 57;
inline constexpr std::uint8_t t0r = 58;
inline constexpr std::uint8_t t0b = 59;
inline constexpr std::uint8_t t1s = 60;
inline constexpr std::uint8_t t1t = 61;
inline constexpr std::uint8_t t1r = 62;
inline constexpr std::uint8_t t1b = 63;

[[nodiscard]] constexpr bool is_accumulator(std::uint8_t address) { return address >= r0 && address <= r3; }
[[nodiscard]] constexpr bool is_tile_buffer(std::uint8_t address) { return address >= stencil && address <= tlbam; }
[[nodiscard]] constexpr bool is_vpm(std::uint8_t address) { return address >= vpm && address <= vw_addr; }
[[nodiscard]] constexpr bool is_sfu(std::uint8_t address) { return address >= recip && address <= log; }
[[nodiscard]] constexpr bool is_tmu(std::uint8_t address) { return address >= t0s; }
/// Which of the two such an address belongs to.
[[nodiscard]] constexpr unsigned tmu_of(std::uint8_t address) { return address >= t1s ? 1 : 0; }

/// Whether the address means the same in both spaces, so that either ALU can write it whatever the other does.
[[nodiscard]] constexpr bool in_both_files(std::uint8_t address) {
    return address >= file_registers && address != r5quad && address != unif_addr && address != x_coord &&
           address != ms_flags && address != vr_setup && address != vr_addr;
}
}  // namespace waddr

}  // namespace qpulab::isa
