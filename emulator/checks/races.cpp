#include "emulator/checks/races.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/accesses.h"

namespace qpulab::emulator {
namespace {

constexpr std::uint8_t whole_word = 0xf;

/// The bytes of each word that a read or write through a setup touches.
std::uint8_t bytes_of(const isa::VpmSetup& setup) {
    if (!setup.laned || setup.size == isa::VpmSize::bits32) return whole_word;
    return setup.size == isa::VpmSize::bits8 ? 1U << setup.address % 4 : 3U << setup.address % 2 * 2;
}

}  // namespace

RaceCheck::RaceCheck(const Memory& memory, DiagnosticLog& log) : memory_(memory), log_(log) {
    for (unsigned qpu = 0; qpu < qpu_count; ++qpu) clocks_[qpu][index_of(qpu, Actor::qpu)] = 1;
}

void RaceCheck::acquire(unsigned qpu, const Clock& released) {
    std::ranges::transform(clocks_[qpu], released, clocks_[qpu].begin(), std::ranges::max);
}

RaceCheck::Clock RaceCheck::release(unsigned qpu) {
    const Clock released = clocks_[qpu];
    ++clocks_[qpu][index_of(qpu, Actor::qpu)];
    return released;
}

void RaceCheck::wait_for(unsigned qpu, Actor engine) {
    clocks_[qpu][index_of(qpu, engine)] = transfers_started_[index_of(qpu, engine)];
}

void RaceCheck::acquired_mutex(unsigned qpu) { acquire(qpu, mutex_); }

void RaceCheck::released_mutex(unsigned qpu) { mutex_ = release(qpu); }

void RaceCheck::issuing(const Site& site, const isa::Instruction& instruction) {
    if (isa::read_address(instruction, isa::File::a) == isa::raddr::vr_wait) wait_for(site.qpu, Actor::load);
    if (isa::read_address(instruction, isa::File::b) == isa::raddr::vw_wait) wait_for(site.qpu, Actor::store);
    if (!instruction.is_semaphore()) return;
    // Each decrement is taken to use up the oldest increment.
    std::deque<Clock>& increments = semaphores_[instruction.semaphore_number()];
    if (!instruction.semaphore_acquires()) {
        increments.push_back(release(site.qpu));
    } else if (!increments.empty()) {
        acquire(site.qpu, increments.front());
        increments.pop_front();
    }
}

RaceCheck::Access RaceCheck::access_by(const Site& site, Actor actor, bool writes) const {
    const std::uint32_t qpu_step = clocks_[site.qpu][index_of(site.qpu, Actor::qpu)];
    const std::uint32_t step = actor == Actor::qpu ? qpu_step : transfers_started_[index_of(site.qpu, actor)];
    return {site.pc, step, qpu_step, static_cast<std::uint8_t>(site.qpu), actor, writes, whole_word};
}

bool RaceCheck::is_ordered(const Access& earlier, const Access& later) const {
    const Clock& known = clocks_[later.qpu];
    // An engine takes its transfers in turn, so for two of one kind it is enough that their starts are ordered.
    if (earlier.actor == later.actor) return earlier.qpu_step <= known[index_of(earlier.qpu, Actor::qpu)];
    return earlier.step <= known[index_of(earlier.qpu, earlier.actor)];
}

std::optional<RaceCheck::Access> RaceCheck::record(History& history, const Access& access) const {
    std::optional<Access> rival;
    for (Access& earlier : history) {
        if ((earlier.bytes & access.bytes) == 0) continue;
        if ((earlier.writes || access.writes) && !is_ordered(earlier, access)) rival = earlier;
        // Whatever races with the earlier access races with this one too.
        const bool repeats = !earlier.writes && earlier.qpu == access.qpu && earlier.actor == access.actor;
        if (access.writes || repeats) earlier.bytes &= ~access.bytes;
    }
    std::erase_if(history, [](const Access& earlier) { return earlier.bytes == 0; });
    history.push_back(access);
    return rival;
}

void RaceCheck::report(const Site& site, const Access& access, const Access& earlier, const std::string& place,
                       bool in_vpm) {
    // One instruction touches many words.
    if (const auto occasion = std::tuple(site.qpu, site.now, in_vpm); std::exchange(last_report_, occasion) == occasion)
        return;
    const auto deed = [](const Access& of) {
        return fmt::format("{}{}", of.writes ? "write" : "read", of.actor == Actor::qpu ? "" : " by DMA");
    };
    Diagnostic* kept = log_.report(site, {Severity::error, DiagnosticKind::race, {}, in_vpm ? 1U : 2U}, [&] {
        const char* wait = earlier.actor == Actor::load ? "vr_wait" : "vw_wait";
        const std::string missing =
            earlier.qpu == access.qpu ? fmt::format("{} is not read between them", wait)
            : earlier.actor == Actor::qpu
                ? "no barrier, mutex or semaphore orders them"
                : fmt::format("no barrier, nor a read of {} and then a mutex or semaphore, orders them", wait);
        return fmt::format("this {} of {} races with an earlier {}: {}", deed(access), place, deed(earlier), missing);
    });
    if (kept != nullptr) kept->parties = {{earlier.qpu, earlier.pc, fmt::format("made that {}", deed(earlier))}};
}

void RaceCheck::touch_memory(const Site& site, Access access, Address address, unsigned size) {
    for (const Address end = address + size; address != end;) {
        const unsigned count = std::min(end - address, 4 - address % 4);
        access.bytes = ((1U << count) - 1) << address % 4;
        if (const auto rival = record(memory_words_[physical(address) / 4], access)) {
            report(site, access, *rival, memory_.describe(address), false);
        }
        address += count;
    }
}

void RaceCheck::touch_vpm(const Site& site, const Access& access, unsigned row, unsigned column) {
    if (const auto rival = record(vpm_words_[row * lane_count + column], access)) {
        report(site, access, *rival, fmt::format("row {}, column {} of the VPM", row, column), true);
    }
}

void RaceCheck::read_word(const Site& site, Address address) {
    touch_memory(site, access_by(site, Actor::qpu, false), address & ~3U, 4);
}

void RaceCheck::used_vector(const Site& site, const isa::VpmSetup& setup, Direction direction) {
    Access access = access_by(site, Actor::qpu, direction == Direction::write);
    access.bytes = bytes_of(setup);
    const VpmRun run = words_of(setup);
    for (unsigned word = 0; word < run.words; ++word) touch_vpm(site, access, run.row(word), run.column(word));
}

void RaceCheck::started_transfer(const Site& site, const Transfer& transfer) {
    const bool loads = transfer.direction() == Direction::read;
    const Actor engine = loads ? Actor::load : Actor::store;
    // A QPU cannot start a transfer before its last of that kind is over.
    wait_for(site.qpu, engine);
    ++transfers_started_[index_of(site.qpu, engine)];
    for (unsigned row = 0; row < transfer.rows(); ++row) {
        touch_memory(site, access_by(site, engine, !loads), transfer.address(row), transfer.row_bytes());
        const VpmRun run = transfer.words(row);
        for (unsigned word = 0; word < std::min(run.words, lane_count); ++word) {
            touch_vpm(site, access_by(site, engine, loads), run.row(word), run.column(word));
        }
    }
}

}  // namespace qpulab::emulator
