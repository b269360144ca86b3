#include "runtime/opencl/launch_capture.h"

#include <fmt/core.h>

#include <cerrno>

#include "runtime/capture/capture_file.h"
#include "runtime/opencl/device.h"
#include "runtime/opencl/launch_folder.h"
#include "support/error.h"
#include "support/files.h"

namespace qpulab::opencl {
namespace {

using runtime::Action;

runtime::Capture capture_of(const std::string& kernel, const emulator::Memory& memory,
                            const runtime::Dispatch& dispatch) {
    const runtime::SimulationOptions& simulation = the_device().settings.simulation;
    runtime::Capture capture{kernel, simulation.board, simulation.machine()};
    std::vector<Action>& actions = capture.actions;
    for (const emulator::Region& region : memory.regions()) {
        std::string bytes(region.size, 0);
        memory.read(region.start, std::as_writable_bytes(std::span(bytes)));
        bytes.erase(bytes.find_last_not_of('\0') + 1);
        actions.push_back({Action::Kind::allocate, region.start, region.size, region.name});
        actions.push_back({Action::Kind::write_memory, region.start, 0, std::move(bytes)});
    }
    actions.push_back({Action::Kind::begin_launch});
    actions.push_back({Action::Kind::clear_caches});
    for (const emulator::Address uniforms : dispatch.uniforms)
        actions.push_back({Action::Kind::queue, dispatch.code, uniforms});
    actions.push_back({Action::Kind::run, 0, emulator::never});
    actions.push_back({Action::Kind::end_launch, static_cast<std::uint32_t>(runtime::Route::mailbox)});
    return capture;
}

/// Returns how many bytes it wrote. Throws InputError, and writes nothing, if they would be more than `room`.
std::uint64_t write_capture(const std::filesystem::path& stem, const std::string& capture, const Files& folder,
                            std::uint64_t room) {
    std::uint64_t bytes = capture.size();
    for (const auto& [name, contents] : folder) bytes += contents.size();
    if (bytes > room) throw InputError("the captures would pass 1 GiB; QPULAB_CAPTURE_KERNEL picks one kernel");
    write_file(stem.string() + std::string(runtime::capture_extension), capture);
    if (!folder.empty()) create_folder(stem);
    for (const auto& [name, contents] : folder) write_file(stem / name, contents);
    return bytes;
}

}  // namespace

void capture_if_asked(const Launch& launch, const emulator::Memory& memory, const runtime::Dispatch& dispatch) {
    static unsigned launches = 0;
    static std::uint64_t room = max_file_bytes;
    const Settings& settings = the_device().settings;
    const std::string& kernel = launch.code->kernel.name;
    ++launches;
    if (!settings.capture_folder || room == 0 || settings.captured_kernel.value_or(kernel) != kernel) return;
    const std::string stem = fmt::format("{}-{:04}-{}", program_invocation_short_name, launches, kernel);
    try {
        room -= write_capture(*settings.capture_folder / stem, to_capture_file(capture_of(kernel, memory, dispatch)),
                              launch_folder_for(launch), room);
    } catch (const InputError& error) {
        room = 0;
        tell_user(fmt::format("launch {} and those after it are not captured: {}", launches, error.what()));
    }
}

}  // namespace qpulab::opencl
