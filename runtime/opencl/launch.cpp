#include "runtime/opencl/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "runtime/launch_checks.h"
#include "runtime/opencl/device.h"
#include "runtime/opencl/launch_capture.h"
#include "runtime/printf.h"
#include "runtime/report/text.h"

namespace qpulab::opencl {
namespace {

/// Buffers that overlap make one region, named after them all.
void add_buffer_regions(emulator::Memory& memory, const Launch& launch) {
    std::vector<emulator::Region> regions;
    for (std::size_t i = 0; i < launch.buffers.size(); ++i) {
        if (const auto& buffer = launch.buffers[i]) {
            regions.push_back({launch.code->kernel.parameters[i].name, emulator::physical(buffer->address),
                               static_cast<std::uint32_t>(buffer->size)});
        }
    }
    std::ranges::stable_sort(regions, {}, &emulator::Region::start);
    for (auto next = regions.begin(); next != regions.end();) {
        emulator::Region joined = *next;
        for (++next; next != regions.end() && next->start < joined.start + joined.size; ++next) {
            joined.name += "+" + next->name;
            joined.size = std::max(joined.size, next->start + next->size - joined.start);
        }
        memory.add_region(joined.name, joined.start, joined.size);
    }
}

runtime::Dispatch load(emulator::Memory& memory, const Launch& launch) {
    memory.add_region("the host's buffers", Heap::buffers_start, Heap::buffers_span);
    runtime::Dispatch dispatch =
        runtime::load_kernel(memory, launch.code->kernel, launch.range, launch.arguments, runtime::max_qpus);
    memory.release(Heap::buffers_start);
    add_buffer_regions(memory, launch);
    return dispatch;
}

void simulate(runtime::PreparedLaunch& prepared, const isa::Kernel& kernel) {
    std::optional<runtime::LaunchChecks> checks;
    if (prepared.check) {
        prepared.kernel = kernel;
        checks.emplace(prepared);
    }
    prepared.dispatch.start(prepared.machine);
    prepared.machine.run();
    if (checks) checks->finish();
}

runtime::Report report_of(const runtime::PreparedLaunch& ended, const isa::Kernel& kernel) {
    const runtime::Plan& plan = *ended.dispatch.plan;
    runtime::Report report = runtime::make_report(ended.machine, kernel.variants[plan.variant], ended.dispatch.code);
    report.kernel = kernel.name;
    report.shape = runtime::shape_of(ended.dispatch);
    report.jitter = ended.jitter;
    return report;
}

void show_printed(const Launch& launch, const runtime::PreparedLaunch& ended) {
    const runtime::Printed printed = runtime::read_printed(ended.machine.memory(), ended.dispatch);
    if (printed.text.empty()) return;
    std::fwrite(printed.text.data(), 1, printed.text.size(), stdout);
    std::fflush(stdout);
    if (printed.is_cut_short)
        launch.context->report(fmt::format("kernel '{}' printed more than the buffer holds", launch.code->kernel.name));
}

/// What the host gave is in no file, but what that includes may be.
isa::SourceReader reader_for(const Binary& binary) {
    return [&binary, from_disk = isa::source_from_disk()](const std::string& file, std::uint32_t number) {
        const auto source = std::ranges::find_if(binary.sources, [&](const compiler::Source& given) {
            return file == given.path || file.ends_with("/" + given.path);
        });
        if (source == binary.sources.end()) return from_disk(file, number);
        std::istringstream lines(source->text);
        std::string line;
        while (number != 0 && std::getline(lines, line)) --number;
        return line;
    };
}

void show_diagnostics(const Launch& launch, const runtime::Report& report) {
    if (report.diagnostics.empty() || (!report.failed() && launch.code->has_warned.test_and_set())) return;
    launch.context->report(fmt::format("kernel '{}' {}, over {}:\n{}", report.kernel,
                                       report.failed() ? "failed" : "drew warnings", report.shape,
                                       runtime::to_text(report.diagnostics, reader_for(launch.executable->binary()))));
}

}  // namespace

Cost run(const Launch& launch) {
    const Device& device = the_device();
    const runtime::SimulationOptions& simulation = device.settings.simulation;
    for (const auto& buffer : launch.buffers) {
        if (buffer != nullptr) buffer->copy_to_gpu();
    }
    // What one launch leaves in local and private memory must not reach the next, or a capture would not replay it.
    device.heap.wipe(0, Heap::buffers_start);
    runtime::PreparedLaunch prepared{.machine = {simulation.board, simulation.machine(), device.heap.view()},
                                     .check = simulation.check,
                                     .jitter = simulation.jitter};
    prepared.dispatch = load(prepared.machine.memory(), launch);
    capture_if_asked(launch, prepared.machine.memory(), prepared.dispatch);
    simulate(prepared, launch.code->kernel);
    for (const auto& buffer : launch.buffers) {
        if (buffer != nullptr) buffer->copy_from_gpu();
    }

    show_printed(launch, prepared);
    const runtime::Report report = report_of(prepared, launch.code->kernel);
    if (device.settings.reports) tell_user(runtime::to_text(report));
    show_diagnostics(launch, report);
    return {report.launch_seconds, report.seconds(), report.failed() ? CL_OUT_OF_RESOURCES : CL_COMPLETE};
}

}  // namespace qpulab::opencl
