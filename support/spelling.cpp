#include "support/spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace qpulab {
namespace {

constexpr std::size_t most_choices_listed = 16;

bool same_letter(char a, char b) {
    return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, whatever the case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> before(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        before.swap(previous);
        previous.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replacement = previous[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replacement});
            const bool swapped = i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]);
            if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
        }
    }
    return row.back();
}

/// The shortest known name that has `name` in it, or else the longest that `name` begins with.
std::optional<std::string> partial_match(std::string_view name, const std::vector<std::string>& known) {
    constexpr std::size_t shortest_part = 4;
    std::optional<std::string> whole;
    std::optional<std::string> start;
    for (const std::string& candidate : known) {
        if (std::min(name.size(), candidate.size()) < shortest_part) continue;
        if (candidate.find(name) != std::string::npos && (!whole || candidate.size() < whole->size()))
            whole = candidate;
        if (name.starts_with(candidate) && (!start || candidate.size() > start->size())) start = candidate;
    }
    return whole ? whole : start;
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& known) {
    std::optional<std::string> nearest;
    std::size_t least = (name.size() + 1) / 3 + 1;
    for (const std::string& candidate : known) {
        if (name.size() >= candidate.size() + least) continue;
        const std::size_t distance = edit_distance(name, candidate);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known) {
    std::string message = fmt::format("unknown {} '{}'", kind, name);
    std::optional<std::string> nearest = nearest_name(name, known);
    if (!nearest) nearest = partial_match(name, known);
    if (nearest) return fmt::format("{}; did you mean '{}'?", message, *nearest);
    if (known.size() > most_choices_listed) return message;
    for (std::size_t i = 0; i < known.size(); ++i) {
        const char* separator = i == 0 ? "; expected" : i + 1 == known.size() ? " or" : ",";
        message += fmt::format("{} '{}'", separator, known[i]);
    }
    return message;
}

}  // namespace qpulab
