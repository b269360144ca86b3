#include "support/error.h"

#include <fmt/core.h>

namespace qpulab {

std::string format_message(const SourcePosition& position, std::string_view severity, std::string_view message) {
    std::string place = position.file;
    if (position.line != 0) place += fmt::format(":{}", position.line);
    if (position.line != 0 && position.column != 0) place += fmt::format(":{}", position.column);
    return fmt::format("{}{}{}: {}", place, place.empty() ? "" : ": ", severity, message);
}

InputError::InputError(std::string_view message) : InputError(SourcePosition{}, message) {}

InputError::InputError(const SourcePosition& position, std::string_view message)
    : std::runtime_error(format_message(position, "error", message)), position_(position), reason_(message) {}

InputError::InputError(const Formatted& formatted) : std::runtime_error(formatted.text) {}

}  // namespace qpulab
