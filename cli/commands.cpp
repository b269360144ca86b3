#include "cli/commands.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::cli {

void keep_only(isa::Program& program, const std::string& name) {
    std::vector<std::string> names;
    names.reserve(program.kernels.size());
    for (const isa::Kernel& kernel : program.kernels) names.push_back(kernel.name);
    std::erase_if(program.kernels, [&](const isa::Kernel& kernel) { return kernel.name != name; });
    if (program.kernels.empty()) throw InputError(unknown_name("kernel", name, names));
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
    }
}

void print_message(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace qpulab::cli
