#include "runtime/profile/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "emulator/observer.h"

namespace qpulab::profile {
namespace {

using emulator::Site;
using Kind = Span::Kind;

constexpr unsigned tmus_per_slice = 2;

/// Where the tracks that follow the TMUs' are in Timeline::units.
enum UnitTrack : std::uint8_t { vdr_track = emulator::slice_count * tmus_per_slice, vdw_track, mutex_track };

Span span_from(const Site& site, Cycle end, Kind kind) {
    return {.begin = site.now,
            .end = end,
            .kind = kind,
            .qpu = static_cast<std::uint8_t>(site.qpu),
            .pc = site.pc,
            .asked = site.now};
}

class SpanRecorder : public emulator::Observer {
public:
    explicit SpanRecorder(std::size_t most_spans) : spans_left_(most_spans) {
        for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) timeline_.qpus.push_back({fmt::format("QPU {}", qpu)});
        for (unsigned tmu = 0; tmu < vdr_track; ++tmu) {
            timeline_.units.push_back({fmt::format("TMU {} of slice {}", tmu % tmus_per_slice, tmu / tmus_per_slice)});
        }
        timeline_.units.insert(timeline_.units.end(), {{"VDR (DMA loads)"}, {"VDW (DMA stores)"}, {"Mutex"}});
    }

    void started_program(const Site& site, std::uint64_t /*program*/) override { issuing_since_[site.qpu] = site; }
    void ended_program(const Site& site) override { stop_issuing(site.qpu, site.now); }

    void stalled(const Site& site, emulator::Stall reason, Cycle until) override {
        stop_issuing(site.qpu, site.now);
        Span span = span_from(site, until, Kind::stalled);
        span.stall = reason;
        add(timeline_.qpus[site.qpu], span);
        issuing_since_[site.qpu] = {site.qpu, site.pc, until};
        stalled_[site.qpu] += until - site.now;
    }

    void looked_up(const Site& site, unsigned tmu, const emulator::Lanes& /*addresses*/, Cycle ready) override {
        add(timeline_.units[site.qpu / emulator::qpus_per_slice * tmus_per_slice + tmu],
            span_from(site, ready, Kind::lookup));
    }

    void started_transfer(const Site& site, const emulator::Transfer& transfer, Cycle done) override {
        const bool loads = transfer.direction() == emulator::Direction::read;
        Span span = span_from(site, done, loads ? Kind::load : Kind::store);
        span.bytes = transfer.rows() * transfer.row_bytes();
        add(timeline_.units[loads ? vdr_track : vdw_track], span);
    }

    void acquired_mutex(const Site& site) override { mutex_held_since_ = site; }
    void released_mutex(const Site& site) override { free_mutex(site.now + emulator::slot_clocks); }

    Timeline finish(const emulator::Machine& machine) && {
        const emulator::Results results = machine.results();
        const Cycle now = machine.now();
        for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) {
            const emulator::QpuView view = machine.qpu(qpu);
            if (!view.running) continue;
            // Only the results know of a wait that never ended.
            const Cycle stalls = results.qpus[qpu].stalls.total();
            if (view.stall && stalls > stalled_[qpu])
                stalled({qpu, view.pc, now - (stalls - stalled_[qpu])}, *view.stall, now);
            stop_issuing(qpu, now);
        }
        free_mutex(now);

        const Cycle start = now - results.cycles;
        timeline_.cycles = results.cycles;
        timeline_.recorded = std::min(cut_, now) - start;
        for (Track& track : timeline_.qpus) trim(track, start);
        for (Track& track : timeline_.units) trim(track, start);
        return std::move(timeline_);
    }

private:
    /// A unit's span starts when it has finished with the one before. QPUs that are behind the first to pass the
    /// limit may still add theirs, so that every track is whole up to the cut.
    void add(Track& track, Span span) {
        if (!track.spans.empty()) span.begin = std::max(span.begin, track.spans.back().end);
        if (span.begin >= span.end || span.begin >= cut_) return;
        track.spans.push_back(span);
        if (cut_ == emulator::never && --spans_left_ == 0) cut_ = span.end;
    }

    void stop_issuing(unsigned qpu, Cycle time) {
        add(timeline_.qpus[qpu], span_from(issuing_since_[qpu], time, Kind::issuing));
    }

    void free_mutex(Cycle time) {
        if (mutex_held_since_) add(timeline_.units[mutex_track], span_from(*mutex_held_since_, time, Kind::mutex));
        mutex_held_since_.reset();
    }

    void trim(Track& track, Cycle start) const {
        for (Span& span : track.spans) {
            span.begin -= start;
            span.asked -= start;
            span.end = std::min(span.end - start, timeline_.recorded);
        }
        std::erase_if(track.spans, [](const Span& span) { return span.begin >= span.end; });
    }

    Timeline timeline_;
    std::size_t spans_left_;
    Cycle cut_ = emulator::never;
    std::array<Site, emulator::qpu_count> issuing_since_{};
    std::array<Cycle, emulator::qpu_count> stalled_{};
    std::optional<Site> mutex_held_since_;
};

}  // namespace

Timeline record_timeline(const Subject& subject, std::size_t most_spans) {
    SpanRecorder recorder(most_spans);
    const emulator::Machine machine = subject.run({.observer = &recorder});
    return std::move(recorder).finish(machine);
}

}  // namespace qpulab::profile
