#pragma once

#include <filesystem>

#include "isa/program.h"

namespace qpulab::runtime {

/// A compiled program or a VC4C module of any name, or a `.hex` or `.bin` file. Throws InputError.
[[nodiscard]] isa::Program read_code(const std::filesystem::path& path);

}  // namespace qpulab::runtime
