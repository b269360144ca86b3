#include "runtime/debug/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/load_program.h"
#include "runtime/profile/subject.h"
#include "runtime/report/instruction_word.h"

namespace qpulab::debug {
namespace {

void add_other_regions(const emulator::Memory& memory, std::vector<Buffer>& buffers) {
    const isa::DataType word = runtime::builtin_type("uint").value();
    for (const emulator::Region& region : memory.regions()) {
        if (std::ranges::find(buffers, region.start, &Buffer::start) != buffers.end()) continue;
        buffers.push_back({region.name, region.start, region.size, word});
    }
}

Build build_launch(const Request& request) {
    const runtime::LaunchFile file = request.launch_file();
    const compiler::Options options = runtime::options_for(file, request.compilation);
    runtime::LoadedProgram loaded = runtime::load_program(file, options);
    runtime::PreparedLaunch launch = runtime::prepare_launch(file, loaded.program, request.simulation.options());
    Build build{.request = request,
                .name = launch.kernel.name,
                .warnings = std::move(loaded.warnings),
                .variant = launch.variant(),
                .code_address = emulator::physical(launch.dispatch.code),
                .code = CodeMap(launch.variant()),
                .start = Playback(launch),
                .level = options.level};
    for (std::size_t index = 0; index < launch.addresses.size(); ++index) {
        const auto& [name, element, bytes] = launch.arguments.buffers[index];
        build.buffers.push_back(
            {name, emulator::physical(launch.addresses[index]), static_cast<std::uint32_t>(bytes.size()), element});
    }
    if (runtime::read_source(file.source)) build.passes = compiler::describe_passes(options);
    build.launch = std::move(launch);
    return build;
}

Build build_capture(const Request& request) {
    const std::string path = request.path.string();
    const runtime::Capture capture = runtime::read_capture(path, request.simulation);
    const std::size_t launches = capture.launch_count();
    if (request.captured_launch < 1 || request.captured_launch > launches) {
        throw InputError({path},
                         fmt::format("there is no launch {}: the capture has {}", request.captured_launch, launches));
    }
    Playback start(capture, request.captured_launch);
    profile::Subject subject = profile::subject_of(capture, request.captured_launch);
    // A subject has only the instructions that were reached.
    for (std::size_t at = 0; at < subject.variant.code.size(); ++at) {
        if (subject.variant.code[at] != isa::nop_word) continue;
        subject.variant.code[at] =
            runtime::instruction_word(start.machine().memory(), subject.code + at * isa::instruction_bytes);
    }
    return {.request = request,
            .name = capture.program,
            .captured_launches = launches,
            .variant = subject.variant,
            .code_address = subject.code,
            .code = CodeMap(subject.variant),
            .start = std::move(start)};
}

}  // namespace

std::optional<std::uint32_t> Build::instruction_at(Address pc) const {
    const std::uint32_t index = (emulator::physical(pc) - code_address) / isa::instruction_bytes;
    return index < variant.code.size() ? std::optional(index) : std::nullopt;
}

std::optional<FileLine> Build::line_at(Address pc) const {
    const auto instruction = instruction_at(pc);
    return instruction ? code.line_of(*instruction) : std::nullopt;
}

const Buffer* Build::buffer_named(const std::string& wanted) const {
    const auto found = std::ranges::find(buffers, wanted, &Buffer::name);
    return found == buffers.end() ? nullptr : &*found;
}

runtime::Report Build::report_at(const Playback& moment) const {
    runtime::Report report = runtime::make_report(moment.machine(), variant, code_address);
    for (runtime::Diagnostic& diagnostic : report.diagnostics) diagnostic.cycle = moment.since_start(diagnostic.cycle);
    return report;
}

std::shared_ptr<const Build> make_build(const Request& request) {
    auto build = std::make_shared<Build>(request.is_capture() ? build_capture(request) : build_launch(request));
    add_other_regions(build->start.machine().memory(), build->buffers);
    return build;
}

}  // namespace qpulab::debug
