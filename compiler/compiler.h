#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/options.h"
#include "isa/program.h"

namespace qpulab::compiler {

enum class Language : std::uint8_t { opencl_c, llvm_ir, machine_ir };

struct Source {
    std::string path;  ///< Names the text in messages, and is where `#include "..."` looks first.
    std::string text;  ///< LLVM IR may be bitcode.
    Language language = Language::opencl_c;
};

template <typename Output>
struct Compiled {
    Output output;
    std::string warnings;  ///< Ready to print.
};

// Each of these throws InputError when the source or the options cannot be used.

[[nodiscard]] Compiled<isa::Program> compile(const Source& source, const Options& options);

/// The optimised LLVM IR of the kernels, which compiles as a source in its turn.
[[nodiscard]] Compiled<std::string> compile_to_llvm_ir(const Source& source, const Options& options);

/// The machine IR of the kernels before register allocation, which compiles as a source in its turn.
[[nodiscard]] Compiled<std::string> compile_to_machine_ir(const Source& source, const Options& options);

/// Machine IR after exactly these passes, in this order, whatever the options enable.
[[nodiscard]] Compiled<std::string> run_machine_passes(const Source& source, const std::vector<std::string>& passes,
                                                       const Options& options);

struct PassDescription {
    std::string_view name;
    std::string_view summary;
    bool optional = false;
    int level = 0;  ///< The lowest optimisation level at which it runs unasked.
    Language makes = Language::llvm_ir;
    bool is_on = true;  ///< Under the options that describe_passes() was given.
};

/// Every pass in the order they run, those of the options' plugins included.
[[nodiscard]] std::vector<PassDescription> describe_passes(const Options& options = {});

}  // namespace qpulab::compiler
