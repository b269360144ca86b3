#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/data_type.h"

namespace qpulab::isa {

/// A position in one of DebugInfo::files. Line 0 marks code that no source line stands for.
struct SourceLine {
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::uint32_t column = 0;

    bool operator==(const SourceLine&) const = default;
};

/// Where 16 lanes of 32 bits are kept.
struct Storage {
    enum class Kind : std::uint8_t {
        accumulator,
        file_a,
        file_b,
        vpm_row,         ///< `index` counts from the first of this program's rows.
        private_memory,  ///< `index` is a byte offset from UniformKind::private_address.
        constant,        ///< Kept nowhere: every lane is `index`.
    };

    Kind kind = Kind::accumulator;
    std::uint32_t index = 0;

    auto operator<=>(const Storage&) const = default;
};

/// `storage` holds something whenever one of the instructions `begin` to `end - 1` is about to run.
struct Residence {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    Storage storage;

    bool operator==(const Residence&) const = default;
};

/// The life of one machine IR value, through every copy, spill and reload.
struct LiveRange {
    struct Segment {
        Residence residence;
        bool only_for_masks = false;  ///< Nothing needs the value here but lanes that are masked off.

        bool operator==(const Segment&) const = default;
    };

    std::uint32_t value = 0;  ///< Its number in the machine IR.
    std::vector<Segment> segments;

    bool operator==(const LiveRange&) const = default;
};

/// A source variable, and where its bytes can be read.
struct Variable {
    /// `size` bytes of the variable from `offset`, in the low bits of each lane.
    struct Piece {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
        Residence residence;

        bool operator==(const Piece&) const = default;
    };

    /// A variable that stays in memory for the whole launch.
    struct Home {
        enum class Space : std::uint8_t { constants, local_memory, private_memory };

        Space space = Space::private_memory;
        std::uint32_t offset = 0;

        bool operator==(const Home&) const = default;
    };

    std::string name;
    std::string function;
    SourceLine declared;
    DataType type;
    std::vector<Piece> pieces;
    std::optional<Home> home;

    bool operator==(const Variable&) const = default;
};

/// A label of an assembly program.
struct Symbol {
    std::string name;
    std::uint32_t instruction = 0;

    bool operator==(const Symbol&) const = default;
};

struct DebugInfo {
    std::vector<std::string> files;
    std::vector<SourceLine> lines;  ///< One for each instruction, or none at all.
    std::vector<Symbol> symbols;
    std::vector<LiveRange> live_ranges;
    std::vector<Variable> variables;
    /// The count of tiles that this QPU has still to finish, the current one included. With the launch's
    /// uniforms it gives the current tile, and so the work-item in each lane.
    std::vector<Residence> tiles_left;
    /// One less, for where the count has been stepped before the tile is finished.
    std::vector<Residence> tiles_after;
    /// The lane mask: of the lanes that hold a work-item, not zero in those that are running this code.
    std::vector<Residence> active_lanes;
    /// For each barrier of the source, the instruction at which a QPU arrives there, and the lane mask then.
    std::vector<Residence> barriers;
    /// Where a QPU takes turns: not zero while it plays its second member.
    std::vector<Residence> turn;
    std::vector<std::uint32_t> spills;  ///< The instructions that store a spilled value.

    bool operator==(const DebugInfo&) const = default;
};

}  // namespace qpulab::isa
