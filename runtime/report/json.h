#pragma once

// The documents that `--json` prints. Their keys are public: add to them, but never rename or remove one.

#include <string>
#include <string_view>

#include "runtime/report/report.h"

namespace qpulab::runtime {

[[nodiscard]] std::string to_json(const Report& report);

/// The counts over the text of each variant of each kernel.
[[nodiscard]] std::string to_json(const isa::Program& program, double compile_seconds);

/// For a command that could not do its work at all.
[[nodiscard]] std::string failure_json(std::string_view kind, std::string_view message);

}  // namespace qpulab::runtime
