#include "runtime/debug/buffer_scalars.h"

#include <span>

namespace qpulab::debug {

std::uint32_t BufferScalars::offset_of(std::size_t index) const {
    return index / components.size() * buffer.element.size + components[index % components.size()].offset;
}

MemoryPlace BufferScalars::place_of(std::size_t index) const {
    return {buffer.name, offset_of(index), runtime::size_of(type_of(index))};
}

std::array<std::uint8_t, 8> BufferScalars::bytes_of(std::size_t index, const emulator::Machine& machine) const {
    std::array<std::uint8_t, 8> bytes{};
    machine.memory().read(buffer.start + offset_of(index),
                          std::as_writable_bytes(std::span(bytes).first(runtime::size_of(type_of(index)))));
    return bytes;
}

runtime::Number BufferScalars::value_of(std::size_t index, const emulator::Machine& machine) const {
    return runtime::load_scalar(bytes_of(index, machine).data(), type_of(index));
}

}  // namespace qpulab::debug
