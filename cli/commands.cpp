#include "cli/commands.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "runtime/run.h"
#include "support/spelling.h"

namespace qpulab::cli {

compiler::Options CompileFlags::options() const {
    compiler::Options options = rest;
    if (level) options.build_options.push_back("-O" + std::to_string(*level));
    for (const std::string& definition : definitions) options.build_options.push_back("-D" + definition);
    for (const std::string& folder : include_folders) options.build_options.push_back("-I" + folder);
    return options;
}

runtime::SimulationOptions SimulationFlags::options() const {
    runtime::SimulationOptions options{.qpus = qpus, .timed = !untimed, .check = check, .jitter = jitter};
    if (board) options.board = emulator::find_board(*board);
    if (max_cycles) options.max_cycles = *max_cycles;
    return options;
}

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
