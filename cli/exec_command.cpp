#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/installation.h"
#include "runtime/board/exec.h"
#include "runtime/report/json.h"
#include "runtime/report/text.h"

namespace qpulab::cli {

int exec(const Request& request) {
    if (request.program.empty()) throw InputError("name a program to run: qpulab exec -- PROGRAM [ARGUMENT...]");
    const board::ExecResult result = board::exec({
        .words = request.program,
        .simulation = request.simulation.options(),
        .libraries = private_libraries(),
        .capture_folder = request.capture_folder,
        .output_to_standard_error = request.json,
        .on_diagnostic = [](const runtime::Diagnostic& diagnostic) { print_message(runtime::to_text({diagnostic})); },
    });
    if (result.capture) print_message(fmt::format("The capture is in {}\n", result.capture->string()));
    if (request.capture_folder && !result.capture) print_message("There is no launch to capture.\n");
    if (request.json) print(runtime::to_json(result.report));
    if (request.report) print_message('\n' + runtime::to_text(result.report));
    return result.status == 0 && result.report.failed() ? kernel_failed : result.status;
}

}  // namespace qpulab::cli
