#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/profile/subject.h"

namespace qpulab::profile {

/// A stretch of time that a QPU or a unit spent on one thing. Times count from the start of the launch.
struct Span {
    enum class Kind : std::uint8_t { issuing, stalled, lookup, load, store, mutex };

    Cycle begin = 0;
    Cycle end = 0;
    Kind kind = Kind::issuing;
    emulator::Stall stall{};
    std::uint8_t qpu = 0;
    Address pc = 0;   ///< Physical: of the first instruction issued, the one waited at, or the one that used the unit.
    Cycle asked = 0;  ///< When a unit was asked, which is before `begin` if it was busy.
    std::uint32_t bytes = 0;
};

/// Its spans are in order, and do not overlap. Between them it is idle.
struct Track {
    std::string name;
    std::vector<Span> spans;
};

struct Timeline {
    std::vector<Track> qpus;
    std::vector<Track> units;  ///< The six TMUs, the VDR, the VDW and the mutex.
    Cycle cycles = 0;
    Cycle recorded = 0;  ///< Less than `cycles` if there were too many spans.
};

inline constexpr std::size_t usual_span_limit = 500'000;

/// Runs the subject once. After about `most_spans`, the timeline ends.
[[nodiscard]] Timeline record_timeline(const Subject& subject, std::size_t most_spans = usual_span_limit);

}  // namespace qpulab::profile
