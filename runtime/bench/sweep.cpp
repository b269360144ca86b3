#include "runtime/bench/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "runtime/bench/document.h"
#include "runtime/words.h"
#include "support/spelling.h"

namespace qpulab::bench {
namespace {

using runtime::split;
using Words = std::vector<std::string>;

const Words own_keys{"local", "qpus", "board", "O", "lanes", "loads", "disable", "enable"};

constexpr auto whole_number = runtime::parse_decimal<std::int32_t>;

[[noreturn]] void refuse_size() {
    throw InputError(fmt::format("the sweeps have more than the limit of {} settings", max_sweep_settings));
}

Words expand_range(const std::string& range) {
    const std::size_t dots = range.find("..");
    const std::size_t sign = range.find_first_of("+*", dots);
    const bool multiplies = sign != std::string::npos && range[sign] == '*';
    const auto first = whole_number(range.substr(0, dots));
    const auto last = whole_number(range.substr(0, sign).substr(dots + 2));
    const auto step = sign == std::string::npos ? 1 : whole_number(range.substr(sign + 1));
    if (!first || !last || !step || *first > *last || *step < 1 || (multiplies && (*first < 1 || *step < 2))) {
        throw InputError(fmt::format("'{}' is no rising range, such as 1..12, 16..64+16 or 1..256*2", range));
    }
    Words values;
    for (std::int64_t value = *first; value <= *last; value = multiplies ? value * *step : value + *step) {
        if (values.size() == max_sweep_settings) refuse_size();
        values.push_back(std::to_string(value));
    }
    return values;
}

/// A board's own settings follow its name after commas, and a path to its profile may hold two dots.
Words values_of(std::string_view list, const Words& keys) {
    Words values;
    for (const std::string& word : split(list, ",")) {
        if (keys.back() == "board" && !values.empty() && word.find('=') != std::string::npos) {
            values.back() += ',' + word;
        } else if (keys.size() == 1 && keys[0] != "board" && word.find("..") != std::string::npos) {
            std::ranges::move(expand_range(word), std::back_inserter(values));
        } else {
            values.push_back(word);
        }
        if (values.size() > max_sweep_settings) refuse_size();
    }
    return values;
}

/// A macro may be written as the compiler takes it. That spelling is kept only where it would be one of our own keys.
std::string read_key(const std::string& word) {
    const bool is_marked = word.starts_with("-D");
    std::string name = word.substr(is_marked ? 2 : 0);
    if (std::ranges::find(own_keys, name) != own_keys.end()) return word;
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || !std::ranges::all_of(name, is_letter)) {
        throw InputError(
            fmt::format("cannot sweep '{}': give {} or the name of a macro", word, fmt::join(own_keys, ", ")));
    }
    if (!is_marked && std::islower(static_cast<unsigned char>(name[0])) != 0 && name.size() > 1 &&
        nearest_name(name, own_keys)) {
        throw InputError(fmt::format("{} For a macro, write -D{}.", unknown_name("sweep", name, own_keys), name));
    }
    return name;
}

std::uint32_t qpus_of(const std::string& value) {
    const auto qpus = whole_number(value);
    if (!qpus || *qpus < 1 || *qpus > static_cast<std::int32_t>(runtime::max_qpus)) {
        throw InputError(fmt::format("qpus must be from 1 to {}, not '{}'", runtime::max_qpus, value));
    }
    return *qpus;
}

std::vector<std::uint32_t> local_size_of(const std::string& value) {
    std::vector<std::uint32_t> sizes;
    for (const std::string& word : split(value, "x")) {
        const auto size = whole_number(word);
        if (!size || *size < 1 || sizes.size() == isa::Extent{}.size()) {
            throw InputError(fmt::format("'{}' is no local size, such as 64 or 16x4", value));
        }
        sizes.push_back(*size);
    }
    return sizes;
}

/// Does what the option of the key's name does. False if there is no such option.
bool set_option(compiler::Options& options, const std::string& key, const std::string& value) {
    const auto choose = [&](const Words& names) {
        const auto found = std::ranges::find(names, value);
        if (found == names.end()) throw InputError(unknown_name("choice of " + key, value, names));
        return found - names.begin();
    };
    if (key == "O") {
        options.build_options.push_back(fmt::format("-O{}", choose({"0", "1", "2", "3"})));
    } else if (key == "lanes") {
        options.lanes = static_cast<compiler::LaneUse>(choose(runtime::lane_use_names));
    } else if (key == "loads") {
        options.loads = static_cast<compiler::LoadPath>(choose(runtime::load_path_names));
    } else if (key == "disable" || key == "enable") {
        if (value != "none") (key == "enable" ? options.enabled_passes : options.disabled_passes).push_back(value);
    } else {
        return false;
    }
    return true;
}

void check_value(const std::string& key, const std::string& value) {
    if (value.empty()) throw InputError(fmt::format("the sweep of '{}' has an empty value", key));
    if (value != as_utf8(value)) throw InputError(fmt::format("the sweep of '{}' has a value that is not UTF-8", key));
    if (key == "qpus") qpus_of(value);
    if (key == "local") local_size_of(value);
    if (key == "board") (void)emulator::find_board(value);
    compiler::Options trial;
    set_option(trial, key, value);
}

std::vector<Settings> read_sweep(const std::string& sweep) {
    const std::size_t equals = sweep.find('=');
    if (equals == std::string::npos) {
        throw InputError(fmt::format("'{}' is no sweep, such as qpus=1..12 or TILE=4,8,16", sweep));
    }
    Words keys = split(sweep.substr(0, equals), ":");
    std::ranges::transform(keys, keys.begin(), read_key);

    std::vector<Settings> choices;
    std::set<Words> seen;
    for (const std::string& joined : values_of(sweep.substr(equals + 1), keys)) {
        const Words values = keys.size() == 1 ? Words{joined} : split(joined, ":");
        if (values.size() != keys.size()) {
            throw InputError(fmt::format("'{}' must have {} values, joined by colons", joined, keys.size()));
        }
        if (!seen.insert(values).second) continue;
        Settings& settings = choices.emplace_back();
        for (std::size_t i = 0; i < keys.size(); ++i) {
            check_value(keys[i], values[i]);
            settings.emplace_back(keys[i], values[i]);
        }
    }
    return choices;
}

void set_local_size(runtime::LaunchFile& launch, const std::string& value) {
    if (!launch.range) launch.fail_at("source", "the launch has no range, and so no local size to sweep");
    const std::vector<std::uint32_t> sizes = local_size_of(value);
    if (sizes.size() > launch.range->dimensions) {
        launch.fail_at("global", fmt::format("the local size {} has more dimensions than 'global'", value));
    }
    std::ranges::copy(sizes, launch.range->local.emplace(isa::Extent{1, 1, 1}).begin());
    if (const auto fault = runtime::range_fault(*launch.range)) launch.fail_at("global", *fault);
}

void define(compiler::Options& options, const std::string& key, const std::string& value) {
    const std::string macro = key.starts_with("-D") ? key : "-D" + key;
    std::erase_if(options.build_options,
                  [&](const std::string& word) { return word.substr(0, word.find('=')) == macro; });
    options.build_options.push_back(macro + '=' + value);
}

}  // namespace

std::vector<Settings> expand_sweeps(const std::vector<std::string>& sweeps) {
    std::vector<Settings> all(1);
    std::set<std::string> keys;
    for (const std::string& sweep : sweeps) {
        const std::vector<Settings> choices = read_sweep(sweep);
        for (const auto& [key, value] : choices.front()) {
            if (!keys.insert(key).second) throw InputError(fmt::format("'{}' is swept twice", key));
        }
        if (all.size() * choices.size() > max_sweep_settings) refuse_size();
        std::vector<Settings> combined;
        for (const Settings& earlier : all) {
            for (const Settings& choice : choices) {
                std::ranges::copy(choice, std::back_inserter(combined.emplace_back(earlier)));
            }
        }
        all = std::move(combined);
    }
    return all;
}

void apply_settings(const Settings& settings, Conditions& conditions, runtime::LaunchFile* launch) {
    for (const auto& [key, value] : settings) {
        if (key == "qpus") {
            conditions.simulation.qpus = qpus_of(value);
        } else if (key == "board") {
            conditions.simulation.board = value;
        } else if (launch == nullptr) {
            throw InputError(fmt::format("a capture holds finished code, so '{}' cannot be swept", key));
        } else if (key == "local") {
            set_local_size(*launch, value);
        } else if (!set_option(conditions.compilation, key, value)) {
            define(conditions.compilation, key, value);
        }
    }
}

}  // namespace qpulab::bench
