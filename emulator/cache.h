#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <vector>

#include "emulator/calendar.h"
#include "emulator/types.h"

namespace qpulab::emulator {

/// The line of a set that has `tag`, if any. A host cannot predict which way that is, so this does not branch on it.
template <typename Line, std::size_t ways>
[[nodiscard]] Line* find_way(std::span<Line, ways> set, Address Line::* member, Address tag) {
    std::size_t found = 0;
#pragma GCC unroll 4
    for (std::size_t way = 1; way < ways; ++way) found += way * static_cast<std::size_t>(set[way].*member == tag);
    return set[found].*member == tag ? &set[found] : nullptr;
}

/// The tags of a set-associative cache, and a `Contents` for each line. Tags leave out the alias bits.
template <typename Contents, unsigned ways>
class Cache {
public:
    struct Line {
        Address tag = empty;
        Tick ready = 0;  ///< When its fill arrives.
        std::uint64_t stamp = 0;
        Contents contents{};

        [[nodiscard]] bool is_valid() const { return tag != empty; }
    };

    explicit Cache(double bytes, double bytes_per_line = line_bytes)
        : line_shift_(std::countr_zero(static_cast<unsigned>(bytes_per_line))),
          set_mask_(static_cast<unsigned>(bytes / bytes_per_line) / ways - 1),
          lines_((set_mask_ + 1) * ways) {}

    [[nodiscard]] unsigned set_of(Address address) const { return tag_of(address) & set_mask_; }
    [[nodiscard]] Address address_of(const Line& line) const { return line.tag << line_shift_; }

    [[nodiscard]] Line* find(Address address) { return find_way(set(address), &Line::tag, tag_of(address)); }

    /// A cache that touches its hits replaces the least recently used line; one that does not, the oldest.
    void touch(Line& line) { line.stamp = ++uses_; }

    [[nodiscard]] Line& victim(Address address) {
        const auto lines = set(address);
        std::uint64_t oldest = lines[0].stamp * ways;
#pragma GCC unroll 4
        for (unsigned way = 1; way < ways; ++way) oldest = std::min(oldest, lines[way].stamp * ways + way);
        return lines[oldest % ways];
    }

    /// Gives a line to `address`. The caller fills it.
    Line& claim(Line& line, Address address) {
        line.tag = tag_of(address);
        touch(line);
        return line;
    }
    Line& claim(Address address) { return claim(victim(address), address); }

    void clear() {
        for (Line& line : lines_) {
            line.tag = empty;
            line.stamp = 0;
        }
    }

private:
    static constexpr Address empty = ~Address{0};

    [[nodiscard]] Address tag_of(Address address) const { return physical(address) >> line_shift_; }
    [[nodiscard]] std::span<Line, ways> set(Address address) {
        return std::span<Line, ways>(&lines_[set_of(address) * ways], ways);
    }

    unsigned line_shift_;
    unsigned set_mask_;
    std::vector<Line> lines_;
    std::uint64_t uses_ = 0;
};

/// The words that a line held when it was filled. Nothing updates them when memory changes.
using LineWords = std::array<std::uint32_t, line_bytes / 4>;

}  // namespace qpulab::emulator
