#pragma once

#include <optional>
#include <string>

namespace llvm {
class CallBase;
class Module;
}  // namespace llvm

namespace qpulab::builtins {

/// Defines whatever the module uses, only declares, and the library has: OpenCL's built-in functions, and the
/// `__expand_` functions that stand in for operations the chip lacks. Work-item functions stay declarations.
///
/// So do the built-ins that treat each component of a wide vector alike, under another name: whether they become one
/// scalar call or many depends on what the lanes will hold. Returns whether it looked for anything.
bool link_needed(llvm::Module& module);

/// If this calls such a built-in, the name of the one that computes a component.
[[nodiscard]] std::optional<std::string> function_of_components(const llvm::CallBase& call);

}  // namespace qpulab::builtins
