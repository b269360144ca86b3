#pragma once

#include <functional>

namespace clang {
class Sema;
class Token;
}  // namespace clang

namespace qpulab::frontend {

using TokenWatcher = std::function<void(const clang::Token&)>;

/// Ends the parse with a fatal error as soon as the source passes one of limits.h. Call it just before parsing.
/// Clang has room for one watcher of tokens, so this shows `next` those that are on their way to the parser.
void limit_source(clang::Sema& sema, TokenWatcher next);

}  // namespace qpulab::frontend
