#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <span>

#include "compiler/compiler.h"

namespace qpulab::frontend {

inline constexpr const char* opencl_header_folder = "/<opencl>";
inline constexpr const char* given_header_folder = "/<headers>";

/// What `#include` can read: Clang's header for OpenCL and the given `headers`, each in its folder, and the regular
/// files of the disk that are no larger than a source may be.
[[nodiscard]] llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> includable_files(
    std::span<const compiler::Source> headers);

}  // namespace qpulab::frontend
