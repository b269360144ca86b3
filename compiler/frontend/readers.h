#pragma once

// The two ways from a source to a module. Both throw InputError.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/compiler.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace qpulab::frontend {

/// Runs Clang, with debug information and no optimisation. Appends its warnings to `warnings`.
/// `#include` finds the `headers` by their paths, ahead of any folder that `-I` names.
[[nodiscard]] std::unique_ptr<llvm::Module> run_clang(const compiler::Source& source,
                                                      const std::vector<std::string>& arguments,
                                                      llvm::LLVMContext& context, std::string& warnings,
                                                      std::span<const compiler::Source> headers = {});

/// Parses text or bitcode for 32-bit SPIR, and verifies it.
[[nodiscard]] std::unique_ptr<llvm::Module> read_ir(const compiler::Source& source, llvm::LLVMContext& context);

}  // namespace qpulab::frontend
