#include "runtime/profile/what_if.h"

#include <algorithm>
#include <cstring>

namespace qpulab::profile {
namespace {

bool hold_the_same(const emulator::Memory& one, const emulator::Memory& other, const emulator::Region& buffer) {
    for (Address line = buffer.start & ~(emulator::line_bytes - 1); line < buffer.start + buffer.size;
         line += emulator::line_bytes) {
        if (std::memcmp(one.line(line), other.line(line), emulator::line_bytes) != 0) return false;
    }
    return true;
}

}  // namespace

std::vector<WhatIf> ask_what_if(const Subject& subject, const emulator::Machine& real) {
    // With no mutex to exclude the others, a QPU can wait for ever for a change that has been overwritten.
    const Cycle patience = 2 * real.results().cycles;
    const auto ask = [&](std::string_view name, std::string_view description, const emulator::Ideals& ideals) {
        const emulator::Machine machine = subject.run({.ideals = ideals, .most_cycles = patience});
        if (machine.status() != emulator::Status::finished) return WhatIf{name, description};
        return WhatIf{name, description, machine.results().cycles,
                      std::ranges::all_of(subject.buffers, [&](const auto& buffer) {
                          return hold_the_same(machine.memory(), real.memory(), buffer);
                      })};
    };
    return {ask("perfect_caches", "perfect caches", {.caches = true}), ask("free_dma", "free DMA", {.dma = true}),
            ask("free_mutex", "a free mutex", {.mutex = true}),
            ask("all", "all three", {.caches = true, .dma = true, .mutex = true})};
}

}  // namespace qpulab::profile
