#pragma once

#include <vector>

#include "emulator/checks/shadow_qpu.h"
#include "emulator/checks/tile_lifetimes.h"
#include "emulator/memory.h"
#include "emulator/transfer.h"

namespace qpulab::emulator {

/// Follows uninitialised bits between the QPUs, the VPM and memory. The shadows of the last two are a VPM and a memory
/// themselves, in which a set bit has no value, so every mode of access moves them just as it moves the data.
class UninitialisedCheck {
public:
    UninitialisedCheck(const Memory& memory, DiagnosticLog& log);

    /// Says that the host gives the region at `start` no contents, and reads none back: it may hold anything.
    void add_scratch(Address start);
    /// Once this has been said, what is stored in scratch memory lasts only for its tile.
    void move_to(unsigned qpu, const TilePosition& position) { lifetimes_.move_to(qpu, position); }

    void started_program(unsigned qpu) { qpus_[qpu] = {}; }
    void issuing(const Site& site, const isa::Instruction& instruction, const Registers& registers);
    void fetching_vector(const Site& site, isa::VpmSetup setup);
    void writing_vector(const Site& site, isa::VpmSetup setup);
    void looked_up(const Site& site, const Lanes& addresses);
    void started_transfer(const Site& site, const Transfer& transfer);

private:
    [[nodiscard]] bool is_scratch(Address address) const;
    void forget_earlier_tiles(unsigned qpu, const Transfer& transfer, unsigned row);
    void check_stored_row(const Site& site, const Transfer& transfer, unsigned row);

    const Memory& memory_;
    DiagnosticLog& log_;
    std::vector<ShadowQpu> qpus_{qpu_count};
    Vpm vpm_{Timing{}};
    std::array<Doubt, vpm_rows> row_doubts_{};
    Memory shadow_memory_;
    std::vector<Address> scratch_;
    TileLifetimes lifetimes_;
};

}  // namespace qpulab::emulator
