#pragma once

// What Clang gets wrong about calls of built-ins, since it declares each only when a look-up finds nothing else.

#include "compiler/frontend/source_limits.h"

namespace qpulab::frontend {

/// Must see each token before the parser does. Without it, a program's own overload of a built-in hides all the others.
[[nodiscard]] TokenWatcher keep_overloaded_builtins(clang::Sema& sema);

/// Call after parsing. Reports each atomic on a 64-bit integer, which Clang would apply to the low half.
void refuse_wide_atomics(clang::Sema& sema);

}  // namespace qpulab::frontend
