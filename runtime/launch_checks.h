#pragma once

#include <deque>
#include <vector>

#include "emulator/checks/checks.h"
#include "runtime/simulation.h"

namespace qpulab::runtime {

/// The emulator's checks, told which memory starts each tile uninitialised; and one that needs to know the work-groups:
/// that all of a group's work-items reach the same barriers.
class LaunchChecks : public emulator::Checks {
public:
    explicit LaunchChecks(PreparedLaunch& launch);

    void issuing(const emulator::Site& site, const isa::Instruction& instruction,
                 const emulator::Registers& registers) override;

    /// Call when the machine has stopped: reports the barriers at which some members of a team never arrived.
    void finish();

private:
    struct Arrival {
        emulator::Site site;
        std::uint32_t member = 0;
        std::optional<std::uint32_t> tiles_left;
    };

    struct Team {
        /// For each member, the barriers that it has reached and some other member has not.
        std::vector<std::deque<Arrival>> ahead;
        bool is_out_of_step = false;
    };

    void check_lanes(const Arrival& arrival, const emulator::Lanes& mask);
    void check_team(const Arrival& arrival);
    emulator::Diagnostic* report(const emulator::Site& site, std::optional<unsigned> lane, const std::string& detail);

    PreparedLaunch& launch_;
    const isa::DebugInfo& debug_;
    std::vector<Team> teams_;
};

}  // namespace qpulab::runtime
