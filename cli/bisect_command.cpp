#include <fmt/core.h>

#include "cli/commands.h"
#include "runtime/bisect.h"
#include "runtime/file_kinds.h"
#include "runtime/pass_json.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::cli {
namespace {

std::string verdict(const runtime::Bisection& bisection) {
    if (!bisection.difference) {
        return fmt::format("No pass changes the result{}, in {}.\n",
                           bisection.small_changes.empty() ? "" : " by more than that",
                           runtime::count_of(bisection.builds, "build"));
    }
    if (!bisection.pass)
        return fmt::format("The launch fails with every optional pass off:\n  {}\n", *bisection.difference);
    return fmt::format(
        "'{0}' is the first pass to change the result:\n  {1}\nSee what it did with --print-after {0}.\n",
        *bisection.pass, *bisection.difference);
}

std::string describe(const runtime::Bisection& bisection) {
    std::string text;
    for (const auto& [pass, difference] : bisection.small_changes) {
        text += fmt::format("'{}' changes floats, but by no more than rounding might:\n  {}\n", pass, difference);
    }
    return text + verdict(bisection);
}

}  // namespace

int bisect(const Request& request) {
    runtime::refuse_program(request.file, "bisect");
    if (runtime::is_capture(request.file))
        throw InputError({request.file}, "a capture holds finished code, so it has no passes");
    const runtime::Bisection bisection = runtime::bisect(runtime::read_launch_file(request.file),
                                                         request.compilation.options(), request.simulation.options());
    print(request.json ? runtime::to_json(bisection) : describe(bisection));
    return bisection.difference ? kernel_failed : success;
}

}  // namespace qpulab::cli
