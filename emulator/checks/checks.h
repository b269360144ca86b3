#pragma once

#include "emulator/checks/races.h"
#include "emulator/checks/uninitialised.h"
#include "emulator/machine.h"
#include "emulator/observer.h"

namespace qpulab::emulator {

/// The checks that a board cannot give. While it lives it watches a machine that has run nothing yet, and adds to its
/// diagnostics. It changes no cycle and no result.
class Checks : public Observer {
public:
    explicit Checks(Machine& machine);
    ~Checks() override;
    Checks(const Checks&) = delete;
    Checks& operator=(const Checks&) = delete;

    /// See UninitialisedCheck::add_scratch().
    void add_scratch(Address start) { uninitialised_.add_scratch(start); }
    /// See UninitialisedCheck::move_to().
    void move_to(unsigned qpu, const TilePosition& position) { uninitialised_.move_to(qpu, position); }

    [[nodiscard]] bool follows_instructions() const override { return true; }
    [[nodiscard]] bool finds_races() const override { return true; }
    void started_program(const Site& site, std::uint64_t program) override;
    void issuing(const Site& site, const isa::Instruction& instruction, const Registers& registers) override;
    void read_uniform(const Site& site, Address address) override;
    void looked_up(const Site& site, unsigned tmu, const Lanes& addresses, Cycle ready) override;
    void using_vector(const Site& site, const isa::VpmSetup& setup, Direction direction) override;
    void started_transfer(const Site& site, const Transfer& transfer, Cycle done) override;
    void acquired_mutex(const Site& site) override;
    void released_mutex(const Site& site) override;

protected:
    /// Which program a QPU is running, counted in the order they were queued.
    [[nodiscard]] std::uint64_t program_on(unsigned qpu) const { return programs_[qpu]; }

private:
    Machine& machine_;
    RaceCheck races_;
    UninitialisedCheck uninitialised_;
    std::array<std::uint64_t, qpu_count> programs_{};
};

}  // namespace qpulab::emulator
