#include "runtime/debug/diff.h"

// Myers, "An O(ND) Difference Algorithm and Its Variations", 1986. Debian's library for it, dtl, does not parse in
// Clang 19.

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>
#include <unordered_map>

namespace qpulab::debug {
namespace {

using compiler::Language;

/// The search takes memory that grows with the square of this. Beyond it, no line counts as the same.
constexpr std::ptrdiff_t most_edits = 3000;

/// A line that the other side has too: a number for its text, and where it is.
struct Shared {
    std::size_t key = 0;
    std::size_t line = 0;
};

std::vector<std::string> lines_of(const std::string& ir, Language language) {
    std::vector<std::string> lines;
    std::istringstream text(ir);
    for (std::string line; std::getline(text, line);) {
        if (language == Language::llvm_ir) {
            if (line.starts_with("    #dbg_") || line.starts_with("; Function Attrs")) continue;
            line.erase(
                std::min({line.find(", !"), line.find(line.starts_with("define") ? " !" : "  ; preds"), line.size()}));
            line.erase(line.find_last_not_of(' ') + 1);
        }
        lines.push_back(line);
    }
    return lines;
}

std::string without_numbering(const std::string& line) {
    std::string kept;
    for (const char c : line) {
        const bool is_in_number = kept.empty() || kept.back() == '%' || kept.back() == '#';
        if (!is_in_number || std::isdigit(static_cast<unsigned char>(c)) == 0) kept += c;
    }
    return kept;
}

/// A line that only one side has can be in no match, so the search is spared those.
std::array<std::vector<Shared>, 2> shared_lines(const std::array<std::vector<std::string>, 2>& sides,
                                                Language language) {
    std::unordered_map<std::string, std::size_t> keys;
    std::vector<std::array<bool, 2>> is_on_side;
    std::array<std::vector<Shared>, 2> shared;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        for (const std::string& line : sides[side]) {
            const std::size_t key =
                keys.try_emplace(language == Language::llvm_ir ? without_numbering(line) : line, keys.size())
                    .first->second;
            is_on_side.resize(keys.size());
            is_on_side[key][side] = true;
            shared[side].push_back({key, shared[side].size()});
        }
    }
    for (auto& lines : shared)
        std::erase_if(lines, [&](Shared line) { return !is_on_side[line.key][0] || !is_on_side[line.key][1]; });
    return shared;
}

/// The pairs of lines in a longest common subsequence, last first.
Matches match_lines(const std::vector<Shared>& a, const std::vector<Shared>& b) {
    // With d edits of which r are removals, furthest[d][r] lines of `a` can be passed, and 2r - d fewer of `b`.
    std::vector<std::vector<std::ptrdiff_t>> furthest;
    const auto last_edit_adds = [&](std::ptrdiff_t d, std::ptrdiff_t r) {
        return r == 0 || (r != d && furthest[d - 1][r - 1] < furthest[d - 1][r]);
    };
    const auto after_edit = [&](std::ptrdiff_t d, std::ptrdiff_t r) {
        return d == 0 ? 0 : last_edit_adds(d, r) ? furthest[d - 1][r] : furthest[d - 1][r - 1] + 1;
    };
    const auto walk_back = [&](std::ptrdiff_t d, std::ptrdiff_t r) {
        Matches matches;
        for (; d >= 0; r -= last_edit_adds(d, r) ? 0 : 1, --d) {
            for (std::ptrdiff_t x = furthest[d][r]; x-- > after_edit(d, r);)
                matches.emplace_back(a[x].line, b[x - 2 * r + d].line);
        }
        return matches;
    };
    for (std::ptrdiff_t d = 0; d <= most_edits; ++d) {
        furthest.emplace_back(d + 1);
        for (std::ptrdiff_t r = 0; r <= d; ++r) {
            std::ptrdiff_t& x = furthest[d][r] = after_edit(d, r);
            std::ptrdiff_t y = x - 2 * r + d;
            for (; x < std::ssize(a) && y < std::ssize(b) && a[x].key == b[y].key; ++y) ++x;
            if (x >= std::ssize(a) && y >= std::ssize(b)) return walk_back(d, r);
        }
    }
    return {};
}

Matches match_sides(const std::array<std::vector<std::string>, 2>& sides, Language language) {
    const auto shared = shared_lines(sides, language);
    Matches matches = match_lines(shared[0], shared[1]);
    std::ranges::reverse(matches);
    return matches;
}

std::vector<std::string> shapes_of(const std::vector<Row>& rows) {
    std::vector<std::string> shapes;
    for (const Row& row : rows) {
        std::istringstream words(row.text);
        std::string& shape = shapes.emplace_back();
        for (std::string word; words >> word;) {
            const bool is_register = word.starts_with('r') && word.find_first_of("0123456789:") <= 2;
            shape += is_register ? "r" : word;
        }
    }
    return shapes;
}

}  // namespace

Matches match_texts(const std::string& before, const std::string& after) {
    return match_sides({lines_of(before, Language::opencl_c), lines_of(after, Language::opencl_c)}, Language::opencl_c);
}

Matches match_listings(const std::vector<Row>& before, const std::vector<Row>& after) {
    return match_sides({shapes_of(before), shapes_of(after)}, Language::machine_ir);
}

std::vector<DiffLine> diff_ir(const std::string& before, const std::string& after, Language language) {
    const std::array sides{lines_of(before, language), lines_of(after, language)};
    Matches matches = match_sides(sides, language);
    matches.emplace_back(sides[0].size(), sides[1].size());

    std::vector<DiffLine> diff;
    std::size_t old_line = 0;
    std::size_t new_line = 0;
    for (const auto& [old_match, new_match] : matches) {
        while (old_line < old_match) diff.push_back({DiffLine::Kind::removed, sides[0][old_line++]});
        while (new_line < new_match) diff.push_back({DiffLine::Kind::added, sides[1][new_line++]});
        if (new_line < sides[1].size()) diff.push_back({DiffLine::Kind::same, sides[1][new_line++]});
        ++old_line;
    }
    return diff;
}

}  // namespace qpulab::debug
