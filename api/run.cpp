#include <fmt/core.h>

#include <algorithm>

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
    if (simulation.qpus < 1 || simulation.qpus > runtime::max_qpus)
        throw InputError(fmt::format("'qpus' must be from 1 to {}, not {}", runtime::max_qpus, simulation.qpus));
    runtime::SimulationOptions options{.board = emulator::find_board(simulation.board),
                                       .qpus = simulation.qpus,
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
    const std::size_t dimensions = launch.global.size();
    if (dimensions < 1 || dimensions > 3) throw InputError("'global' must have one to three dimensions");
    const auto extent_of = [&](std::string_view key, const std::vector<std::size_t>& sizes, std::uint32_t least) {
        if (sizes.size() != dimensions)
            throw InputError(fmt::format("'{}' must have as many dimensions as 'global', {}", key, dimensions));
        isa::Extent extent{least, least, least};
        for (std::size_t d = 0; d < dimensions; ++d) {
            if (sizes[d] < least || sizes[d] > runtime::max_work_items) {
                throw InputError(
                    fmt::format("'{}' must be from {} to {}, not {}", key, least, runtime::max_work_items, sizes[d]));
            }
            extent.at(d) = sizes[d];
        }
        return extent;
    };
    runtime::Range range{.dimensions = static_cast<std::uint32_t>(dimensions),
                         .global = extent_of("global", launch.global, 1)};
    if (!launch.local.empty()) range.local = extent_of("local", launch.local, 1);
    if (!launch.offset.empty()) range.offset = extent_of("offset", launch.offset, 0);
    if (const auto fault = runtime::range_fault(range)) throw InputError(*fault);
    return range;
}

Report simulate(isa::Kernel kernel, Binding& binding, const std::optional<runtime::Range>& range,
                const runtime::SimulationOptions& options) {
    const runtime::RunResult result = runtime::finish_launch(
        runtime::prepare_launch(std::move(kernel), binding.take_arguments(), range, *options.qpus, options));
    binding.write_back(result.buffers);
    return public_report(result.report);
}

Report run_assembly(isa::Kernel kernel, const Launch& launch, const runtime::SimulationOptions& options) {
    if (!launch.global.empty() || !launch.local.empty() || !launch.offset.empty() || !launch.arguments.empty())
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
