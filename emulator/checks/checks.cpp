#include "emulator/checks/checks.h"

namespace qpulab::emulator {

Checks::Checks(Machine& machine)
    : machine_(machine), races_(machine.memory(), machine.log()), uninitialised_(machine.memory(), machine.log()) {
    machine.observe(this);
}

Checks::~Checks() { machine_.observe(nullptr); }

void Checks::started_program(const Site& site, std::uint64_t program) {
    programs_[site.qpu] = program;
    uninitialised_.started_program(site.qpu);
}

void Checks::issuing(const Site& site, const isa::Instruction& instruction, const Registers& registers) {
    races_.issuing(site, instruction);
    uninitialised_.issuing(site, instruction, registers);
}

void Checks::read_uniform(const Site& site, Address address) { races_.read_word(site, address); }

void Checks::looked_up(const Site& site, unsigned /*tmu*/, const Lanes& addresses, Cycle /*ready*/) {
    for (const Address address : addresses) races_.read_word(site, address);
    uninitialised_.looked_up(site, addresses);
}

void Checks::using_vector(const Site& site, const isa::VpmSetup& setup, Direction direction) {
    races_.used_vector(site, setup, direction);
    if (direction == Direction::read) {
        uninitialised_.fetching_vector(site, setup);
    } else {
        uninitialised_.writing_vector(site, setup);
    }
}

void Checks::started_transfer(const Site& site, const Transfer& transfer, Cycle /*done*/) {
    races_.started_transfer(site, transfer);
    uninitialised_.started_transfer(site, transfer);
}

void Checks::acquired_mutex(const Site& site) { races_.acquired_mutex(site.qpu); }

void Checks::released_mutex(const Site& site) { races_.released_mutex(site.qpu); }

}  // namespace qpulab::emulator
