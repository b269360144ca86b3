#include "runtime/simulation.h"

#include <fmt/core.h>

#include "runtime/cpu_timer.h"
#include "runtime/lane_sampler.h"
#include "runtime/launch_checks.h"
#include "runtime/printf.h"
#include "runtime/report/quantities.h"
#include "runtime/vc4c/dispatch.h"

namespace qpulab::runtime {
namespace {

void upload_buffers(PreparedLaunch& launch) {
    emulator::Memory& memory = launch.machine.memory();
    for (const Buffer& buffer : launch.arguments.buffers) {
        launch.addresses.push_back(set_aside(memory, buffer.name, buffer.bytes.size()));
        memory.write(launch.addresses.back(), std::as_bytes(std::span(buffer.bytes)));
    }
}

void load_compiled(PreparedLaunch& launch, const Range& range, std::uint32_t qpus) {
    std::vector<Argument> arguments;
    for (const auto& parameter : launch.arguments.parameters) {
        if (const auto* buffer = std::get_if<BufferIndex>(&parameter)) {
            const auto size = static_cast<std::uint32_t>(launch.arguments.buffers[buffer->index].bytes.size());
            arguments.emplace_back(BufferArgument{launch.addresses[buffer->index], size});
        } else if (const auto* local = std::get_if<LocalArgument>(&parameter)) {
            arguments.emplace_back(*local);
        } else {
            arguments.emplace_back(std::get<Bytes>(parameter));
        }
    }
    const auto load = launch.variant().vc4c ? vc4c::load_kernel : load_kernel;
    launch.dispatch = load(launch.machine.memory(), launch.kernel, range, arguments, qpus);
}

void load_assembled(PreparedLaunch& launch) {
    std::vector<std::vector<std::uint32_t>> uniforms;
    for (const auto& stream : launch.arguments.uniforms) {
        std::vector<std::uint32_t>& words = uniforms.emplace_back();
        for (const auto& word : stream) {
            const auto* buffer = std::get_if<BufferIndex>(&word);
            words.push_back(buffer != nullptr ? launch.addresses[buffer->index] : std::get<std::uint32_t>(word));
        }
    }
    launch.dispatch = load_code(launch.machine.memory(), launch.variant().code, uniforms);
}

void check_expectations(const Arguments& arguments, Report& report) {
    for (const Expectation& expectation : arguments.expectations) {
        const Buffer& buffer = arguments.buffers[expectation.buffer];
        if (const auto difference = describe_difference(buffer, expectation.bytes, expectation.tolerance)) {
            report.diagnostics.push_back(
                {.kind = "wrong-result", .message = *difference, .source = expectation.position});
        } else {
            report.matched.push_back(buffer.name);
        }
    }
}

void add_printed(const PreparedLaunch& launch, Report& report) {
    Printed printed = read_printed(launch.machine.memory(), launch.dispatch);
    report.printed = std::move(printed.text);
    if (!printed.is_cut_short) return;
    report.diagnostics.push_back({.severity = emulator::Severity::warning,
                                  .kind = "printf-limit",
                                  .message = "printf's buffer was full, so the output is cut short"});
}

}  // namespace

std::string shape_of(const Dispatch& dispatch) {
    if (!dispatch.plan) return count_of(dispatch.uniforms.size(), "program");
    const Range& range = dispatch.plan->range;
    if (volume(range.global) == 1) return "1 work-item";
    std::string shape = format_extent(range.global, range.dimensions) + " work-items";
    if (dispatch.plan->tiling != isa::Tiling::groups) return shape;
    return fmt::format("{} in groups of {}", shape, format_extent(*range.local, range.dimensions));
}

void keep_checkable_variants(isa::Kernel& kernel) {
    std::erase_if(kernel.variants, [](const isa::Variant& variant) { return variant.guard.local_in_vpm; });
}

std::optional<std::string> why_unlaunchable(const isa::Kernel& kernel, const Range& range, std::uint32_t qpus) {
    if (kernel.variants.front().vc4c) return vc4c::launch_fault(kernel, range, qpus);
    return launch_fault(kernel, range, {}, qpus);
}

PreparedLaunch prepare_launch(isa::Kernel kernel, Arguments arguments, const std::optional<Range>& range,
                              std::uint32_t qpus, const SimulationOptions& options) {
    PreparedLaunch launch{.machine = emulator::Machine(options.board, options.machine()),
                          .timed = options.timed,
                          .check = options.check,
                          .jitter = options.jitter,
                          .on_progress = options.on_progress,
                          .kernel = std::move(kernel),
                          .arguments = std::move(arguments)};
    upload_buffers(launch);
    range ? load_compiled(launch, *range, qpus) : load_assembled(launch);
    launch.dispatch.start(launch.machine);
    return launch;
}

RunResult finish_launch(PreparedLaunch launch) {
    const CpuTimer timer;
    std::optional<LaunchChecks> checks;
    if (launch.check) checks.emplace(launch);
    WatchedRun run(launch.machine, launch.on_progress,
                   [&] { return share_done(launch.machine, launch.variant(), launch.dispatch); });
    const auto lanes_in_mask = run_sampling_lanes(run, launch.variant(), launch.dispatch);
    for (std::size_t round = 1;
         round < launch.dispatch.rounds() && launch.machine.status() == emulator::Status::finished; ++round) {
        launch.dispatch.start(launch.machine, round);
        run.run_until();
    }
    if (checks) checks->finish();
    const double simulate_seconds = timer.seconds();

    Report report = make_report(launch.machine, launch.variant(), launch.dispatch.code);
    if (run.is_interrupted()) add_interruption(report, launch.machine, launch.variant().debug, launch.dispatch.code);
    report.kernel = launch.kernel.name;
    report.shape = shape_of(launch.dispatch);
    report.timed = launch.timed;
    report.jitter = launch.jitter;
    report.lanes_in_mask = lanes_in_mask;
    report.simulate_seconds = simulate_seconds;
    add_printed(launch, report);

    std::vector<Buffer>& buffers = launch.arguments.buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        launch.machine.memory().read(launch.addresses[i], std::as_writable_bytes(std::span(buffers[i].bytes)));
    }
    if (launch.machine.status() == emulator::Status::finished) check_expectations(launch.arguments, report);
    return {.report = std::move(report), .buffers = std::move(buffers)};
}

}  // namespace qpulab::runtime
