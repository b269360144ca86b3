#pragma once

// The moments of a replay at which a search might stop.

#include <vector>

#include "runtime/debug/condition.h"
#include "runtime/debug/stops.h"

namespace qpulab::debug {

/// A QPU issues one of some instructions, or writes a place.
struct Trigger {
    Stop::Reason reason = Stop::Reason::step;
    std::string subject;  ///< For the message.
    std::optional<unsigned> qpu;
    std::vector<bool> instructions;  ///< None stands for any.
    std::optional<DataPlace> written;
    std::optional<Condition> condition;
    bool wants_active_lane = false;
    std::optional<std::uint32_t> turn;
    bool fires_at_thread_end = false;
    bool fires_at_present = false;  ///< A search otherwise starts just past where it stands.
};

/// Orders what happens in one cycle by the QPU's number.
struct Moment {
    Cycle cycle = 0;
    unsigned qpu = 0;

    auto operator<=>(const Moment&) const = default;
};

struct Event {
    Moment moment;
    const Trigger* trigger = nullptr;  ///< None for a diagnostic.
    bool is_thread_end = false;
};

/// Throws InputError if it could never fire: its line has no code, or its condition cannot be tested there.
[[nodiscard]] Trigger trigger_for(const Breakpoint& breakpoint, const Build& build);
[[nodiscard]] Trigger trigger_for(const DataPlace& place, const Build& build);

/// Advances the playback, and lists what fired on the way, with no regard to conditions.
[[nodiscard]] std::vector<Event> collect_events(Playback& playback, Cycle until, const std::vector<Trigger>& triggers,
                                                const Build& build);

}  // namespace qpulab::debug
