#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/mir/function.h"

namespace qpulab::mir {

/// Reads and verifies the functions of a text. Throws InputError, naming `path` and the line.
[[nodiscard]] std::vector<Function> parse(std::string_view text, const std::string& path);

}  // namespace qpulab::mir
