#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "runtime/launch/working_draft.h"
#include "runtime/load_program.h"
#include "runtime/report/text.h"
#include "runtime/words.h"
#include "support/file_names.h"
#include "support/files.h"

namespace qpulab::cli {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& file) { return fs::absolute(file).parent_path(); }

void check_output(const Request& request, const fs::path& output) {
    std::error_code ignored;
    if (!fs::is_directory(folder_of(output), ignored)) throw InputError({output.string()}, "there is no such folder");
    if (!fs::is_regular_file(output, ignored)) return;
    if (!has_extension(fs::canonical(output), {".toml"})) {
        throw InputError({output.string()}, "the output would replace a file that is not a launch file");
    }
    if (!request.force) {
        throw InputError({output.string()}, "the file exists; name another with -o, or replace it with --force");
    }
}

isa::Program read_program(const Request& request) {
    compiler::Options options = request.compilation.options();
    options.level = 1;
    options.kernel = request.kernel;
    options.guards = {{}};
    try {
        runtime::LoadedProgram loaded = runtime::load_program(request.file, options);
        print_message(loaded.warnings);
        return std::move(loaded.program);
    } catch (const InputError& error) {
        const std::string message = error.what();
        if (message.find("undeclared identifier") == std::string::npos) throw;
        throw InputError(InputError::Formatted{message + (message.ends_with('\n') ? "" : "\n") +
                                               "note: if the host program defines a macro, give it as -D NAME=VALUE"});
    }
}

}  // namespace

int init(const Request& request) {
    const fs::path source = request.file;
    if (has_extension(source, {".toml"})) {
        throw InputError({request.file}, "this is a launch file already; 'init' takes the program");
    }
    const bool is_printed = request.output == "-";
    const fs::path output = request.output ? fs::path(*request.output) : fs::path(source).replace_extension(".toml");
    if (!is_printed) check_output(request, output);

    isa::Program program = read_program(request);
    if (request.kernel) keep_only(program, *request.kernel);
    if (program.kernels.empty()) throw InputError({request.file}, "the file has no kernel");
    const isa::Kernel& kernel = program.kernels.front();
    if (program.kernels.size() > 1) {
        print_message(format_message({request.file}, "note",
                                     fmt::format("'{}' is the first of {} kernels; choose another with --kernel\n",
                                                 kernel.name, program.kernels.size())));
    }

    const fs::path folder = folder_of(output);
    const auto [draft, report] = runtime::find_working_draft(
        kernel, (fs::proximate(folder_of(source), folder) / source.filename()).lexically_normal(),
        runtime::launch_file_options(request.compilation.options(), folder), output);
    if (is_printed) {
        print(runtime::to_launch_file(draft));
    } else {
        write_file(output, runtime::to_launch_file(draft));
        print(fmt::format("Wrote {}. Its sizes and values are guesses: edit them, then\n  qpulab run {}\n",
                          output.string(), runtime::as_word(output.string())));
    }
    if (report.diagnostics.empty()) return success;
    print_message(format_message({output.string()}, "warning", "no guess ran cleanly, and this one gave:\n"));
    print_message(runtime::to_text(report.diagnostics));
    return report.failed() ? kernel_failed : success;
}

}  // namespace qpulab::cli
