#pragma once

// The whole chip, behind Machine.
//
// Each QPU has its own clock. The one that is furthest behind runs, and goes on through everything that concerns it
// alone; an access to something shared waits until no other QPU is behind. So shared things see their accesses in
// order of time however far each QPU has run ahead, and that is why steps and whole runs agree.
//
// engine.cpp schedules, fetch.cpp brings a QPU its code, issue.cpp runs any one instruction, control_steps.cpp runs the
// common ones faster, units.cpp connects a QPU to the units, synchronisation.cpp has the mutex and the semaphores, and
// report.cpp gathers the results.

#include <array>
#include <deque>
#include <vector>

#include "emulator/code_store.h"
#include "emulator/diagnostic_log.h"
#include "emulator/dma.h"
#include "emulator/jitter.h"
#include "emulator/machine.h"
#include "emulator/memory_system.h"
#include "emulator/observer.h"
#include "emulator/qpu.h"
#include "emulator/slice.h"
#include "emulator/turn_order.h"

namespace qpulab::emulator {

class Engine {
public:
    Engine(const Board& board, const MachineOptions& options, Memory memory);

private:
    friend class ControlSteps;
    friend class Inspection;
    friend class Machine;

    /// Leaves room in 64 bits for a time in ticks. At 250 MHz it is more than four years.
    static constexpr Cycle end_of_time = Cycle{1} << 55;

    /// What to do when every program is blocked: report a deadlock, or wait, since the host may queue another.
    enum class AtRest : std::uint8_t { stop, wait };

    struct Request {
        Address code;
        Address uniforms;
    };

    struct Semaphore {
        static constexpr unsigned most = 15;

        unsigned count = 0;
        /// Another QPU sees a change in the next slot.
        unsigned count_before = 0;
        Cycle changed_at = never;
        unsigned last_served = qpu_count - 1;
    };

    struct Mutex {
        std::optional<unsigned> holder;
        Cycle free_at = 0;
    };

    // engine.cpp
    void queue(const Request& request);
    void prepare_code(Address entry);
    void survey_code();
    void renew_chains();
    void clear_caches(const CacheSelection& caches);
    void observe(Observer* observer);
    void idealise(const Ideals& ideals);
    void dispatch();
    void start_program(Qpu& qpu, Cycle time);
    void end_program(Qpu& qpu);
    [[nodiscard]] bool is_idle() const;
    [[nodiscard]] bool has_faulted() const;
    Status run_until(Cycle horizon, AtRest at_rest);
    void run_qpus();
    void conclude();
    void abort();
    void schedule(const Qpu& qpu);

    // fetch.cpp
    const Step* join_chain(Qpu& qpu);
    const Step* follow_chain(Qpu& qpu, std::uint32_t ended, bool jumps);
    const Step* find_successor(Qpu& qpu, std::uint32_t ended, bool jumps);
    const Step* start_segment(Qpu& qpu, Segment& segment);
    const Step* start_fetching(Qpu& qpu, Segment& segment);
    const Step* fetch_segment(Qpu& qpu);
    void lead_convoy(const Qpu& leader, Cycle arrival);
    void leave_chain(Qpu& qpu);
    bool enter_line(Qpu& qpu);
    bool fetch_line(Qpu& qpu);
    void look_ahead(Qpu& qpu);

    // issue.cpp. A function that returns false has left the instruction to be tried again.
    const Step* attend(Qpu& qpu);
    const Step* issue_until_chain(Qpu& qpu);
    bool issue(Qpu& qpu);
    bool dawdles(Qpu& qpu, const Operation& operation);
    bool explore_branch(Qpu& qpu);
    void compute(Qpu& qpu, Operation& operation, const CodeLine& line);
    bool branch(Qpu& qpu, const isa::Instruction& instruction);
    bool check_restrictions(Qpu& qpu, Operation& operation);
    void report_flaw(Qpu& qpu, const Flaw& flaw);
    void stall(Qpu& qpu, Cycle until, Stall reason);

    /// Whether `time` has come. If not, the QPU stalls until it does.
    bool has_reached(Qpu& qpu, Cycle time, Stall reason) {
        if (time <= qpu.now || !options_.timed) return true;
        stall(qpu, next_slot(time), reason);
        return false;
    }

    /// `purpose` tells apart the delays of one instruction.
    [[nodiscard]] Cycle jitter(const Qpu& qpu, std::uint32_t purpose) const {
        return options_.jitter ? jitter_delay(*options_.jitter, qpu.site(), purpose) : 0;
    }

    [[nodiscard]] bool has_turn(const Qpu& qpu) const { return qpu.turn() < next_turn_; }

    /// Whether the QPU may touch what is shared, which is then as it stands at the QPU's time.
    bool take_turn(const Qpu& qpu) {
        if (!has_turn(qpu)) return false;
        catch_up_dma(qpu.now);
        return true;
    }

    [[nodiscard]] Slice& slice_of(const Qpu& qpu) { return slices_[qpu.slice()]; }

    // units.cpp
    bool units_are_ready(Qpu& qpu, const Operation& operation);
    bool unit_accepts(Qpu& qpu, const UnitWrite& write);
    void read_units(Qpu& qpu, const Operation& operation);
    void write_unit(Qpu& qpu, const UnitWrite& write, bool first_lane_holds);
    void request_lookup(Qpu& qpu, std::uint8_t address, const Lanes& lanes);
    void request_texture(Qpu& qpu, unsigned tmu, Tmu& unit, const Lanes& s);
    void look_up(const Qpu& qpu, Tmu& unit, const Lanes& addresses, TmuQueue::Lookup& lookup);
    Lanes& start_sfu(Qpu& qpu);
    std::uint32_t read_uniform(Qpu& qpu);
    void restart_uniforms(Qpu& qpu, Address address);
    void set_up_read(Qpu& qpu, std::uint32_t word);
    void set_up_write(Qpu& qpu, std::uint32_t word);
    void fetch_vpm_vector(Qpu& qpu);
    void write_vpm(Qpu& qpu, const Lanes& lanes);
    void start_transfer(Qpu& qpu, Direction direction, Address address);
    bool check_race(const Qpu& qpu, const char* action, const VpmRun& run, Direction against, Cycle time);
    bool report_race(const Qpu& qpu, const char* action, const VpmRun& run, Direction against, Cycle time);
    void move_dma_rows(Cycle time);

    void catch_up_dma(Cycle time) {
        if (std::min(vdr_.next_row_at(), vdw_.next_row_at()) <= time) move_dma_rows(time);
    }

    // synchronisation.cpp
    static bool block(Qpu& qpu, Stall reason);
    void grant(Qpu& qpu, Cycle time);
    bool acquire_mutex(Qpu& qpu);
    void release_mutex(Qpu& qpu);
    bool pass_semaphore(Qpu& qpu, unsigned number, bool acquires);

    // report.cpp
    void report_deadlock();
    void report_cycle_limit();
    [[nodiscard]] std::string describe_wait(const Qpu& qpu) const;
    [[nodiscard]] QpuResults time_of(const Qpu& qpu) const;
    [[nodiscard]] std::uint64_t counter(unsigned source) const;
    [[nodiscard]] Results totals() const;
    [[nodiscard]] Results results() const;
    void clear_results();

    Board board_;
    MachineOptions options_;
    Ideals ideals_;
    Observer* observer_ = nullptr;
    bool follows_instructions_ = false;
    Status status_ = Status::finished;
    Cycle now_ = 0;
    Cycle horizon_ = 0;
    TurnOrder turns_;
    /// The earliest turn but the running QPU's.
    std::uint64_t next_turn_ = never;

    std::vector<Qpu> qpus_;
    std::array<Slice, slice_count> slices_;
    CodeStore code_;
    MemorySystem system_;
    Vpm vpm_;
    DmaEngine vdr_;
    DmaEngine vdw_;
    Mutex mutex_;
    std::array<Semaphore, semaphore_count> semaphores_;

    std::deque<Request> waiting_;
    std::uint64_t programs_started_ = 0;
    std::uint64_t programs_completed_ = 0;
    std::uint32_t reserved_qpus_ = 0;
    std::uint32_t interrupts_ = 0;

    DiagnosticLog log_;
    /// The totals when the results were last cleared.
    Results baseline_;
};

}  // namespace qpulab::emulator
