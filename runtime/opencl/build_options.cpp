#include "runtime/opencl/build_options.h"

#include <algorithm>
#include <cctype>

#include "compiler/frontend/build_options.h"
#include "runtime/load_program.h"
#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::opencl {
namespace {

/// Double quotes keep spaces, and are dropped. A backslash makes a quote or a space an ordinary character.
std::vector<std::string> option_words(std::string_view text) {
    std::vector<std::string> words(1);
    bool is_quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text.substr(i).starts_with("\\\"") || text.substr(i).starts_with("\\ ")) {
            words.back() += text[++i];
        } else if (text[i] == '"') {
            is_quoted = !is_quoted;
        } else if (is_quoted || std::isspace(static_cast<unsigned char>(text[i])) == 0) {
            words.back() += text[i];
        } else {
            words.emplace_back();
        }
    }
    if (is_quoted) throw InputError("a \" in the options is not closed");
    std::erase(words, "");
    return words;
}

}  // namespace

std::vector<std::string> read_compiler_options(std::string_view text) {
    std::vector<std::string> words = option_words(text);
    (void)frontend::clang_arguments_for(runtime::with_level_applied({.build_options = words}).build_options);
    return words;
}

bool asks_for_library(std::string_view text) {
    // All but the first only allow what we need not do.
    const std::vector<std::string> known{
        "-create-library",      "-enable-link-options",          "-cl-denorms-are-zero", "-cl-no-signed-zeros",
        "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math"};
    const std::vector<std::string> words = option_words(text);
    for (const std::string& word : words) {
        if (std::ranges::count(known, word) == 0) throw InputError(unknown_name("link option", word, known));
    }
    const bool is_library = std::ranges::count(words, "-create-library") != 0;
    if (!is_library && std::ranges::count(words, "-enable-link-options") != 0)
        throw InputError("'-enable-link-options' needs '-create-library'");
    return is_library;
}

}  // namespace qpulab::opencl
