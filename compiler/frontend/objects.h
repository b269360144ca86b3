#pragma once

// Separate compilation. An object is LLVM bitcode as Clang leaves it, and compiles as a source in its turn.

#include <span>
#include <string>
#include <vector>

#include "compiler/compiler.h"

namespace qpulab::frontend {

/// `#include` finds the `headers` by their paths. Throws InputError.
[[nodiscard]] compiler::Compiled<std::string> compile_object(const compiler::Source& source,
                                                             const std::vector<std::string>& build_options,
                                                             std::span<const compiler::Source> headers = {});

/// One object of several, which may still leave names undefined. Throws InputError if two define the same name.
[[nodiscard]] std::string link_objects(std::span<const compiler::Source> objects);

}  // namespace qpulab::frontend
