#include "runtime/bisect.h"

#include <algorithm>
#include <utility>

#include "runtime/load_program.h"

namespace qpulab::runtime {
namespace {

constexpr Tolerance rounding{.absolute = 1e-3, .relative = 1e-3, .floats_only = true};

std::optional<std::string> first_error(const Report& report) {
    const auto error = std::ranges::find(report.diagnostics, emulator::Severity::error, &Diagnostic::severity);
    if (error == report.diagnostics.end()) return std::nullopt;
    return error->kind + ": " + error->message;
}

std::optional<std::string> difference_from(const RunResult& reference, const LaunchFile& launch,
                                           const compiler::Options& compilation, const SimulationOptions& simulation) {
    try {
        const RunResult result = run_launch(launch, compilation, simulation);
        if (auto error = first_error(result.report)) return error;
        for (std::size_t index = 0; index < result.buffers.size(); ++index) {
            if (auto found = describe_difference(result.buffers[index], reference.buffers[index].bytes, rounding))
                return found;
        }
        return std::nullopt;
    } catch (const std::exception& error) {
        // It compiled without this pass, so the pass is at fault whatever the error blames.
        return error.what();
    }
}

}  // namespace

Bisection bisect(const LaunchFile& launch, compiler::Options compilation, SimulationOptions simulation) {
    if (!read_source(launch.source))
        launch.fail_at("source", "only OpenCL C, LLVM IR and machine IR go through passes");
    const std::vector<compiler::PassDescription> passes = compiler::describe_passes(compilation);
    const std::optional<std::string> last = std::exchange(compilation.stop_after, std::string(passes.front().name));
    const RunResult reference = run_launch(launch, compilation, simulation);
    Bisection bisection{.builds = 1, .difference = first_error(reference.report)};

    // A pass that makes a loop endless should not cost the whole of the usual limit.
    constexpr emulator::Cycle patience = 100;
    simulation.max_cycles = std::min(simulation.max_cycles, patience * reference.report.results.cycles);
    for (const compiler::PassDescription& pass : passes) {
        if (bisection.difference) break;
        if (pass.optional) {
            compilation.stop_after = pass.name;
            bisection.difference = difference_from(reference, launch, compilation, simulation);
            if (bisection.difference) bisection.pass = pass.name;
            ++bisection.builds;
        }
        if (pass.name == last) break;
    }
    return bisection;
}

}  // namespace qpulab::runtime
