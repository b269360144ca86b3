#include "runtime/debug/triggers.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/observer.h"
#include "runtime/profile/register_use.h"
#include "support/error.h"

namespace qpulab::debug {
namespace {

using emulator::Direction;
using emulator::Site;

bool writes(const isa::Instruction& instruction, const emulator::Registers& registers, const RegisterPlace& place) {
    const unsigned number = profile::register_number(place.storage).value();
    if (number == profile::r4_number && isa::loads_r4(instruction)) return true;
    if (instruction.is_branch() && !registers.holds(instruction.branch_condition)) return false;
    const unsigned lanes = place.lane ? 1U << *place.lane : emulator::all_lanes;
    return std::ranges::any_of(isa::writes_of(instruction), [&](const isa::Write& write) {
        return profile::written_by(write).test(number) && (registers.lanes_where(write.condition) & lanes) != 0;
    });
}

bool touches(const emulator::VpmRun& run, const VpmPlace& place) {
    for (unsigned word = 0; word < std::min(run.words, lane_count); ++word) {
        if (run.row(word) == place.row && run.column(word) == place.column.value_or(run.column(word))) return true;
    }
    return false;
}

class EventCollector : public emulator::Observer {
public:
    EventCollector(const Playback& playback, const std::vector<Trigger>& triggers, const Build& build)
        : playback_(playback), triggers_(triggers), build_(build) {}

    [[nodiscard]] bool follows_instructions() const override {
        return std::ranges::any_of(triggers_, [](const Trigger& trigger) {
            return !trigger.written || std::holds_alternative<RegisterPlace>(*trigger.written);
        });
    }

    void issuing(const Site& site, const isa::Instruction& instruction, const emulator::Registers& registers) override {
        const std::size_t index = (site.pc - build_.code_address) / isa::instruction_bytes;
        fire_where(site, [&](const Trigger& trigger) {
            const std::vector<bool>& wanted = trigger.instructions;
            if (!trigger.written) return wanted.empty() || (index < wanted.size() && wanted[index]);
            const auto* place = std::get_if<RegisterPlace>(&*trigger.written);
            return place != nullptr && writes(instruction, registers, *place);
        });
    }

    void ended_program(const Site& site) override {
        fire_where(site, [](const Trigger& trigger) { return trigger.fires_at_thread_end; }, true);
    }

    void using_vector(const Site& site, const isa::VpmSetup& setup, Direction direction) override {
        if (direction == Direction::read) return;
        fire_for_writes<VpmPlace>(site,
                                  [&](const VpmPlace& place) { return touches(emulator::words_of(setup), place); });
    }

    void started_transfer(const Site& site, const emulator::Transfer& transfer, Cycle /*done*/) override {
        const auto in_any_row = [&](auto holds) {
            for (unsigned row = 0; row < transfer.rows(); ++row) {
                if (holds(row)) return true;
            }
            return false;
        };
        if (transfer.direction() == Direction::read) {
            return fire_for_writes<VpmPlace>(site, [&](const VpmPlace& place) {
                return in_any_row([&](unsigned row) { return touches(transfer.words(row), place); });
            });
        }
        fire_for_writes<MemoryPlace>(site, [&](const MemoryPlace& place) {
            const Address first = build_.buffer_named(place.buffer)->start + place.offset;
            return in_any_row([&](unsigned row) {
                const Address start = emulator::physical(transfer.address(row));
                return start < first + place.size && first < start + transfer.row_bytes();
            });
        });
    }

    std::vector<Event> events;

private:
    void fire_where(const Site& site, auto fires, bool is_thread_end = false) {
        for (const Trigger& trigger : triggers_) {
            if (trigger.qpu.value_or(site.qpu) != site.qpu || !fires(trigger)) continue;
            events.push_back({{playback_.since_start(site.now), site.qpu}, &trigger, is_thread_end});
        }
    }

    template <typename Place>
    void fire_for_writes(const Site& site, auto is_written) {
        fire_where(site, [&](const Trigger& trigger) {
            const Place* place = trigger.written ? std::get_if<Place>(&*trigger.written) : nullptr;
            return place != nullptr && is_written(*place);
        });
    }

    const Playback& playback_;
    const std::vector<Trigger>& triggers_;
    const Build& build_;
};

std::vector<std::uint32_t> instructions_for(const CodePlace& place, const Condition& condition, const Build& build) {
    std::vector<std::uint32_t> found;
    const auto is_readable = [&](std::uint32_t instruction) { return condition.is_readable_at(instruction); };
    if (const auto* instruction = std::get_if<std::uint32_t>(&place)) {
        if (*instruction >= build.variant.code.size()) throw InputError("the code has no such instruction");
        if (is_readable(*instruction)) found = {*instruction};
    } else if (const auto line = build.code.line_with_code(std::get<FileLine>(place))) {
        found = build.code.beginnings_of(*line, is_readable);
    } else {
        throw InputError("there is no code for this line, nor for any after it");
    }
    if (found.empty()) throw InputError("a variable of the condition is not kept here; -O0 keeps more");
    return found;
}

}  // namespace

Trigger trigger_for(const Breakpoint& breakpoint, const Build& build) {
    Trigger trigger{.reason = Stop::Reason::breakpoint,
                    .subject = describe(breakpoint.place),
                    .instructions = std::vector<bool>(build.variant.code.size()),
                    .condition = Condition(breakpoint.condition, build),
                    .wants_active_lane = std::holds_alternative<FileLine>(breakpoint.place)};
    for (const std::uint32_t at : instructions_for(breakpoint.place, *trigger.condition, build)) {
        trigger.instructions[at] = true;
        if (trigger.wants_active_lane) trigger.subject = describe(CodePlace(*build.code.line_of(at)));
    }
    return trigger;
}

Trigger trigger_for(const DataPlace& place, const Build& build) {
    Trigger trigger{.reason = Stop::Reason::write, .subject = describe(place, build), .written = place};
    if (const auto* held = std::get_if<RegisterPlace>(&place)) {
        trigger.qpu = held->qpu;
        trigger.wants_active_lane = !held->variable.empty();
        if (trigger.wants_active_lane && held->lane)
            trigger.condition.emplace(fmt::format("$lane == {}", *held->lane), build);
    }
    if (const auto* bytes = std::get_if<MemoryPlace>(&place);
        bytes != nullptr && build.buffer_named(bytes->buffer) == nullptr) {
        throw InputError(fmt::format("the launch has no buffer '{}'", bytes->buffer));
    }
    return trigger;
}

std::vector<Event> collect_events(Playback& playback, Cycle until, const std::vector<Trigger>& triggers,
                                  const Build& build) {
    EventCollector collector(playback, triggers, build);
    playback.advance_to(until, triggers.empty() ? nullptr : &collector);
    return std::move(collector.events);
}

}  // namespace qpulab::debug
