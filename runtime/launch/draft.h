#pragma once

// A first launch file for a program that has none.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "isa/program.h"

namespace qpulab::runtime {

/// Sizes and values are TOML, as they will stand in the file.
struct Draft {
    struct Buffer {
        std::uint64_t count = 0;
        bool is_local = false;
        std::string fill = "random";
        std::optional<std::uint32_t> most;  ///< Of random integers.
        std::string file;                   ///< In place of all the above.
        std::string type;                   ///< Only assembly needs to be told.
    };

    struct Argument {
        std::string name;
        std::string type;  ///< As the source declares it, for a comment.
        std::string value;
        std::optional<Buffer> buffer;  ///< In place of a value.
    };

    std::filesystem::path source;  ///< Relative to the launch file.
    std::string kernel;
    std::string options;
    std::string global;  ///< `48, 40`. Assembly has none.
    std::string local;
    std::string qpus;
    std::string uniforms;
    std::vector<Argument> arguments;
};

/// The kernels of a program of any kind, with their parameters. Throws InputError.
[[nodiscard]] std::vector<isa::Kernel> read_kernels(const std::filesystem::path& path, const std::string& options = {});

/// Guesses sizes and arguments with which the kernel is likely to stay inside its buffers.
[[nodiscard]] Draft draft_launch(const isa::Kernel& kernel, const std::filesystem::path& source);

[[nodiscard]] std::string to_launch_file(const Draft& draft);

}  // namespace qpulab::runtime
