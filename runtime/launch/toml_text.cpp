#include "runtime/launch/toml_text.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

namespace qpulab::runtime {

std::string toml_string(const std::string& text) {
    // A JSON string is a TOML string too.
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string toml_key(const std::string& name) {
    const bool is_bare = std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    return is_bare && !name.empty() ? name : toml_string(name);
}

}  // namespace qpulab::runtime
