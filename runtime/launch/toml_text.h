#pragma once

// Any text, made fit to stand in a launch file.

#include <string>

namespace qpulab::runtime {

[[nodiscard]] std::string toml_string(const std::string& text);
[[nodiscard]] std::string toml_key(const std::string& name);

}  // namespace qpulab::runtime
