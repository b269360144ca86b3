#pragma once

// What a user asks a run to stop at, and why it stopped.

#include <optional>
#include <string>
#include <variant>

#include "runtime/debug/code_map.h"
#include "runtime/report/report.h"

namespace qpulab::debug {

enum class Heading : bool { forwards, backwards };

/// A line of the source, or the number of an instruction.
using CodePlace = std::variant<FileLine, std::uint32_t>;

struct Breakpoint {
    CodePlace place;
    std::string condition;
    bool is_enabled = true;

    bool operator==(const Breakpoint&) const = default;
};

struct RegisterPlace {
    unsigned qpu = 0;
    isa::Storage storage;
    std::optional<unsigned> lane;
    std::string variable;  ///< If it is watched for one, lanes that are masked off do not count.

    bool operator==(const RegisterPlace&) const = default;
};

struct VpmPlace {
    unsigned row = 0;
    std::optional<unsigned> column;

    bool operator==(const VpmPlace&) const = default;
};

/// By name, so that it means the same in the next build.
struct MemoryPlace {
    std::string buffer;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;

    bool operator==(const MemoryPlace&) const = default;
};

using DataPlace = std::variant<RegisterPlace, VpmPlace, MemoryPlace>;

/// Stops at the instruction that writes, whether or not the value changes: for a DMA, the one that starts it.
struct Watchpoint {
    DataPlace place;
    bool is_enabled = true;

    bool operator==(const Watchpoint&) const = default;
};

struct Stop {
    enum class Reason : std::uint8_t { start, step, paused, breakpoint, write, diagnostic, end, nothing_found };

    Reason reason = Reason::start;
    std::string message;
    std::optional<unsigned> lane;  ///< That met a condition.
    std::optional<runtime::Diagnostic> diagnostic;
};

struct Build;

/// `lane 5 of ra3 of QPU 2`, `steps[17]`.
[[nodiscard]] std::string describe(const DataPlace& place, const Build& build);
/// `mandelbrot.cl:14`, `address 01a8`.
[[nodiscard]] std::string describe(const CodePlace& place);

}  // namespace qpulab::debug
