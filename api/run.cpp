#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/binding.h"
#include "api/contents.h"
#include "api/public_errors.h"
#include "api/report.h"
#include "runtime/simulation.h"
#include "runtime/vc4c/signature.h"
#include "support/spelling.h"

namespace qpulab::api {
namespace {

runtime::SimulationOptions options_of(const Simulation& simulation) {
    const unsigned qpus = simulation.qpus.value_or(runtime::max_qpus);
    if (qpus < 1 || qpus > runtime::max_qpus)
        throw InputError(fmt::format("'qpus' must be from 1 to {}, not {}", runtime::max_qpus, qpus));
    runtime::SimulationOptions options{.board = emulator::find_board(simulation.board),
                                       .qpus = qpus,
                                       .timed = !simulation.untimed,
                                       .check = simulation.check,
                                       .jitter = simulation.jitter};
    if (simulation.max_cycles) options.max_cycles = std::min<std::uint64_t>(*simulation.max_cycles, INT64_MAX);
    return options;
}

const isa::Kernel& find_kernel(const isa::Program& program, const std::string& name) {
    std::vector<std::string> names;
    for (const isa::Kernel& kernel : program.kernels) {
        if (name.empty() ? program.kernels.size() == 1 : kernel.name == name) return kernel;
        names.push_back(kernel.name);
    }
    if (names.empty()) throw InputError("the program has no kernel");
    throw InputError(name.empty() ? "there are several kernels, so name one with 'kernel'"
                                  : unknown_name("kernel", name, names));
}

runtime::Range range_of(const Launch& launch) {
    const std::size_t dimensions = launch.global.values.size();
    if (dimensions < 1 || dimensions > 3) throw InputError("'global' must have one to three dimensions");
    const auto extent_of = [&](std::string_view key, const std::vector<std::int64_t>& sizes, std::uint32_t least) {
        if (sizes.size() != dimensions)
            throw InputError(fmt::format("'{}' must have as many dimensions as 'global', {}", key, dimensions));
        isa::Extent extent{least, least, least};
        for (std::size_t d = 0; d < dimensions; ++d) {
            if (sizes[d] < least || std::cmp_greater(sizes[d], runtime::max_work_items)) {
                throw InputError(
                    fmt::format("'{}' must be from {} to {}, not {}", key, least, runtime::max_work_items, sizes[d]));
            }
            extent.at(d) = sizes[d];
        }
        return extent;
    };
    runtime::Range range{.dimensions = static_cast<std::uint32_t>(dimensions),
                         .global = extent_of("global", launch.global.values, 1)};
    if (!launch.local.values.empty()) range.local = extent_of("local", launch.local.values, 1);
    if (!launch.offset.values.empty()) range.offset = extent_of("offset", launch.offset.values, 0);
    if (const auto fault = runtime::range_fault(range)) throw InputError(*fault);
    return range;
}

Report simulate(isa::Kernel kernel, Binding& binding, const std::optional<runtime::Range>& range,
                const runtime::SimulationOptions& options) {
    runtime::RunResult result = runtime::finish_launch(
        runtime::prepare_launch(std::move(kernel), binding.take_arguments(), range, *options.qpus, options));
    for (const std::string& name : binding.write_back(result.buffers)) {
        result.report.diagnostics.push_back(
            {.kind = "wrong-result",
             .message = fmt::format("the kernel changed '{}', which was given as const", name)});
    }
    return public_report(result.report);
}

Report run_assembly(isa::Kernel kernel, const Launch& launch, const runtime::SimulationOptions& options) {
    if (!launch.global.values.empty() || !launch.local.values.empty() || !launch.offset.values.empty() ||
        !launch.arguments.empty())
        throw InputError("assembly has no range and no arguments: give it 'uniforms'");
    if (launch.uniforms.size() > *options.qpus)
        throw InputError(
            fmt::format("there are {} lists of uniforms for {} QPUs", launch.uniforms.size(), *options.qpus));
    Binding binding(launch.uniforms);
    return simulate(std::move(kernel), binding, std::nullopt, options);
}

Report run_kernel(const Program::Contents& contents, isa::Kernel kernel, const Launch& launch,
                  const runtime::SimulationOptions& options) {
    if (!launch.uniforms.empty()) throw InputError("'uniforms' is for assembly; a compiled kernel takes 'arguments'");
    if (kernel.variants.front().vc4c) runtime::vc4c::complete_signature(kernel, [] { return std::nullopt; }, "");
    const runtime::Range range = range_of(launch);
    Binding binding(kernel, launch.arguments);
    if (contents.specialise) {
        kernel = contents.specialise(kernel.name, {.local_size = range.local,
                                                   .distinct_buffers = binding.are_distinct(),
                                                   .range = runtime::guard_for(range)});
    }
    if (options.check) runtime::keep_checkable_variants(kernel);
    if (kernel.variants.empty()) throw InputError("'check' needs a variant that keeps local memory out of the VPM");
    if (const auto fault = runtime::why_unlaunchable(kernel, range, *options.qpus)) throw InputError(*fault);
    return simulate(std::move(kernel), binding, range, options);
}

}  // namespace
}  // namespace qpulab::api

qpulab::Report qpulab::v1::run(const Program& program, const Launch& launch, const Simulation& simulation) {
    return api::with_public_errors([&] {
        const runtime::SimulationOptions options = api::options_of(simulation);
        const isa::Kernel& kernel = api::find_kernel(program.contents().program, launch.kernel);
        return kernel.variants.front().tiling == isa::Tiling::none
                   ? api::run_assembly(kernel, launch, options)
                   : api::run_kernel(program.contents(), kernel, launch, options);
    });
}
