#include "compiler/passes/scheduler/file_split.h"

#include <algorithm>
#include <utility>

namespace qpulab::passes {
namespace {

/// The rest of each file is for values that come and go.
constexpr std::uint32_t most_lasting_in_a_file = 27;

}  // namespace

FileSplit::FileSplit() { part(file_a, file_b); }

void FileSplit::reach(Member member) {
    while (entries_.size() <= member) entries_.push_back({static_cast<Member>(entries_.size())});
}

void FileSplit::mark_lasting(Member member) {
    reach(member);
    entries_[member].lasting_here = 1;
}

FileSplit::Side FileSplit::side_of(Member member) const {
    Side side{member};
    while (side.root < entries_.size() && entries_[side.root].parent != side.root) {
        side = {entries_[side.root].parent, side.is_opposite != entries_[side.root].is_opposite};
    }
    return side;
}

bool FileSplit::can_part(Member a, Member b) const {
    const Side first = side_of(a);
    const Side second = side_of(b);
    if (first.root == second.root) return first.is_opposite != second.is_opposite;
    const Entry one = entry(first.root);
    Entry other = entry(second.root);
    if (first.is_opposite == second.is_opposite) std::swap(other.lasting_here, other.lasting_there);
    return std::max(one.lasting_here + other.lasting_here, one.lasting_there + other.lasting_there) <=
           most_lasting_in_a_file;
}

void FileSplit::part(Member a, Member b) {
    Side large = side_of(a);
    Side small = side_of(b);
    if (large.root == small.root || !can_part(a, b)) return;
    reach(std::max(a, b));
    if (entries_[large.root].size < entries_[small.root].size) std::swap(large, small);
    Entry& parent = entries_[large.root];
    Entry& child = entries_[small.root];
    child.parent = large.root;
    child.is_opposite = large.is_opposite == small.is_opposite;
    parent.size += child.size;
    parent.lasting_here += child.is_opposite ? child.lasting_there : child.lasting_here;
    parent.lasting_there += child.is_opposite ? child.lasting_here : child.lasting_there;
    joined_.push_back(small.root);
    demands_.emplace_back(a, b);
}

void FileSplit::roll_back(std::size_t checkpoint) {
    demands_.resize(checkpoint);
    for (; joined_.size() > checkpoint; joined_.pop_back()) {
        Entry& child = entries_[joined_.back()];
        Entry& parent = entries_[std::exchange(child.parent, joined_.back())];
        parent.size -= child.size;
        parent.lasting_here -= child.is_opposite ? child.lasting_there : child.lasting_here;
        parent.lasting_there -= child.is_opposite ? child.lasting_here : child.lasting_there;
    }
}

std::vector<mir::Location::Kind> FileSplit::files(mir::ValueId value_count) const {
    // Each tree may be turned over as a whole, except that of the files. The most lopsided choose first.
    const auto excess_of = [&](Member root) {
        return static_cast<int>(entries_[root].lasting_here) - static_cast<int>(entries_[root].lasting_there);
    };
    const Side fixed = side_of(FileSplit::file_a);
    std::vector<Member> roots;
    for (Member member = 0; member < entries_.size(); ++member) {
        if (entries_[member].parent == member && entries_[member].size > 1 && member != fixed.root)
            roots.push_back(member);
    }
    std::ranges::stable_sort(roots, std::greater{}, [&](Member root) { return std::abs(excess_of(root)); });
    std::vector<bool> root_is_in_b(entries_.size());
    root_is_in_b[fixed.root] = fixed.is_opposite;
    int excess_in_a = fixed.is_opposite ? -excess_of(fixed.root) : excess_of(fixed.root);
    for (const Member root : roots) {
        root_is_in_b[root] = excess_of(root) == 0 ? root % 2 == 0 : (excess_in_a > 0) == (excess_of(root) > 0);
        excess_in_a += root_is_in_b[root] ? -excess_of(root) : excess_of(root);
    }

    std::vector<mir::Location::Kind> files(value_count);
    for (mir::ValueId value = 0; value < value_count; ++value) {
        const Side side = side_of(member_of(value));
        if (entry(side.root).size == 1) continue;
        files[value] =
            root_is_in_b[side.root] != side.is_opposite ? mir::Location::Kind::file_b : mir::Location::Kind::file_a;
    }
    return files;
}

}  // namespace qpulab::passes
