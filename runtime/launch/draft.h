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
        std::uint32_t least = 0;            ///< Goes with `most`.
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

/// What a signature leaves open.
struct Guess {
    std::uint32_t side = 64;     ///< Of the range.
    std::uint32_t integer = 64;  ///< Each integer argument. Random integers stay below it, so that they can be indices.
    std::uint32_t least = 0;     ///< Of random integers.
    std::uint32_t room = 1;      ///< Multiplies the size of each buffer.
    bool is_snug = false;        ///< Each buffer has one element for each work-item.
    std::uint32_t group_side = 0;  ///< 0 leaves the work-group's size to the launch.
};

/// The kernels of a program of any kind, with their parameters. Throws InputError.
[[nodiscard]] std::vector<isa::Kernel> read_kernels(const std::filesystem::path& path, const std::string& options = {});

/// Guesses sizes and arguments with which the kernel is likely to stay inside its buffers.
[[nodiscard]] Draft draft_launch(const isa::Kernel& kernel, const std::filesystem::path& source,
                                 const Guess& guess = {});

[[nodiscard]] std::string to_launch_file(const Draft& draft);

}  // namespace qpulab::runtime
