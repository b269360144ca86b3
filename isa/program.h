#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/data_type.h"
#include "isa/debug_info.h"
#include "isa/launch_contract.h"

namespace qpulab::isa {

struct Parameter {
    enum class Kind : std::uint8_t { value, global_pointer, constant_pointer, local_pointer };

    std::string name;
    Kind kind = Kind::value;
    DataType type;  ///< For a pointer, the type pointed to.

    bool operator==(const Parameter&) const = default;
};

/// What a variant assumes about its launch. The default assumes nothing.
struct Guard {
    std::optional<Extent> local_size;
    bool distinct_buffers = false;  ///< No two buffer arguments overlap.
    /// The local memory of enough teams fits the VPM. Its addresses are then byte offsets into that.
    bool local_in_vpm = false;
    RangeGuard range;

    bool operator==(const Guard&) const = default;
};

struct RegisterCounts {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint32_t accumulators = 0;

    bool operator==(const RegisterCounts&) const = default;
};

/// How code that VC4C compiled is launched, in place of the launch contract.
struct Vc4cLaunch {
    static constexpr unsigned implicit_uniform_count = 17;

    enum class Passing : std::uint8_t {
        plain,
        copy_in_memory,  ///< A by-value struct.
        in_vpm,          ///< A `__local` pointer that needs no memory.
    };

    std::uint32_t implicit_uniforms = 0;  ///< A bit for each that the kernel reads.
    std::uint32_t stack_bytes = 0;
    std::vector<Passing> parameters;

    bool operator==(const Vc4cLaunch&) const = default;
};

/// One piece of position-independent code that starts at its first instruction, and what it needs to run.
struct Variant {
    Guard guard;
    Tiling tiling = Tiling::none;
    bool takes_turns = false;  ///< Each QPU plays two members of its team.
    std::vector<std::uint64_t> code;
    std::vector<Uniform> uniforms;
    std::vector<std::uint8_t> constants;
    std::vector<std::uint32_t> relocations;         ///< Offsets of the words of `constants` to add its address to.
    std::uint32_t local_bytes = 0;                  ///< For each team, `__local` arguments not counted.
    std::uint32_t private_bytes = 0;                ///< For each member: private arrays of all lanes, and spills.
    std::uint32_t vpm_rows = vpm_rows_per_program;  ///< For each QPU.
    std::uint32_t shared_vpm_rows = 0;              ///< For the holder of the mutex.
    std::optional<RegisterCounts> peak_registers;   ///< The most that are live at once; only a compiler knows.
    DebugInfo debug;
    std::optional<Vc4cLaunch> vc4c;

    bool operator==(const Variant&) const = default;
};

struct Kernel {
    std::string name;
    std::vector<Parameter> parameters;
    std::optional<Extent> required_local_size;
    std::vector<Variant> variants;                 ///< A launch takes the first whose guard holds.
    std::uint32_t largest_group = max_group_size;  ///< The code may rely on it.

    bool operator==(const Kernel&) const = default;
};

/// Compiled or assembled code. Assembly is one kernel with no parameters and one variant.
struct Program {
    std::vector<Kernel> kernels;

    bool operator==(const Program&) const = default;
};

}  // namespace qpulab::isa
