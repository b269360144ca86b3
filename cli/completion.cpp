#include "cli/completion.h"

#include <algorithm>

namespace qpulab::cli {
namespace {

using Names = std::vector<std::string>;

template <typename Map>
Names keys_of(const Map& map) {
    Names names;
    names.reserve(map.size());
    for (const auto& [name, value] : map) names.push_back(name);
    return names;
}

/// The first `kept` letters of the word stay as they are, and so do the earlier items of a list.
Names matches(const Names& names, const std::string& word, std::size_t kept = 0) {
    const std::string head = word.substr(0, std::max(kept, word.rfind(',') + 1));
    Names found;
    for (const std::string& name : names) {
        if (!name.empty() && (head + name).starts_with(word)) found.push_back(head + name);
    }
    return found;
}

}  // namespace

Names completions(const Grammar& grammar, Names words) {
    if (words.empty()) return {};
    // Bash makes a word of the = in --board=pi2.
    if (words.back() == "=") words.emplace_back();
    const bool follows_equals = words.size() > 2 && words[words.size() - 2] == "=";
    std::erase(words, "=");

    const std::string& word = words.back();
    if (words.size() == 1) return matches(word.starts_with('-') ? keys_of(grammar.at("")) : keys_of(grammar), word);
    const auto command = grammar.find(words.front());
    if (command == grammar.end() || std::find(words.begin(), words.end() - 1, "--") != words.end() - 1) return {};

    const auto& options = command->second;
    const auto before = options.find(words[words.size() - 2]);
    if (before != options.end() && (before->second.takes_value || follows_equals))
        return matches(before->second.values, word);
    if (!word.starts_with('-')) return {};
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) return matches(keys_of(options), word);
    const auto own = options.find(word.substr(0, equals));
    return own == options.end() ? Names() : matches(own->second.values, word, equals + 1);
}

}  // namespace qpulab::cli
