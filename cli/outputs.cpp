#include "cli/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/capture/capture_file.h"
#include "runtime/launch/launch_file.h"
#include "support/file_names.h"

namespace qpulab::cli {
namespace {

namespace fs = std::filesystem;

/// None of these commands writes such a file. So it is an input that a shell's pattern put in the output's place, as in
/// `--csv *.toml`, or one that a source includes.
constexpr std::array input_extensions{".toml", ".qcap", ".cl", ".opencl", ".h", ".qinc"};

}  // namespace

OutputGuard::OutputGuard(const Request& request) : inputs_{request.file} {
    if (request.source) add_input(*request.source);
    for (const std::string& input : request.bench.inputs) add_input(input);
    for (const std::string& plugin : request.compilation.rest.plugins) add_input(plugin);
}

void OutputGuard::add_inputs_of(const fs::path& launch_file) {
    // A pipe can be read only once.
    std::error_code ignored;
    if (extension_of(launch_file) == runtime::capture_extension || !fs::is_regular_file(launch_file, ignored)) return;
    try {
        const runtime::LaunchFile launch = runtime::read_launch_file(launch_file);
        add_input(launch.source);
        for (const char* table : {"args", "expect"}) {
            for (const runtime::Setting& buffer : launch.table(table).items) {
                if (buffer.kind != runtime::Setting::Kind::table) continue;
                if (const runtime::Setting* file = buffer.find("file")) add_input(launch.folder / file->text);
            }
        }
    } catch (const InputError&) {
        return;  // the command will say what is wrong with it
    }
}

void OutputGuard::check(const fs::path& output) const {
    std::error_code ignored;
    if (!fs::is_regular_file(output, ignored)) return;
    if (std::ranges::any_of(inputs_, [&](const fs::path& input) { return fs::equivalent(input, output, ignored); })) {
        throw InputError({output.string()}, "the output would replace an input");
    }
    const std::string extension = extension_of(fs::canonical(output, ignored));
    if (std::ranges::find(input_extensions, extension) != input_extensions.end()) {
        throw InputError(
            {output.string()},
            fmt::format("the output would replace a {} file; is the output's own name missing?", extension));
    }
}

}  // namespace qpulab::cli
