#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qpulab {

/// The known name that `name` is most likely a slip for, if any is close enough to be one.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& known);

/// `unknown KIND 'NAME'`, followed by the nearest match, or else by the choices when they are few.
[[nodiscard]] std::string unknown_name(std::string_view kind, std::string_view name,
                                       const std::vector<std::string>& known);

}  // namespace qpulab
