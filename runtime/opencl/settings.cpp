#include "runtime/opencl/settings.h"

#include <fmt/core.h>

#include <cstdlib>

#include "runtime/opencl/heap.h"
#include "runtime/words.h"
#include "support/error.h"
#include "support/files.h"

namespace qpulab::opencl {
namespace {

/// Calls `use` with the variable's value, unless it is unset or empty.
void read_variable(const char* name, const auto& use) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == 0) return;
    try {
        use(std::string_view(value));
    } catch (const InputError& error) {
        throw InputError(InputError::Formatted{fmt::format("{}={}: {}", name, value, error.what())});
    }
}

std::uint64_t whole_number(std::string_view text, std::uint64_t least, std::uint64_t most) {
    const auto number = runtime::parse_decimal<std::uint64_t>(text);
    if (!number || *number < least || *number > most)
        throw InputError(fmt::format("expected a whole number from {} to {}", least, most));
    return *number;
}

bool is_switched_on(std::string_view text) { return whole_number(text, 0, 1) == 1; }

}  // namespace

Settings read_settings() {
    Settings settings;
    runtime::SimulationOptions& simulation = settings.simulation;
    read_variable("QPULAB_BOARD", [&](auto text) { simulation.board = emulator::find_board(text); });
    read_variable("QPULAB_CHECK", [&](auto text) { simulation.check = is_switched_on(text); });
    read_variable("QPULAB_JITTER", [&](auto text) { simulation.jitter = whole_number(text, 0, UINT32_MAX); });
    read_variable("QPULAB_MAX_CYCLES", [&](auto text) { simulation.max_cycles = whole_number(text, 1, INT64_MAX); });
    read_variable("QPULAB_GPU_MEM",
                  [&](auto text) { settings.memory_bytes = whole_number(text, 2, Heap::most_bytes >> 20) << 20; });
    read_variable("QPULAB_REPORT", [&](auto text) { settings.reports = is_switched_on(text); });
    read_variable("QPULAB_CAPTURE_KERNEL", [&](auto text) { settings.captured_kernel = text; });
    read_variable("QPULAB_CAPTURE", [&](auto text) {
        create_folder(text);
        settings.capture_folder = std::filesystem::absolute(text);
    });
    return settings;
}

}  // namespace qpulab::opencl
