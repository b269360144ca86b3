#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "emulator/machine.h"
#include "isa/program.h"
#include "runtime/data/scalars.h"
#include "runtime/dispatch/plan.h"

namespace qpulab::runtime {

struct BufferArgument {
    emulator::Address address = 0;
    std::uint32_t size = 0;
};

struct LocalArgument {
    std::uint32_t size = 0;  ///< In bytes.
};

/// The bytes of a value, a buffer that is in memory already, or the size of a `__local` array.
using Argument = std::variant<Bytes, BufferArgument, LocalArgument>;

/// Whether no two of the buffers overlap.
[[nodiscard]] bool are_distinct(std::span<const Argument> arguments);

/// Allocates far from all else, so that an overrun lands in no other buffer and is reported. The distance is a multiple
/// of every cache's size, so lines meet in the caches as if the buffers were neighbours.
[[nodiscard]] emulator::Address set_aside(emulator::Memory& memory, std::string name, std::uint64_t size,
                                          std::uint32_t alignment = 4096);

/// Code and uniforms in the GPU's memory, ready to start.
struct Dispatch {
    std::optional<Plan> plan;  ///< Assembly has none.
    emulator::Address code = 0;
    std::vector<emulator::Address> uniforms;  ///< Of each program.
    std::vector<emulator::Address> regions;   ///< All the memory that was set aside for it.
    std::vector<emulator::Address> scratch;   ///< Those regions that start with no contents: local and private memory.
    /// For each program and each of its turns, if the kernel has any.
    std::map<std::pair<std::uint32_t, std::uint32_t>, emulator::Address> private_memory;
    std::optional<emulator::Address> printf_buffer;  ///< If the kernel prints. It is one of the regions.
    /// If not all: they then run in rounds, each after the one before has ended.
    std::optional<std::size_t> programs_per_round;

    [[nodiscard]] std::size_t rounds() const { return programs_per_round ? uniforms.size() / *programs_per_round : 1; }

    /// Queues a round's programs. Before the first it empties the caches, as the firmware does.
    void start(emulator::Machine& machine, std::size_t round = 0) const;
    void release(emulator::Memory& memory) const;
};

/// Chooses a variant and gives it all that the launch contract promises. Throws InputError.
[[nodiscard]] Dispatch load_kernel(emulator::Memory& memory, const isa::Kernel& kernel, const Range& range,
                                   std::span<const Argument> arguments, std::uint32_t qpus);

/// One program for each list of uniforms.
[[nodiscard]] Dispatch load_code(emulator::Memory& memory, std::span<const std::uint64_t> code,
                                 const std::vector<std::vector<std::uint32_t>>& uniforms);

}  // namespace qpulab::runtime
