#pragma once

// Runs machine code on the simulated QPUs (docs/library.md). Link with qpulab::emulator, which needs neither LLVM nor
// Qt. All of this keeps working in later releases, but for what is marked internal.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "qpulab/argument.h"

namespace qpulab {
inline namespace v1 {

/// A source, a file, a launch or a setting cannot be used. `what()` is the message that the command line would print.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// One or more kernels, or a piece of assembly. It is cheap to copy, and threads may share it.
class Program {
public:
    /// Has no kernel, until another is assigned to it.
    Program() = default;

    /// Of the compiler or the assembler, ready to print.
    [[nodiscard]] const std::string& warnings() const;

    // Internal.
    struct Contents;
    explicit Program(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}
    [[nodiscard]] const Contents& contents() const;

private:
    std::shared_ptr<const Contents> contents_;
};

/// Assembles text in vc4asm's language. Throws Error.
[[nodiscard]] Program assemble(std::string_view text);

/// Takes instructions that are encoded already.
[[nodiscard]] Program from_instructions(std::span<const std::uint64_t> instructions);

/// Reads a `.qasm`, `.hex` or `.bin` file, a compiled program, or a module of VC4C. Throws Error.
[[nodiscard]] Program load(const std::filesystem::path& path);

/// A size in up to three dimensions, of any integer types: `1024`, `{width, height}`, or a container.
struct Sizes {
    Sizes(std::integral auto... each) : values{static_cast<std::int64_t>(each)...} {}

    template <std::ranges::input_range List>
        requires std::integral<std::ranges::range_value_t<List>>
    Sizes(const List& list) : values(std::ranges::begin(list), std::ranges::end(list)) {}

    std::vector<std::int64_t> values;
};

/// What to run. A kernel needs a range and arguments; assembly has only uniforms.
struct Launch {
    std::string kernel{};  ///< May be left out if there is only one.
    Sizes global{};
    Sizes local{};  ///< Chosen, if left out.
    Sizes offset{};
    std::vector<Argument> arguments{};  ///< In the order of the kernel's parameters.
    /// Assembly runs once for each list, each on a QPU of its own. A buffer stands for its address.
    std::vector<std::vector<Argument>> uniforms{};
};

/// Each is the command line's option of that name.
struct Simulation {
    std::string board = "pi2";
    std::optional<unsigned> qpus{};
    bool untimed = false;
    std::optional<std::uint64_t> max_cycles{};
    bool check = false;
    std::optional<std::uint32_t> jitter{};
};

struct Diagnostic {
    bool is_error = true;  ///< Else a warning.
    std::string kind;      ///< `deadlock`, `out-of-bounds` and the rest of docs/diagnostics.md.
    std::string message;
    std::optional<unsigned> qpu;
    std::string file;
    unsigned line = 0;  ///< 0 if unknown.
};

/// Each member is the key of that name in the report of `qpulab run --json`.
struct Report {
    using Counts = std::map<std::string, std::uint64_t>;

    bool passed = false;  ///< No diagnostic is an error.
    std::uint64_t cycles = 0;
    double seconds = 0;
    Counts code;
    Counts executed;
    Counts stalls;
    Counts counters;
    std::vector<Diagnostic> diagnostics;
    std::string printed;
    std::string text;  ///< Not a key: the diagnostics and the report, as `qpulab run` prints them.
};

/// Prints `text`.
std::ostream& operator<<(std::ostream& stream, const Report& report);

/// Runs a launch on a new machine, and copies the buffers back. A kernel's failure is in the report; a launch that
/// cannot start throws Error.
[[nodiscard]] Report run(const Program& program, const Launch& launch, const Simulation& simulation = {});

}  // namespace v1
}  // namespace qpulab
