#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compiler/compiler.h"
#include "isa/program.h"
#include "runtime/launch/launch_file.h"

namespace qpulab::runtime {

struct LoadedProgram {
    isa::Program program;
    std::string warnings;  ///< Ready to print.
};

/// The file as a source for the compiler, if its name says that it is one.
[[nodiscard]] std::optional<compiler::Source> read_source(const std::filesystem::path& path);

/// Assembles a file of any name, with the `-D` and `-I` of `options`.
[[nodiscard]] LoadedProgram load_assembly(const std::filesystem::path& path, const compiler::Options& options);

/// Compiles, assembles or reads a program of any kind.
[[nodiscard]] LoadedProgram load_program(const std::filesystem::path& path, const compiler::Options& options);

/// Takes the `-O` words out of the build options; the last of them sets the level.
[[nodiscard]] compiler::Options with_level_applied(compiler::Options options);

/// `options` for the launch's kernel and guard alone, with the launch's own build options before the caller's.
[[nodiscard]] compiler::Options options_for(const LaunchFile& launch, compiler::Options options);

/// The launch's source, loaded with options that options_for() gave.
[[nodiscard]] LoadedProgram load_program(const LaunchFile& launch, const compiler::Options& options);

/// The kernel that the launch names, or the only one.
[[nodiscard]] const isa::Kernel& kernel_for(const LaunchFile& launch, const isa::Program& program);

}  // namespace qpulab::runtime
