#pragma once

// Pass tests are text in and text out. Each version is also compiled with no optional pass and simulated on one QPU,
// and the test fails if their results differ.

#include <cstdint>
#include <string>
#include <vector>

namespace qpulab::testing {

struct PassRun {
    std::string text;
    std::vector<std::string> remarks;
    std::uint64_t cycles_before = 0;
    std::uint64_t cycles_after = 0;
};

[[nodiscard]] std::size_t occurrences(const std::string& text, const std::string& part);

/// Blocks for `ssa_function` that add %3 to a sum, %4, ten times. `body` makes %3, and may read the sum so far, %1, and
/// the passes that are left, %2.
[[nodiscard]] std::string loop_around(const std::string& body, const std::string& after = "yield %4\n");

/// A whole function at stage ssa, from `blocks` without their first label. They may read %100, the address of 64
/// words of input, and %101, the lane number. A line `yield X` stores X as the result, and ends.
[[nodiscard]] std::string ssa_function(const std::string& blocks);

/// The text is that of `blocks` again.
[[nodiscard]] PassRun run_ssa_passes(const std::vector<std::string>& passes, const std::string& blocks);

/// `body` is the operations of one block, b1, which may end in a branch to itself and b2. They find different
/// values in r0 to r3, ra1 to ra3 and rb1 to rb3, and all of those count as the result. ra4 is 3, and rb4 the
/// address of the input.
[[nodiscard]] PassRun run_lowered_passes(const std::vector<std::string>& passes, const std::string& body);

}  // namespace qpulab::testing
