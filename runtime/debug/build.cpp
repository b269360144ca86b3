#include "runtime/debug/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/pass_manager.h"
#include "runtime/load_program.h"
#include "runtime/profile/subject.h"
#include "runtime/report/instruction_word.h"
#include "support/files.h"

namespace qpulab::debug {
namespace {

void add_other_regions(const emulator::Memory& memory, std::vector<Buffer>& buffers) {
    const isa::DataType word = runtime::builtin_type("uint").value();
    for (const emulator::Region& region : memory.regions()) {
        if (std::ranges::find(buffers, region.start, &Buffer::start) != buffers.end()) continue;
        buffers.push_back({region.name, region.start, region.size, word});
    }
}

std::vector<Pass> passes_of(const compiler::Options& options) {
    const compiler::PassManager manager(options);
    std::vector<Pass> passes;
    for (const compiler::PassDescription& pass : manager.passes()) passes.push_back({pass, manager.is_on(pass)});
    return passes;
}

Build build_launch(const Request& request) {
    const runtime::LaunchFile file = request.launch_file();
    const compiler::Options options = runtime::options_for(file, request.compilation);
    runtime::LoadedProgram loaded = runtime::load_program(file, options);
    runtime::PreparedLaunch launch = runtime::prepare_launch(file, loaded.program, request.simulation);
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
    if (runtime::read_source(file.source)) build.passes = passes_of(options);
    build.launch = std::move(launch);
    return build;
}

Build build_capture(const Request& request) {
    const std::string path = request.path.string();
    const runtime::Capture capture = runtime::parse_capture_file(read_file(path), path);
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

runtime::LaunchFile Request::launch_file() const {
    return launch_text ? runtime::parse_launch_file(*launch_text, path) : runtime::read_launch_file(path);
}

void Request::switch_pass(const std::string& name, bool is_on) {
    auto& asked = is_on ? compilation.enabled_passes : compilation.disabled_passes;
    auto& opposite = is_on ? compilation.disabled_passes : compilation.enabled_passes;
    if (std::erase(opposite, name) == 0) asked.push_back(name);
}

bool Request::is_switched(const std::string& name) const {
    return std::ranges::count(compilation.enabled_passes, name) +
               std::ranges::count(compilation.disabled_passes, name) !=
           0;
}

void Request::forget_switches() {
    compilation.enabled_passes.clear();
    compilation.disabled_passes.clear();
}

void Request::set_level(int level) {
    forget_switches();
    compilation = runtime::with_level_applied(compilation);
    compilation.build_options.push_back(fmt::format("-O{}", level));
}

std::optional<std::filesystem::path> launch_for(const std::filesystem::path& file) {
    if (has_extension(file, {".toml", runtime::capture_extension})) return file;
    std::filesystem::path beside = std::filesystem::path(file).replace_extension(".toml");
    try {
        if (canonical_name(runtime::read_launch_file(beside).source) == canonical_name(file)) return beside;
    } catch (const InputError&) {
        return std::nullopt;
    }
    return std::nullopt;
}

std::optional<std::uint32_t> Build::instruction_at(Address pc) const {
    const std::uint32_t index = (emulator::physical(pc) - code_address) / isa::instruction_bytes;
    return index < variant.code.size() ? std::optional(index) : std::nullopt;
}

std::optional<FileLine> Build::line_at(Address pc) const {
    const auto instruction = instruction_at(pc);
    return instruction ? code.line_of(*instruction) : std::nullopt;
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
