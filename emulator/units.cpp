// A QPU's reads and writes of the units. An instruction first waits until every unit that it names is ready, and only
// then has any effect.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "emulator/engine.h"
#include "emulator/sfu.h"

namespace qpulab::emulator {
namespace {

namespace waddr = isa::waddr;
using isa::File;

/// A write of s with no parameter before it is a direct lookup; any other write takes a uniform.
bool is_for_texture(const Qpu& qpu, std::uint8_t address) {
    return address % 4 != 0 || qpu.textures[waddr::tmu_of(address)].writes != 0;
}

Problem broken(isa::Restriction restriction, Severity severity = Severity::error) {
    return {.severity = severity, .variant = static_cast<unsigned>(restriction)};
}

bool is_defined(isa::SetupKind kind, std::uint32_t word) {
    if (kind == isa::SetupKind::vpm) return isa::VpmSetup::decode(word).size != isa::VpmSize::reserved;
    return kind != isa::SetupKind::undefined;
}

}  // namespace

bool Engine::units_are_ready(Qpu& qpu, const Operation& operation) {
    const auto uses = [&](std::uint32_t what) { return (operation.uses & what) != 0; };
    if (uses(use::uniform) && !has_reached(qpu, qpu.uniforms.ready(), Stall::uniform)) return false;
    if (uses(use::tmu_load)) {
        const TmuQueue& lookups = qpu.lookups[operation.instruction.tmu_loaded()];
        if (lookups.size() == 0) return block(qpu, Stall::tmu_result);
        if (!has_reached(qpu, lookups.front().ready, Stall::tmu_result)) return false;
    }
    if (uses(use::vpm_copy) && std::exchange(qpu.vpm.copy_waited_at, qpu.executed) != qpu.executed &&
        !has_reached(qpu, qpu.now + slot_clocks, Stall::vpm_write)) {
        return false;
    }
    if (uses(use::vpm_read)) {
        if (!qpu.vpm.has_vector) return block(qpu, Stall::vpm_read);
        if (!has_reached(qpu, qpu.vpm.vector_ready, Stall::vpm_read)) return false;
    }
    if (uses(use::load_wait) && !has_reached(qpu, qpu.dma.load_done, Stall::dma_load)) return false;
    if (uses(use::store_wait) && !has_reached(qpu, qpu.dma.store_done, Stall::dma_store)) return false;
    for (unsigned index = 0; index < operation.unit_write_count; ++index) {
        if (!unit_accepts(qpu, operation.unit_writes[index])) return false;
    }
    if (operation.unit_write_count == 2 && waddr::is_tmu(operation.unit_writes[0].address) &&
        operation.unit_writes[0].address == operation.unit_writes[1].address &&
        qpu.lookups[waddr::tmu_of(operation.unit_writes[0].address)].size() + 2 > TmuQueue::capacity) {
        return block(qpu, Stall::tmu_request);
    }
    // These come last, since to pass them is to take them.
    if (uses(use::mutex)) return acquire_mutex(qpu);
    if (!uses(use::semaphore)) return true;
    return pass_semaphore(qpu, operation.instruction.semaphore_number(), operation.instruction.semaphore_acquires());
}

inline bool Engine::unit_accepts(Qpu& qpu, const UnitWrite& write) {
    if (waddr::is_tmu(write.address)) {
        if (is_for_texture(qpu, write.address) && !has_reached(qpu, qpu.uniforms.ready(), Stall::uniform)) return false;
        return qpu.lookups[waddr::tmu_of(write.address)].size() < TmuQueue::capacity || block(qpu, Stall::tmu_request);
    }
    if (waddr::is_sfu(write.address)) return has_reached(qpu, slice_of(qpu).sfu_free_at, Stall::sfu);
    if (write.address == waddr::vpm) return has_reached(qpu, qpu.vpm.writes_done[0], Stall::vpm_write);
    if (write.address != waddr::vr_addr) return true;
    if (write.file == File::a) return has_reached(qpu, qpu.dma.load_done, Stall::dma_load);
    return has_reached(qpu, qpu.dma.store_done, Stall::dma_store);
}

void Engine::read_units(Qpu& qpu, const Operation& operation) {
    const isa::Instruction& instruction = operation.instruction;
    const auto deliver = [&](std::uint8_t address, const Lanes& value) {
        if (instruction.raddr_a == address) qpu.registers[Slot::input_a] = value;
        if (instruction.raddr_b == address) qpu.registers[Slot::input_b] = value;
    };
    if (observer_ != nullptr && (operation.uses & use::mutex) != 0) observer_->acquired_mutex(qpu.site());
    if ((operation.uses & use::uniform) != 0) {
        deliver(isa::raddr::unif, broadcast(read_uniform(qpu)));
        // The tracker sees this for t, r and b.
        for (const UnitWrite& write : operation.unit_writes) {
            if ((write.address != waddr::t0s && write.address != waddr::t1s) || !is_for_texture(qpu, write.address))
                continue;
            constexpr auto rule = isa::Restriction::texture_with_uniform;
            log_.report(qpu.site(), broken(rule), [] { return isa::make_violation(rule).message; });
        }
    }
    if ((operation.uses & use::vpm_read) != 0) {
        deliver(isa::raddr::vpm, qpu.vpm.vector);
        qpu.vpm.has_vector = false;
        fetch_vpm_vector(qpu);
    }
    if ((operation.uses & use::busy_flag) != 0) {
        if (instruction.raddr_a == isa::raddr::vr_busy) {
            qpu.registers[Slot::input_a] = broadcast(qpu.dma.load_done > qpu.now ? 1 : 0);
        }
        if (instruction.raddr_b == isa::raddr::vw_busy) {
            qpu.registers[Slot::input_b] = broadcast(qpu.dma.store_done > qpu.now ? 1 : 0);
        }
    }
}

/// A TMU, the SFU and the VPM take a write whatever its condition. The rest follow the condition of lane 0.
void Engine::write_unit(Qpu& qpu, const UnitWrite& write, bool first_lane_holds) {
    const Lanes& lanes = qpu.registers[write.value];
    if (waddr::is_tmu(write.address)) {
        request_lookup(qpu, write.address, lanes);
    } else if (waddr::is_sfu(write.address)) {
        const auto function = static_cast<SpecialFunction>(write.address - waddr::recip);
        std::ranges::transform(lanes, start_sfu(qpu).begin(),
                               [&](std::uint32_t operand) { return special_function(function, operand); });
    } else if (write.address == waddr::vpm) {
        write_vpm(qpu, lanes);
    } else if (write.address == waddr::vr_setup) {
        write.file == File::a ? set_up_read(qpu, lanes[0]) : set_up_write(qpu, lanes[0]);
    } else if (write.address == waddr::vr_addr) {
        start_transfer(qpu, write.file == File::a ? Direction::read : Direction::write, lanes[0]);
    } else if (!first_lane_holds) {
        return;
    } else if (write.address == waddr::mutex) {
        release_mutex(qpu);
    } else if (write.address == waddr::unif_addr) {
        restart_uniforms(qpu, lanes[0]);
    } else if (write.address == waddr::tmu_noswap) {
        qpu.set_tmu_noswap(lanes[0]);
    } else if (write.address == waddr::irq && lanes[0] != 0) {
        interrupts_ |= 1U << qpu.index;
    }
}

inline std::uint32_t Engine::read_uniform(Qpu& qpu) {
    if (observer_ != nullptr) observer_->read_uniform(qpu.site(), qpu.uniforms.next_address());
    return qpu.uniforms.read(qpu.site(), slice_of(qpu).uniforms, system_, log_);
}

void Engine::restart_uniforms(Qpu& qpu, Address address) {
    const Cycle restarts = qpu.now + (options_.timed ? whole_clocks(board_.timing.uniform_restart_clocks) : 0);
    qpu.uniforms.restart(address, restarts, slice_of(qpu).uniforms, system_);
}

void Engine::request_lookup(Qpu& qpu, std::uint8_t address, const Lanes& lanes) {
    const unsigned tmu = waddr::tmu_of(address);
    const bool is_texture = is_for_texture(qpu, address);
    if (is_texture) {
        qpu.textures[tmu].write(address, lanes, qpu.uniforms.read(qpu.site(), slice_of(qpu).uniforms, system_, log_));
        if (address % 4 != 0) return;
    }
    TmuQueue& lookups = qpu.lookups[tmu];
    if (lookups.size() >= isa::max_tmu_lookups) {
        log_.report(qpu.site(), broken(isa::Restriction::tmu_depth, Severity::warning), [] {
            return isa::make_violation(isa::Restriction::tmu_depth, "a real chip may return wrong data").message;
        });
    }
    Tmu& unit = slice_of(qpu).tmus[qpu.swaps_tmus ? 1 - tmu : tmu];
    if (is_texture) return request_texture(qpu, tmu, unit, lanes);
    look_up(qpu, unit, lanes, lookups.push());
}

inline void Engine::look_up(const Qpu& qpu, Tmu& unit, const Lanes& addresses, TmuQueue::Lookup& lookup) {
    unit.look_up(addresses, qpu.site(), system_, log_, lookup);
    lookup.ready += jitter(qpu, 1);
    if (observer_ != nullptr)
        observer_->looked_up(qpu.site(), &unit - slice_of(qpu).tmus.data(), addresses, lookup.ready);
}

/// Each tap of the filter is timed as a direct lookup, for want of measurements.
[[gnu::noinline]] void Engine::request_texture(Qpu& qpu, unsigned tmu, Tmu& unit, const Lanes& s) {
    const std::uint64_t requests = unit.requests;
    Cycle ready = qpu.now + whole_clocks(board_.timing.tmu_latency_clocks);
    TextureResult result = sample_texture(qpu.textures[tmu], s, [&](const Lanes& addresses) {
        TmuQueue::Lookup tap;
        look_up(qpu, unit, addresses, tap);
        ready = tap.ready;
        return tap.data;
    });
    unit.requests = requests + 1;
    qpu.textures[tmu] = {};
    if (qpu.lookups[tmu].size() + result.count > TmuQueue::capacity) {
        result = {.refusal = "the TMU has no room for both halves of this lookup"};
    }
    if (result.refusal)
        log_.report(qpu.site(), {Severity::error, DiagnosticKind::unsupported}, [&] { return *result.refusal; });
    for (unsigned index = 0; index < result.count; ++index) qpu.lookups[tmu].push() = {result.words[index], ready};
}

/// The caller fills in the results.
Lanes& Engine::start_sfu(Qpu& qpu) {
    slice_of(qpu).sfu_free_at = qpu.now + whole_clocks(board_.timing.sfu_clocks);
    qpu.delays.add(Delays::sfu_result, Delays::sfu_instructions);
    return qpu.sfu_results[(qpu.executed + Delays::sfu_instructions) % qpu.sfu_results.size()];
}

void Engine::set_up_read(Qpu& qpu, std::uint32_t word) {
    const isa::SetupKind kind = isa::read_setup_kind(word);
    if (!is_defined(kind, word)) {
        log_.report(qpu.site(), {}, [&] { return fmt::format("{:#010x} means nothing to vr_setup", word); });
    } else if (kind == isa::SetupKind::dma) {
        qpu.dma.load = isa::VdrSetup::decode(word);
    } else if (kind == isa::SetupKind::dma_stride) {
        qpu.dma.load_pitch = isa::VdrPitch::decode(word);
    } else if (qpu.vpm.unread() > 1) {
        log_.report(qpu.site(), broken(isa::Restriction::vpm_read_count), [&] {
            const std::string detail = fmt::format("the setup is ignored, as {} vectors are unread", qpu.vpm.unread());
            return isa::make_violation(isa::Restriction::vpm_read_count, detail).message;
        });
    } else {
        qpu.vpm.read_setup = isa::VpmSetup::decode(word);
        qpu.vpm.unfetched = qpu.vpm.read_setup.count;
        qpu.vpm.setup_ready = qpu.now + whole_clocks(board_.timing.vpm_read_clocks);
        fetch_vpm_vector(qpu);
    }
}

void Engine::set_up_write(Qpu& qpu, std::uint32_t word) {
    const isa::SetupKind kind = isa::write_setup_kind(word);
    if (!is_defined(kind, word)) {
        log_.report(qpu.site(), {}, [&] { return fmt::format("{:#010x} means nothing to vw_setup", word); });
    } else if (kind == isa::SetupKind::dma) {
        qpu.dma.store = isa::VdwSetup::decode(word);
    } else if (kind == isa::SetupKind::dma_stride) {
        qpu.dma.store_stride = isa::VdwStride::decode(word);
    } else {
        qpu.vpm.write_setup = isa::VpmSetup::decode(word);
    }
}

void Engine::fetch_vpm_vector(Qpu& qpu) {
    VpmAccess& access = qpu.vpm;
    if (access.has_vector || access.unfetched == 0) return;
    check_race(qpu, "a VPM read fetches", words_of(access.read_setup), Direction::read, qpu.now);
    if (observer_ != nullptr) observer_->using_vector(qpu.site(), access.read_setup, Direction::read);
    access.vector = vpm_.read_vector(access.read_setup);
    access.vector_ready = std::max(access.setup_ready, vpm_.use_port(qpu.now));
    access.has_vector = true;
    --access.unfetched;
}

void Engine::write_vpm(Qpu& qpu, const Lanes& lanes) {
    VpmAccess& access = qpu.vpm;
    if (!access.write_setup) {
        log_.report(qpu.site(), {}, [] { return "the VPM is written before any write setup"; });
        return;
    }
    const VpmRun run = words_of(*access.write_setup);
    if (!check_race(qpu, "a VPM write changes", run, Direction::write, qpu.now)) {
        check_race(qpu, "a VPM write changes", run, Direction::read, qpu.now);
    }
    if (observer_ != nullptr) observer_->using_vector(qpu.site(), *access.write_setup, Direction::write);
    vpm_.write_vector(*access.write_setup, lanes);
    access.writes_done = {access.writes_done[1], vpm_.use_port(qpu.now)};
}

void Engine::start_transfer(Qpu& qpu, Direction direction, Address address) {
    const bool loads = direction == Direction::read;
    DmaSetup& dma = qpu.dma;
    if (loads ? !dma.load : !dma.store) {
        log_.report(qpu.site(), {}, [] { return "a DMA is started before any setup for it"; });
        return;
    }
    const Transfer transfer =
        loads ? Transfer(*dma.load, dma.load_pitch, address) : Transfer(*dma.store, dma.store_stride, address);
    transfer.check(qpu.site(), system_, log_);
    DmaEngine& engine = loads ? vdr_ : vdw_;
    Site request = qpu.site();
    // An instant engine has no queue to hold back the transfers that would overtake a late one.
    if (options_.timed && !ideals_.dma) request.now += jitter(qpu, 2);
    (loads ? dma.load_done : dma.store_done) = engine.start(transfer, request, system_.bus);
    if (observer_ != nullptr) observer_->started_transfer(qpu.site(), transfer, loads ? dma.load_done : dma.store_done);
    if ((loads ? vdw_ : vdr_).next_row_at() == never) return;
    for (unsigned row = 0; row < transfer.rows(); ++row) {
        if (check_race(qpu, loads ? "the DMA load changes" : "the DMA store reads", transfer.words(row),
                       loads ? Direction::write : Direction::read, engine.latest_row_time(row))) {
            return;
        }
    }
}

/// Returns whether there is one.
inline bool Engine::check_race(const Qpu& qpu, const char* action, const VpmRun& run, Direction against, Cycle time) {
    return (against == Direction::read ? vdr_ : vdw_).may_conflict(run, time) &&
           report_race(qpu, action, run, against, time);
}

bool Engine::report_race(const Qpu& qpu, const char* action, const VpmRun& run, Direction against, Cycle time) {
    const bool loads = against == Direction::read;
    const auto conflict = (loads ? vdr_ : vdw_).conflict(run, time);
    if (!conflict || (observer_ != nullptr && observer_->finds_races())) return false;
    Diagnostic* kept = log_.report(qpu.site(), {Severity::error, DiagnosticKind::race}, [&] {
        return fmt::format("{} row {}, column {} of the VPM before a DMA {} it; {} must be read first", action,
                           conflict->row, conflict->column, loads ? "load has filled" : "store has taken",
                           loads ? "vr_wait" : "vw_wait");
    });
    if (kept != nullptr) kept->parties = {{conflict->started_by.qpu, conflict->started_by.pc, "started that DMA"}};
    return true;
}

[[gnu::noinline]] void Engine::move_dma_rows(Cycle time) {
    while (true) {
        DmaEngine& engine = vdw_.next_row_at() <= vdr_.next_row_at() ? vdw_ : vdr_;
        if (engine.next_row_at() > time) return;
        engine.move_next_row(vpm_, system_.memory);
    }
}

}  // namespace qpulab::emulator
