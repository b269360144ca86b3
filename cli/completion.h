#pragma once

// What a shell offers for the word that is being typed.

#include <map>
#include <string>
#include <vector>

namespace qpulab::cli {

struct OptionGrammar {
    bool takes_value = false;
    std::vector<std::string> values;  ///< None, if it takes a file or any text.
};

/// Each command's options, by their names with dashes. The command "" has those that stand alone.
using Grammar = std::map<std::string, std::map<std::string, OptionGrammar>>;

/// What the last of `words` could become; the first is the command. Nothing, where a file's name may stand.
[[nodiscard]] std::vector<std::string> completions(const Grammar& grammar, std::vector<std::string> words);

}  // namespace qpulab::cli
