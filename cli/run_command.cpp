#include <filesystem>

#include "cli/commands.h"
#include "runtime/report/json.h"
#include "runtime/report/text.h"
#include "runtime/run.h"

namespace qpulab::cli {
namespace {

runtime::LaunchFile read_launch(const Request& request) {
    const std::filesystem::path extension = std::filesystem::path(request.file).extension();
    if (extension == ".cl" || extension == ".qasm") {
        throw InputError({request.file}, "this is a program; 'run' takes the launch file (.toml) that names it");
    }
    runtime::LaunchFile launch = runtime::read_launch_file(request.file);
    if (request.source) {
        launch.replaced_source = launch.source;
        launch.source = *request.source;
        std::error_code ignored;
        if (!std::filesystem::exists(launch.source, ignored))
            throw InputError({*request.source}, "there is no such file");
    }
    return launch;
}

int print_report(const runtime::Report& report, bool json) {
    print_message(runtime::to_text(report.diagnostics));
    print(json ? runtime::to_json(report) : (report.diagnostics.empty() ? "" : "\n") + runtime::to_text(report));
    return report.failed() ? kernel_failed : success;
}

}  // namespace

int run(const Request& request) {
    const runtime::RunResult result =
        runtime::run_launch(read_launch(request), request.compilation.options(), request.simulation.options());
    print_message(result.warnings);
    if (request.save_folder) runtime::save_buffers(result.buffers, *request.save_folder);
    return print_report(result.report, request.json);
}

}  // namespace qpulab::cli
