#pragma once

// Live ranges and register pressure as a chart, with a row for each instruction.

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/trace.h"
#include "runtime/debug/code_map.h"

namespace qpulab::debug {

struct Life {
    /// It is live as each of the rows `begin` to `end - 1` is about to run.
    struct Segment {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        std::uint32_t column = 0;
        bool only_for_masks = false;
    };

    struct Mark {
        enum class Kind : std::uint8_t { use, definition, spill, reload };

        std::uint32_t row = 0;
        std::uint32_t column = 0;
        Kind kind = Kind::use;
    };

    /// For what the last passes keep in an accumulator for a moment.
    static constexpr std::uint32_t scratch = UINT32_MAX;

    std::uint32_t value = 0;  ///< Its number in the machine IR.
    std::string variables;
    std::vector<Segment> segments;
    std::vector<Mark> marks;

    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::uint32_t length() const;
    [[nodiscard]] std::uint32_t length_for_masks() const;
    [[nodiscard]] std::uint32_t count(Mark::Kind kind) const;
    [[nodiscard]] bool is_live_at(std::uint32_t row) const;
};

struct LifeChart {
    struct Pressure {
        std::string name;
        std::uint32_t limit = 0;
        std::vector<std::uint32_t> live;  ///< For each row.
    };

    /// A register or a spill slot; before allocation, only a place to draw.
    struct Column {
        std::string name;
        std::size_t pressure = 0;  ///< Which it counts towards; none of them, for a spill slot.
    };

    std::vector<Row> rows;
    std::vector<Pressure> pressures;
    std::vector<Column> columns;
    std::vector<Life> lives;

    [[nodiscard]] std::uint32_t total_at(std::uint32_t row) const;
    /// The first row at which the most is live.
    [[nodiscard]] std::uint32_t peak() const;
    /// `ra3, vpm1`.
    [[nodiscard]] std::string places_of(const Life& life) const;
};

[[nodiscard]] LifeChart chart_allocated(const isa::Variant& variant, const CodeMap& code);
[[nodiscard]] LifeChart chart_unallocated(const compiler::UnallocatedCode& code);

}  // namespace qpulab::debug
