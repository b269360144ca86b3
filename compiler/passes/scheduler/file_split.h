#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/mir/operand.h"

namespace qpulab::passes {

/// Which values have to be in different register files. It is a two-colouring that grows one demand at a time, and
/// says which file is which only at the end.
class FileSplit {
public:
    using Member = std::uint32_t;
    /// Two members that stand for the files themselves.
    static constexpr Member file_a = 0;
    static constexpr Member file_b = 1;

    FileSplit();

    [[nodiscard]] static Member member_of(mir::ValueId value) { return value + 2; }

    /// Counts a member against the size of its file. Call before any demand.
    void mark_lasting(Member member);

    /// False if the two are bound to one file, or if parting them would overfill one.
    [[nodiscard]] bool can_part(Member a, Member b) const;
    /// Does nothing if they cannot be parted.
    void part(Member a, Member b);

    [[nodiscard]] std::size_t checkpoint() const { return joined_.size(); }
    using Demands = std::vector<std::pair<Member, Member>>;
    /// What `part` would have to be asked, to come here again from a checkpoint.
    [[nodiscard]] Demands demands_since(std::size_t checkpoint) const {
        return {demands_.begin() + static_cast<std::ptrdiff_t>(checkpoint), demands_.end()};
    }
    void roll_back(std::size_t checkpoint);

    /// For each value, its file; or none, if nothing was asked of it.
    [[nodiscard]] std::vector<mir::Location::Kind> files(mir::ValueId value_count) const;

private:
    struct Entry {
        Member parent = 0;
        bool is_opposite = false;  ///< To its parent.
        std::uint32_t size = 1;
        std::uint32_t lasting_here = 0;   ///< Of its tree, the lasting members in its own file,
        std::uint32_t lasting_there = 0;  ///< and in the other.
    };

    struct Side {
        Member root = 0;
        bool is_opposite = false;
    };

    [[nodiscard]] Entry entry(Member member) const {
        return member < entries_.size() ? entries_[member] : Entry{member};
    }
    [[nodiscard]] Side side_of(Member member) const;
    void reach(Member member);

    std::vector<Entry> entries_;
    std::vector<Member> joined_;  ///< The roots that were given a parent, in order,
    Demands demands_;             ///< and the demand that did it.
};

}  // namespace qpulab::passes
