#include "runtime/bisect.h"

#include <algorithm>
#include <utility>

#include "runtime/load_program.h"

namespace qpulab::runtime {
namespace {

std::optional<std::string> first_error(const Report& report) {
    const auto error = std::ranges::find(report.diagnostics, emulator::Severity::error, &Diagnostic::severity);
    if (error == report.diagnostics.end()) return std::nullopt;
    return error->kind + ": " + error->message;
}

std::optional<std::string> first_difference(const std::vector<Buffer>& buffers, const std::vector<Buffer>& expected,
                                            const Tolerance& tolerance) {
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        if (auto found = describe_difference(buffers[index], expected[index].bytes, tolerance)) return found;
    }
    return std::nullopt;
}

struct Attempt {
    std::vector<Buffer> buffers;
    std::optional<std::string> fault;
};

Attempt attempt(const RunResult& reference, const LaunchFile& launch, const compiler::Options& compilation,
                const SimulationOptions& simulation) {
    try {
        RunResult result = run_launch(launch, compilation, simulation);
        std::optional<std::string> fault = first_error(result.report);
        if (!fault) fault = first_difference(result.buffers, reference.buffers, between_builds);
        return {std::move(result.buffers), std::move(fault)};
    } catch (const std::exception& error) {
        // It compiled without this pass, so the pass is at fault whatever the error blames.
        return {.fault = error.what()};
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
    std::vector<Buffer> previous = reference.buffers;
    for (const compiler::PassDescription& pass : passes) {
        if (bisection.difference) break;
        if (pass.optional) {
            compilation.stop_after = pass.name;
            Attempt next = attempt(reference, launch, compilation, simulation);
            if (next.fault) {
                bisection.difference = next.fault;
                bisection.pass = pass.name;
            } else if (const auto change = first_difference(next.buffers, previous, {})) {
                bisection.small_changes.push_back({std::string(pass.name), *change});
            }
            previous = std::move(next.buffers);
            ++bisection.builds;
        }
        if (pass.name == last) break;
    }
    return bisection;
}

}  // namespace qpulab::runtime
