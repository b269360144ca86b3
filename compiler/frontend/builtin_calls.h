#pragma once

// What Clang gets wrong about calls of built-ins, since it declares each only when a look-up finds nothing else.

namespace clang {
class Sema;
}  // namespace clang

namespace qpulab::frontend {

/// Call before parsing. Without it, a program's own overload of a built-in hides all the others.
void keep_overloaded_builtins(clang::Sema& sema);

/// Call after parsing. Reports each atomic on a 64-bit integer, which Clang would apply to the low half.
void refuse_wide_atomics(clang::Sema& sema);

}  // namespace qpulab::frontend
