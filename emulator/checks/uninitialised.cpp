#include "emulator/checks/uninitialised.h"

#include <fmt/core.h>

#include <algorithm>

namespace qpulab::emulator {

UninitialisedCheck::UninitialisedCheck(const Memory& memory, DiagnosticLog& log) : memory_(memory), log_(log) {
    isa::VpmSetup each_row;
    for (unsigned row = 0; row < vpm_rows; ++row) vpm_.write_vector(each_row, broadcast(~0U));
}

void UninitialisedCheck::add_scratch(Address start) {
    scratch_.push_back(physical(start));
    shadow_memory_.write(start, std::vector(memory_.region_at(start)->size, std::byte{0xff}));
}

void UninitialisedCheck::issuing(const Site& site, const isa::Instruction& instruction, const Registers& registers) {
    qpus_[site.qpu].issue(site, instruction, registers, log_);
}

void UninitialisedCheck::fetching_vector(const Site& site, isa::VpmSetup setup) {
    qpus_[site.qpu].vpm_reads.push_back({vpm_.read_vector(setup)});
}

void UninitialisedCheck::writing_vector(const Site& site, isa::VpmSetup setup) {
    const Shadow& written = qpus_[site.qpu].vpm_write;
    const VpmRun run = words_of(setup);
    for (unsigned word = 0; word < run.words; ++word)
        row_doubts_[run.row(word)] = written.first_lane() ? written.doubt : Doubt{};
    vpm_.write_vector(setup, written.unknown);
}

void UninitialisedCheck::looked_up(const Site& site, const Lanes& addresses) {
    ShadowQpu& qpu = qpus_[site.qpu];
    Shadow& result =
        qpu.lookups[qpu.tmu_written].emplace_back(Shadow{.doubt = {site, "loaded it from memory that had no value"}});
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const Address word = addresses[lane] & ~3U;
        result.unknown[lane] = lifetimes_.has_expired(site.qpu, word) ? ~0U : shadow_memory_.read_word(word);
    }
}

bool UninitialisedCheck::is_scratch(Address address) const {
    const Region* region = memory_.region_at(address);
    return region != nullptr && std::ranges::find(scratch_, region->start) != scratch_.end();
}

/// Also before a store, which may be to only a part of a word.
void UninitialisedCheck::forget_earlier_tiles(unsigned qpu, const Transfer& transfer, unsigned row) {
    const Address start = transfer.address(row);
    for (Address word = start & ~3U; word < start + transfer.row_bytes(); word += 4) {
        if (lifetimes_.has_expired(qpu, word)) shadow_memory_.write(word, std::vector(4, std::byte{0xff}));
        if (transfer.direction() == Direction::write) lifetimes_.wrote(qpu, word);
    }
}

void UninitialisedCheck::started_transfer(const Site& site, const Transfer& transfer) {
    for (unsigned row = 0; row < transfer.rows(); ++row) {
        const bool is_in_scratch = is_scratch(transfer.address(row));
        if (is_in_scratch) forget_earlier_tiles(site.qpu, transfer, row);
        transfer.move_row(row, vpm_, shadow_memory_);
        if (transfer.direction() == Direction::read) {
            row_doubts_[transfer.words(row).row(0)] = {site, "loaded it from memory that had no value"};
        } else if (!is_in_scratch) {
            check_stored_row(site, transfer, row);
        }
    }
}

void UninitialisedCheck::check_stored_row(const Site& site, const Transfer& transfer, unsigned row) {
    const Address start = transfer.address(row);
    std::vector<std::byte> unknown(transfer.row_bytes());
    shadow_memory_.read(start, unknown);
    const auto first = std::ranges::find_if(unknown, [](std::byte bits) { return bits != std::byte{}; });
    if (first == unknown.end()) return;
    const unsigned offset = first - unknown.begin();
    const VpmRun run = transfer.words(row);
    const std::string use = fmt::format("what is stored at {}", memory_.describe(start + offset));
    report_unknown(log_, site, use.c_str(), run.column(offset / 4), row_doubts_[run.row(offset / 4)]);
    // One report is enough for whatever reads it back.
    shadow_memory_.write(start, std::vector<std::byte>(unknown.size()));
}

}  // namespace qpulab::emulator
