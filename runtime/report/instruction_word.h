#pragma once

#include <cstdint>
#include <span>

#include "emulator/memory.h"

namespace qpulab::runtime {

/// For code that is known only by being in memory.
[[nodiscard]] inline std::uint64_t instruction_word(const emulator::Memory& memory, emulator::Address address) {
    std::uint64_t word = 0;
    memory.read(address, std::as_writable_bytes(std::span(&word, 1)));
    return word;
}

}  // namespace qpulab::runtime
