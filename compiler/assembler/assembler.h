#pragma once

// Assembles vc4asm's language, as docs/assembly.md describes it.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace qpulab::assembler {

struct Options {
    std::vector<std::filesystem::path> include_directories;
    std::vector<std::string> definitions;  ///< Each `NAME=EXPRESSION`, or `NAME` for 1.
};

struct Assembly {
    isa::Program program;               ///< One kernel, named after the file, with source lines and labels.
    std::vector<std::string> warnings;  ///< Ready to print. Broken restrictions are among them.

    [[nodiscard]] const isa::Variant& variant() const { return program.kernels.front().variants.front(); }
};

/// `file` names the text in messages, and `.include` starts from its folder. Throws InputError.
[[nodiscard]] Assembly assemble(std::string_view text, const std::filesystem::path& file = "<input>",
                                const Options& options = {});

[[nodiscard]] Assembly assemble_file(const std::filesystem::path& file, const Options& options = {});

}  // namespace qpulab::assembler
