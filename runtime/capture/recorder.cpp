#include "runtime/capture/recorder.h"

#include <algorithm>
#include <cstring>

namespace qpulab::runtime {

Recorder::Recorder(std::string program, const emulator::Board& board, const emulator::MachineOptions& options,
                   std::size_t size_limit)
    : capture_{std::move(program), board, options}, room_(size_limit) {
    room_ -= std::min(room_, to_capture_file(capture_).size());
}

void Recorder::record(const Action& action) {
    if (action.kind == Action::Kind::release) copies_.erase(emulator::physical(action.address));
    append(action);
}

void Recorder::record_run(emulator::Cycle clocks, const emulator::Memory& memory) {
    append({.kind = Action::Kind::run, .value = clocks});
    compare(memory, false);
}

void Recorder::record_host_writes(const emulator::Memory& memory) { compare(memory, true); }

void Recorder::append(Action action) {
    std::vector<Action>& actions = capture_.actions;
    if (full_) return;
    if (stored_size(action) > room_) {
        full_ = true;
        copies_.clear();
        while (!actions.empty() && actions.back().kind != Action::Kind::end_launch) actions.pop_back();
        return;
    }
    Action* last = !actions.empty() && actions.back().kind == action.kind ? &actions.back() : nullptr;
    if (last != nullptr && action.kind == Action::Kind::idle) {
        last->value += action.value;
    } else if (last != nullptr && action.kind == Action::Kind::write_memory &&
               last->address + last->bytes.size() == action.address) {
        last->bytes += action.bytes;
        room_ -= action.bytes.size();
    } else {
        room_ -= stored_size(action);
        actions.push_back(std::move(action));
    }
}

void Recorder::compare(const emulator::Memory& memory, bool by_host) {
    for (const emulator::Region& region : memory.regions()) {
        if (full_) return;
        std::string& copy = copies_[region.start];
        copy.resize(region.size);
        for (std::uint32_t offset = 0; offset < region.size && !full_;) {
            const emulator::Address address = region.start + offset;
            const std::uint32_t within = address % emulator::line_bytes;
            const std::string_view line(reinterpret_cast<const char*>(memory.line(address)) + within,
                                        std::min(emulator::line_bytes - within, region.size - offset));
            if (line != std::string_view(&copy[offset], line.size())) {
                line.copy(&copy[offset], line.size());
                if (by_host)
                    append({.kind = Action::Kind::write_memory, .address = address, .bytes = std::string(line)});
            }
            offset += line.size();
        }
    }
}

}  // namespace qpulab::runtime
