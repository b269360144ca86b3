#pragma once

#include <exception>
#include <string>

namespace qpulab {

/// Why a command could not do its work, as its user is told.
struct Failure {
    bool is_internal = false;  ///< Our fault, and not the input's.
    std::string message;

    /// As in JSON reports.
    [[nodiscard]] const char* kind() const { return is_internal ? "internal" : "input"; }
};

[[nodiscard]] Failure failure_of(const std::exception& error);

}  // namespace qpulab
