#include "runtime/debug/condition.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "runtime/profile/register_use.h"
#include "runtime/words.h"
#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::debug {
namespace {

using runtime::Number;
using runtime::split;
using runtime::trimmed;

constexpr std::array<std::string_view, 3> item_names{"item.x", "item.y", "item.z"};

/// Returns the number, and whether it is written as a float.
std::pair<Number, bool> parse_number(std::string text) {
    const bool is_hex = text.find_first_of("xX") != std::string::npos;
    const bool is_real = !is_hex && text.find_first_of(".eEf") != std::string::npos;
    if (is_real && text.ends_with('f')) text.pop_back();
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    Number value = 0;
    if (std::uint64_t bits = 0; is_hex && stream >> std::hex >> bits) {
        value = text.starts_with('-') ? -static_cast<Number>(-bits)
                                      : static_cast<Number>(bits);  // the stream wraps it round
    }
    if (!is_hex) stream >> value;
    if (stream.fail() || !stream.eof()) throw InputError(fmt::format("'{}' is not a number", text));
    return {value, is_real};
}

bool holds(Number left, std::string_view relation, Number right) {
    if (relation == "!=") return left != right;
    return (relation.starts_with('<') && left < right) || (relation.starts_with('>') && left > right) ||
           (relation.ends_with('=') && left == right);
}

std::optional<isa::Storage> register_named(const std::string& name) {
    for (unsigned number = 0; number < profile::register_count; ++number) {
        if (profile::name_of(profile::register_numbered(number)) == name) return profile::register_numbered(number);
    }
    return std::nullopt;
}

}  // namespace

Condition::Condition(std::string_view text, const Build& build) : build_(&build) {
    if (trimmed(text).empty()) return;
    if (text.find("||") != std::string_view::npos) {
        throw InputError("comparisons can be joined only by &&");
    }
    for (const std::string& clause : split(text, "&&")) add_clause(clause);
}

void Condition::add_clause(std::string_view clause) {
    const std::size_t begin = std::min(clause.find_first_of("=!<>"), clause.size());
    const std::size_t end = std::min(clause.find_first_not_of("=!<>", begin), clause.size());
    const std::string relation(clause.substr(begin, end - begin));
    constexpr std::array relations{"==", "!=", "<", "<=", ">", ">="};
    if (std::ranges::find(relations, relation) == relations.end()) {
        throw InputError(fmt::format("'{}' is not a name, one of == != < <= > >=, and a number", clause));
    }
    const auto add = [&](std::string_view name, const std::string& number) {
        Comparison& added = comparisons_.emplace_back(comparison_of(std::string(name)));
        added.relation = relation;
        std::tie(added.value, added.is_real) = parse_number(number);
    };
    const std::string name = trimmed(clause.substr(0, begin));
    const std::string right = trimmed(clause.substr(end));
    if (name != "item" || !right.starts_with('(') || !right.ends_with(')')) return add(name, right);

    const std::vector<std::string> ids = split(right.substr(1, right.size() - 2), ",");
    if (relation != "==" || ids.size() > item_names.size()) throw InputError("write a work-item as item == (X, Y, Z)");
    for (std::size_t dimension = 0; dimension < ids.size(); ++dimension) add(item_names.at(dimension), ids[dimension]);
}

/// A variable hides any other meaning of its name, which a `$` in front brings back.
Condition::Comparison Condition::comparison_of(const std::string& name) const {
    using Subject = Comparison::Subject;
    std::vector<std::string> known{"qpu", "lane", "cycle", "item", "item.x", "item.y", "item.z"};
    Comparison of_variable{.subject = Subject::variable};
    for (const isa::Variable& variable : build_->variant.debug.variables) {
        if (!name.starts_with(variable.name)) {
            known.push_back(variable.name);
            continue;
        }
        for (const runtime::Component& component : runtime::components_of(variable.type)) {
            if (variable.name + component.path == name) of_variable.candidates.push_back({&variable, component});
            known.push_back(variable.name + component.path);
        }
    }
    if (!of_variable.candidates.empty()) return of_variable;

    const std::string bare = name.substr(name.starts_with('$') ? 1 : 0);
    if (bare == "qpu") return {Subject::qpu};
    if (bare == "lane") return {Subject::lane};
    if (bare == "cycle") return {Subject::cycle};
    if (const auto storage = register_named(bare)) return {.subject = Subject::in_register, .storage = *storage};
    const auto* item = std::ranges::find(item_names, bare == "item" ? item_names[0] : bare);
    if (item == item_names.end()) throw InputError(unknown_name("name", name, known));
    if (!build_->launch || (build_->variant.debug.tiles_left.empty() && build_->variant.debug.tiles_after.empty())) {
        throw InputError("only code from qpulab's compiler has work-items; use qpu and lane");
    }
    return {Subject::item, static_cast<unsigned>(item - item_names.begin())};
}

bool Condition::is_readable_at(std::uint32_t instruction) const {
    return std::ranges::all_of(comparisons_, [&](const Comparison& comparison) {
        return comparison.subject != Comparison::Subject::variable ||
               std::ranges::any_of(comparison.candidates, [&](const Comparison::Candidate& candidate) {
                   return is_readable(*candidate.variable, instruction, candidate.component.offset);
               });
    });
}

LaneValues Condition::values_of(const Comparison& comparison, const Frame& frame, unsigned qpu, Cycle now) {
    using Subject = Comparison::Subject;
    LaneValues values;
    for (const auto& [variable, component] : comparison.candidates) {
        if (!values.front()) values = frame.read(*variable, component);
    }
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        if (comparison.subject == Subject::qpu) values[lane] = qpu;
        if (comparison.subject == Subject::lane) values[lane] = lane;
        if (comparison.subject == Subject::cycle) values[lane] = now;
        if (const auto& item = frame.lanes()[lane].item; item && comparison.subject == Subject::item) {
            values[lane] = item->at(comparison.dimension);
        }
        if (comparison.subject != Subject::in_register) continue;
        const std::uint32_t word = runtime::register_in(frame.qpu(), comparison.storage)[lane];
        if (comparison.is_real) {
            values[lane] = std::bit_cast<float>(word);
        } else {
            values[lane] = comparison.value > INT32_MAX ? Number(word) : Number(static_cast<std::int32_t>(word));
        }
    }
    return values;
}

std::optional<unsigned> Condition::first_lane(const Frame& frame, unsigned qpu, Cycle now,
                                              bool wants_active_lane) const {
    using Subject = Comparison::Subject;
    std::array<bool, lane_count> fails{};
    for (const Comparison& comparison : comparisons_) {
        wants_active_lane |= comparison.subject == Subject::item || comparison.subject == Subject::variable;
        const bool is_float = comparison.candidates.empty()
                                  ? comparison.subject == Subject::in_register && comparison.is_real
                                  : runtime::is_float(comparison.candidates.front().component.type);
        const Number right = is_float ? static_cast<float>(comparison.value) : comparison.value;
        const bool has_two_rows = comparison.subject == Subject::item && comparison.dimension == 1 &&
                                  build_->variant.tiling == isa::Tiling::row_pairs;
        const LaneValues values = values_of(comparison, frame, qpu, now);
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const auto& left = values[lane];
            fails[lane] |= !left || !(holds(*left, comparison.relation, right) ||
                                      (has_two_rows && holds(*left + 1, comparison.relation, right)));
        }
    }
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        if (!fails[lane] && (frame.lanes()[lane].is_active || !wants_active_lane)) return lane;
    }
    return std::nullopt;
}

}  // namespace qpulab::debug
