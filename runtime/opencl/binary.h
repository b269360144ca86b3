#pragma once

// A program's binary, whose format docs/opencl-device.md describes.

#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/opencl/cl.h"

namespace qpulab::opencl {

struct Binary {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    /// An object of compiler/frontend/objects.h, or a program file.
    std::string code;
    std::vector<std::string> options;  ///< The compiler's; after a link, those of each input in turn.
    /// The texts that the host gave, for messages and captures to quote.
    std::vector<compiler::Source> sources;

    /// The code, for the compiler.
    [[nodiscard]] compiler::Source object() const;
};

[[nodiscard]] std::string to_bytes(const Binary& binary);

/// Also takes a program file, as an executable. Throws InputError if the bytes are neither, or are damaged.
[[nodiscard]] Binary parse_binary(std::string_view bytes);

}  // namespace qpulab::opencl
