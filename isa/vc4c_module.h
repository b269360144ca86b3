#pragma once

// The modules that VC4C writes with --bin or --hex (doe300/VC4C at commit 3d89be8, src/asm/KernelInfo.cpp).

#include <string>
#include <string_view>

#include "isa/program.h"

namespace qpulab::isa {

/// Whether a file of either form starts with VC4C's magic number.
[[nodiscard]] bool is_vc4c_module(std::string_view bytes);

/// Each kernel has one variant, with Variant::vc4c set and the data segment as its constants. A module says little
/// of types: each parameter's has its name (for a pointer, that of the type pointed to) and, for a value, its size.
/// Throws InputError, naming `file`.
[[nodiscard]] Program parse_vc4c_module(std::string_view bytes, const std::string& file);

}  // namespace qpulab::isa
