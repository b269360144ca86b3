#pragma once

// Happens-before by vector clocks (Mattern, 1989). The actors are each QPU, and its DMA loads and its DMA stores,
// which run beside it from their start until it waits for them. The mutex and the semaphores order QPUs. So a race is
// found whether or not this run's timing made it bite.

#include <array>
#include <deque>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "emulator/diagnostic_log.h"
#include "emulator/memory.h"
#include "emulator/transfer.h"
#include "isa/instruction.h"

namespace qpulab::emulator {

class RaceCheck {
public:
    RaceCheck(const Memory& memory, DiagnosticLog& log);

    void issuing(const Site& site, const isa::Instruction& instruction);
    void acquired_mutex(unsigned qpu);
    void released_mutex(unsigned qpu);
    void read_word(const Site& site, Address address);
    void used_vector(const Site& site, const isa::VpmSetup& setup, Direction direction);
    void started_transfer(const Site& site, const Transfer& transfer);

private:
    enum class Actor : std::uint8_t { qpu, load, store };
    static constexpr unsigned actor_kinds = 3;

    /// How many of each actor's steps are known to be over.
    using Clock = std::array<std::uint32_t, actor_kinds * qpu_count>;

    struct Access {
        Address pc = 0;
        std::uint32_t step = 0;      ///< Of its actor.
        std::uint32_t qpu_step = 0;  ///< Of its QPU, when it was started.
        std::uint8_t qpu = 0;
        Actor actor = Actor::qpu;
        bool writes = false;
        std::uint8_t bytes = 0;  ///< A bit for each byte of the word.
    };

    /// The accesses to one word that a later one could still race with.
    using History = std::vector<Access>;

    [[nodiscard]] static unsigned index_of(unsigned qpu, Actor actor) {
        return actor_kinds * qpu + static_cast<unsigned>(actor);
    }
    [[nodiscard]] Access access_by(const Site& site, Actor actor, bool writes) const;
    [[nodiscard]] bool is_ordered(const Access& earlier, const Access& later) const;
    /// Returns an access that it races with, if there is one.
    std::optional<Access> record(History& history, const Access& access) const;
    void touch_memory(const Site& site, Access access, Address address, unsigned size);
    void touch_vpm(const Site& site, const Access& access, unsigned row, unsigned column);
    void report(const Site& site, const Access& access, const Access& earlier, const std::string& place, bool in_vpm);

    void acquire(unsigned qpu, const Clock& released);
    Clock release(unsigned qpu);
    void wait_for(unsigned qpu, Actor engine);

    const Memory& memory_;
    DiagnosticLog& log_;
    std::array<Clock, qpu_count> clocks_{};
    Clock transfers_started_{};
    Clock mutex_{};
    std::array<std::deque<Clock>, semaphore_count> semaphores_;
    std::unordered_map<Address, History> memory_words_;
    std::vector<History> vpm_words_{vpm_rows * lane_count};
    std::optional<std::tuple<unsigned, Cycle, bool>> last_report_;
};

}  // namespace qpulab::emulator
