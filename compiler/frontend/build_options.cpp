#include "compiler/frontend/build_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::frontend {
namespace {

constexpr std::array<std::string_view, 3> options_with_value{"-D", "-U", "-I"};

constexpr std::array<std::string_view, 11> passed_on{
    "-w",
    "-Werror",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-cl-single-precision-constant",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
};

/// These ask for what always holds, or allow what we never do.
constexpr std::array<std::string_view, 5> without_effect{
    "-cl-denorms-are-zero", "-cl-kernel-arg-info", "-cl-opt-disable", "-cl-strict-aliasing", "-g",
};

bool contains(const auto& options, std::string_view option) {
    return std::ranges::find(options, option) != options.end();
}

[[noreturn]] void refuse(std::string_view option) {
    if (option.starts_with("-cl-std=")) {
        throw InputError(fmt::format("'{}' is not supported: the language is OpenCL C 1.2", option));
    }
    if (option == "-cl-fp32-correctly-rounded-divide-sqrt") {
        throw InputError(fmt::format("'{}' is not supported: the chip rounds toward zero", option));
    }
    std::vector<std::string> known(passed_on.begin(), passed_on.end());
    known.insert(known.end(), without_effect.begin(), without_effect.end());
    throw InputError(unknown_name("build option", option, known));
}

}  // namespace

std::vector<std::string> clang_arguments_for(const std::vector<std::string>& build_options) {
    std::vector<std::string> arguments;
    for (auto option = build_options.begin(); option != build_options.end(); ++option) {
        if (contains(options_with_value, *option)) {
            if (option + 1 == build_options.end()) {
                throw InputError(fmt::format("build option '{}' needs a value", *option));
            }
            arguments.push_back(*option);
            arguments.push_back(*++option);
        } else if (contains(options_with_value, option->substr(0, 2)) || contains(passed_on, *option)) {
            arguments.push_back(*option);
        } else if (!contains(without_effect, *option)) {
            refuse(*option);
        }
    }
    return arguments;
}

}  // namespace qpulab::frontend
