#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "emulator/memory.h"

namespace qpulab::opencl {

/// The GPU's memory, which the host shares as it does on a Pi. Buffers keep their addresses in its upper part. The
/// lower part is for the launch that is running: its code, uniforms, and local and private memory.
class Heap {
public:
    static constexpr emulator::Address buffers_start = 128U << 20;
    static constexpr std::uint32_t buffers_span = emulator::Memory::capacity - buffers_start;
    /// The rest of the span goes in gaps.
    static constexpr std::uint64_t most_bytes = 768U << 20;
    /// That of the widest type, `long16`.
    static constexpr std::uint32_t alignment = 128;

    /// Buffers may take `capacity` bytes in all. Their addresses have the bits 31:30 of `alias`.
    Heap(std::uint64_t capacity, emulator::Address alias);

    /// The bus address of so many zeros, unless there is no room.
    [[nodiscard]] std::optional<emulator::Address> allocate(std::uint64_t size);
    void release(emulator::Address start, std::uint32_t size);

    [[nodiscard]] std::span<std::byte> bytes(emulator::Address start, std::size_t size) const {
        return mapping_.subspan(emulator::physical(start), size);
    }

    /// All of it for a machine, with no regions yet.
    [[nodiscard]] emulator::Memory view() const { return {mapping_, 0, alias_}; }

    /// Makes these bytes zeros, and gives their whole pages back to the system.
    void wipe(emulator::Address start, std::size_t size) const;

private:
    std::span<std::byte> mapping_;
    emulator::Address alias_;
    std::mutex mutex_;
    emulator::Memory buffers_;  ///< Only its regions are used.
    std::uint64_t free_bytes_;
};

}  // namespace qpulab::opencl
