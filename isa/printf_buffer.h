#pragma once

// What a kernel's calls of `printf` leave in memory. The host does the formatting, after the launch.
//
// The buffer starts as zeros. Its first word counts the words that calls have asked for, and records follow it with
// no gaps. A call whose record would not fit writes nothing, and nor does any after it. A record is:
//
//     the address of the format string
//     the address of its signature: a PrintfKind and a count of components for each argument, then a zero byte
//     each argument, padded to whole words

#include <cstdint>

namespace qpulab::isa {

inline constexpr std::uint32_t printf_buffer_words = 1U << 20;
/// What is left for records.
inline constexpr std::uint32_t printf_capacity_words = printf_buffer_words - 1;
inline constexpr std::uint32_t printf_header_words = 2;

enum class PrintfKind : char {
    int8 = 'b',
    int16 = 'h',
    int32 = 'i',
    int64 = 'l',
    real = 'f',
    bus_address = 's',    ///< A `__constant` or `__global` pointer, which the host can follow.
    other_address = 'p',  ///< A `__private` or `__local` one.
};

[[nodiscard]] constexpr std::uint32_t bytes_of(PrintfKind kind) {
    return kind == PrintfKind::int8 ? 1 : kind == PrintfKind::int16 ? 2 : kind == PrintfKind::int64 ? 8 : 4;
}

[[nodiscard]] constexpr std::uint32_t words_of(PrintfKind kind, std::uint32_t components) {
    return (bytes_of(kind) * components + 3) / 4;
}

}  // namespace qpulab::isa
