#pragma once

#include "emulator/diagnostic_log.h"
#include "emulator/registers.h"
#include "emulator/transfer.h"

namespace qpulab::emulator {

/// Is told what the QPUs do to the units, and can change nothing. Each QPU's events come in order of time, and so do
/// each unit's, but one QPU can be ahead of another.
class Observer {
public:
    virtual ~Observer() = default;

    /// Whether it wants issuing() called, which slows the run several times. Asked once, when it starts to observe.
    [[nodiscard]] virtual bool follows_instructions() const { return false; }
    /// Whether it reports every race. The machine then leaves out the few that it can see for itself.
    [[nodiscard]] virtual bool finds_races() const { return false; }
    /// The units have delivered what the instruction reads, and it has had no other effect yet.
    virtual void issuing(const Site& /*site*/, const isa::Instruction& /*instruction*/,
                         const Registers& /*registers*/) {}
    /// The setup is about to fetch a vector for the QPU, or to take one from it.
    virtual void using_vector(const Site& /*site*/, const isa::VpmSetup& /*setup*/, Direction /*direction*/) {}

    virtual void started_program(const Site& /*site*/, std::uint64_t /*program*/) {}
    virtual void ended_program(const Site& /*site*/) {}
    /// A wait for another QPU is told when it is over, and so never in a deadlock.
    virtual void stalled(const Site& /*site*/, Stall /*reason*/, Cycle /*until*/) {}
    virtual void read_uniform(const Site& /*site*/, Address /*address*/) {}
    /// `tmu` is the unit of the QPU's slice, after any swapping.
    virtual void looked_up(const Site& /*site*/, unsigned /*tmu*/, const Lanes& /*addresses*/, Cycle /*ready*/) {}
    virtual void started_transfer(const Site& /*site*/, const Transfer& /*transfer*/, Cycle /*done*/) {}
    virtual void acquired_mutex(const Site& /*site*/) {}
    virtual void released_mutex(const Site& /*site*/) {}
};

}  // namespace qpulab::emulator
