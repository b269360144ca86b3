#include "runtime/words.h"

namespace qpulab::runtime {

std::string trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t");
    if (first == std::string_view::npos) return "";
    return std::string(text.substr(first, text.find_last_not_of(" \t") + 1 - first));
}

std::vector<std::string> split(std::string_view text, std::string_view separator) {
    std::vector<std::string> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(trimmed(text.substr(0, end)));
        text.remove_prefix(end + separator.size());
    }
    parts.push_back(trimmed(text));
    return parts;
}

std::string as_word(const std::string& text) {
    if (text.find_first_of(" \t\r\n\"'\\$`&|;<>()*?[]{}#~!") == std::string::npos) return text;
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? std::string(R"('"'"')") : std::string(1, c);
    return word + "'";
}

}  // namespace qpulab::runtime
