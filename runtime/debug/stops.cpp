#include "runtime/debug/stops.h"

#include <fmt/core.h>

#include <filesystem>

#include "runtime/debug/build.h"
#include "runtime/profile/register_use.h"

namespace qpulab::debug {
namespace {

std::string describe_memory(const MemoryPlace& place, const Build& build) {
    const Buffer* buffer = build.buffer_named(place.buffer);
    const std::uint32_t stride = buffer == nullptr ? 0 : buffer->element.size;
    if (stride != 0 && place.offset == 0 && place.size == buffer->size) return place.buffer;
    if (stride != 0 && place.offset % stride + place.size <= stride) {
        std::string element = fmt::format("{}[{}]", place.buffer, place.offset / stride);
        if (place.size == stride) return element;
        for (const auto& [offset, type, path] : runtime::components_of(buffer->element)) {
            if (offset == place.offset % stride && runtime::size_of(type) == place.size) return element + path;
        }
    }
    return fmt::format("bytes {} to {} of {}", place.offset, place.offset + place.size - 1, place.buffer);
}

}  // namespace

std::string describe(const DataPlace& place, const Build& build) {
    if (const auto* held = std::get_if<RegisterPlace>(&place)) {
        return fmt::format("{}{}{} of QPU {}", held->variable.empty() ? "" : held->variable + " in ",
                           held->lane ? fmt::format("lane {} of ", *held->lane) : "", profile::name_of(held->storage),
                           held->qpu);
    }
    if (const auto* word = std::get_if<VpmPlace>(&place)) {
        return fmt::format("{}VPM row {}", word->column ? fmt::format("column {} of ", *word->column) : "", word->row);
    }
    return describe_memory(std::get<MemoryPlace>(place), build);
}

std::string describe(const CodePlace& place) {
    if (const auto* line = std::get_if<FileLine>(&place)) {
        return fmt::format("{}:{}", std::filesystem::path(line->file).filename().string(), line->line);
    }
    return fmt::format("address {:04x}", std::get<std::uint32_t>(place) * isa::instruction_bytes);
}

}  // namespace qpulab::debug
