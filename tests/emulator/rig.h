#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/machine.h"

namespace qpulab::emulator {

using Words = std::vector<std::uint32_t>;

/// A machine, with the few things that every test does to one.
struct Rig {
    explicit Rig(const MachineOptions& options = {}, std::string_view board = "pi2");

    Address buffer(const Words& words, const std::string& name = "data");
    Address load_words(std::span<const std::uint64_t> code);
    /// Assembles the text, and adds the three instructions that end a program.
    Address load(const std::string& text);

    void queue(Address code, const Words& uniforms = {});
    /// Runs one copy of the text, or several. Each copy has its own number as a last uniform.
    Status run(const std::string& text, const Words& uniforms = {}, unsigned programs = 1);

    [[nodiscard]] Words read(Address address, std::size_t count) const;
    [[nodiscard]] Words accumulator(unsigned number, unsigned qpu = 0) const;
    [[nodiscard]] Words vpm_row(unsigned row) const;
    [[nodiscard]] Cycle stalled(Stall reason) const { return machine.results().stalls().of(reason); }
    /// Each as `error hazard at 3: message`, where 3 counts instructions from the start of the latest code.
    [[nodiscard]] std::vector<std::string> diagnostics() const;

    Machine machine;
    Address code = 0;
};

[[nodiscard]] Words words_from(const std::function<std::uint32_t(std::uint32_t)>& function,
                               std::uint32_t count = lane_count);
[[nodiscard]] inline Words counting(std::uint32_t first, std::uint32_t count = lane_count, std::uint32_t step = 1) {
    return words_from([&](std::uint32_t index) { return first + index * step; }, count);
}
[[nodiscard]] inline Words all(std::uint32_t word) { return counting(word, lane_count, 0); }
[[nodiscard]] std::string repeated(unsigned count, const std::string& line);

/// Matches a list of just one diagnostic.
inline auto only(const std::string& start, const std::string& part = "") {
    return testing::ElementsAre(testing::AllOf(testing::StartsWith(start), testing::HasSubstr(part)));
}

/// Those that this host has, for hwy::SetSupportedTargetsForTest().
[[nodiscard]] std::vector<std::int64_t> simd_targets();

/// Whether two machines agree in their results, registers, VPM and memory.
testing::AssertionResult are_alike(const Machine& a, const Machine& b);

}  // namespace qpulab::emulator
