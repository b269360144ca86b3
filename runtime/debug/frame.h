#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/debug/build.h"
#include "runtime/debug_state.h"

namespace qpulab::debug {

using emulator::lane_count;

/// A scalar in each lane, where it can be read.
using LaneValues = std::array<std::optional<runtime::Number>, lane_count>;

/// What one QPU holds, in the terms of the source. It refers to the build and the machine.
class Frame {
public:
    struct Lane {
        std::optional<isa::Extent> item;  ///< The global id of its work-item, where that is known.
        bool is_active = true;            ///< Not masked off, as far as is known.
    };

    Frame(const Build& build, const emulator::Machine& machine, unsigned qpu);

    [[nodiscard]] const emulator::QpuView& qpu() const { return qpu_; }
    /// The next to issue, if the QPU is running the build's code.
    [[nodiscard]] std::optional<std::uint32_t> instruction() const { return instruction_; }
    [[nodiscard]] const std::array<Lane, lane_count>& lanes() const { return lanes_; }
    /// Which of its two sets of work-items it is running, if it takes turns and is running either.
    [[nodiscard]] std::optional<std::uint32_t> turn() const;

    /// The variables that can be read here, and those of the kernel itself that cannot. Its parameters come last.
    [[nodiscard]] std::vector<const isa::Variable*> variables() const;
    /// The name of the variable that each register or spill slot now holds a piece of.
    [[nodiscard]] std::map<isa::Storage, std::string> variables_by_storage() const;
    [[nodiscard]] LaneValues read(const isa::Variable& variable, const runtime::Component& component) const;
    /// Where the component's first byte is kept now, unless the variable has a home in memory.
    [[nodiscard]] std::optional<isa::Storage> storage_of(const isa::Variable& variable,
                                                         const runtime::Component& component) const;

private:
    [[nodiscard]] runtime::DebugState state() const;
    [[nodiscard]] const isa::Variable::Piece* piece_with(const isa::Variable& variable, std::uint32_t offset) const;
    [[nodiscard]] std::optional<std::uint32_t> uniform(isa::UniformKind kind) const;
    [[nodiscard]] std::optional<std::uint32_t> word_in(const isa::Storage& storage, unsigned lane) const;
    [[nodiscard]] std::optional<std::uint32_t> word_at_home(const isa::Variable::Home& home, std::uint32_t offset,
                                                            unsigned lane) const;
    [[nodiscard]] std::optional<std::uint8_t> byte_of(const isa::Variable& variable, std::uint32_t offset,
                                                      unsigned lane) const;

    const Build& build_;
    const emulator::Machine& machine_;
    emulator::QpuView qpu_;
    std::optional<std::uint32_t> instruction_;
    std::array<Lane, lane_count> lanes_;
};

/// Whether the byte at `offset`, or without one any byte, can be read as the instruction is about to run.
[[nodiscard]] bool is_readable(const isa::Variable& variable, std::uint32_t instruction,
                               std::optional<std::uint32_t> offset = {});

/// `17`, or `(5, 7)`, in as many dimensions as the launch has.
[[nodiscard]] std::string format_item(const Build& build, const isa::Extent& item);

}  // namespace qpulab::debug
