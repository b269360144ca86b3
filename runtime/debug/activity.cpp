#include "runtime/debug/activity.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/report/quantities.h"

namespace qpulab::debug {
namespace {

using emulator::Stall;
using profile::Span;
using profile::Track;

constexpr std::size_t parts_of_summary = 4096;
/// A recording knows less of the waits that are under way at its two ends, so it reaches this far past what is wanted.
constexpr Cycle margin = 4096;

float& share_of(Shares& shares, const Span& span) {
    constexpr std::array of_units{Stall::tmu_result, Stall::dma_load, Stall::dma_store, Stall::mutex};
    if (span.kind == Span::Kind::issuing) return shares.issuing;
    const auto unit = static_cast<std::size_t>(span.kind) - static_cast<std::size_t>(Span::Kind::lookup);
    return shares.stalls.at(
        static_cast<std::size_t>(span.kind == Span::Kind::stalled ? span.stall : of_units.at(unit)));
}

/// Equal parts of a time.
struct Grid {
    double from = 0;
    double to = 0;
    std::vector<Shares>& parts;

    /// Calls `add` with each part that a stretch overlaps, and the fraction of the part that it covers.
    void spread(double begin, double end, auto add) const {
        const auto count = static_cast<double>(parts.size());
        const double first = std::max(0.0, (begin - from) / (to - from) * count);
        const double last = std::min(count, (end - from) / (to - from) * count);
        if (first >= last) return;
        for (auto index = static_cast<std::size_t>(first); static_cast<double>(index) < last; ++index) {
            const auto left = static_cast<double>(index);
            add(parts[index], static_cast<float>(std::min(last, left + 1) - std::max(first, left)));
        }
    }

    void add(const Span& span) const {
        spread(static_cast<double>(span.begin), static_cast<double>(span.end),
               [&](Shares& shares, float fraction) { share_of(shares, span) += fraction; });
    }
};

std::vector<Track> record_tracks(History& history, Cycle begin, Cycle end, const std::stop_token& token) {
    Playback playback = history.recall(begin - std::min(begin, margin), token);
    const profile::Subject stretch{.run = [&](const profile::Experiment& experiment) {
        playback.advance_to(token.stop_requested() ? 0 : end + margin, experiment.observer);
        return playback.machine();
    }};
    profile::Timeline timeline = profile::record_timeline(stretch, SIZE_MAX);
    std::vector<Track> tracks = std::move(timeline.qpus);
    std::ranges::move(timeline.units, std::back_inserter(tracks));
    for (Track& track : tracks) {
        std::erase_if(track.spans, [&](const Span& span) { return span.end <= begin || span.begin >= end; });
        if (track.spans.empty()) continue;
        track.spans.front().begin = std::max(track.spans.front().begin, begin);
        track.spans.back().end = std::min(track.spans.back().end, end);
    }
    return tracks;
}

}  // namespace

std::optional<Activity> Activity::record(History& history, Cycle begin, Cycle end, const std::stop_token& token) {
    Activity activity;
    activity.begin_ = begin;
    activity.end_ = std::max(end, begin + 1);
    for (Cycle from = begin; from < activity.end_; from += most_in_detail) {
        activity.tracks_ = record_tracks(history, from, std::min(activity.end_, from + most_in_detail), token);
        if (token.stop_requested()) return std::nullopt;
        if (activity.end_ - begin <= most_in_detail) break;

        activity.summaries_.resize(activity.tracks_.size(), std::vector<Shares>(parts_of_summary));
        for (std::size_t track = 0; track < activity.tracks_.size(); ++track) {
            const Grid grid{static_cast<double>(begin), static_cast<double>(end), activity.summaries_[track]};
            for (const Span& span : std::exchange(activity.tracks_[track].spans, {})) grid.add(span);
        }
    }
    return activity;
}

std::vector<Shares> Activity::columns(std::size_t track, double from, double to, std::size_t count) const {
    std::vector<Shares> parts(count);
    const Grid grid{from, to, parts};
    const std::vector<Span>& spans = tracks_.at(track).spans;
    auto span =
        std::ranges::partition_point(spans, [&](const Span& at) { return static_cast<double>(at.end) <= from; });
    for (; span != spans.end() && static_cast<double>(span->begin) < to; ++span) grid.add(*span);

    const double length = static_cast<double>(end_ - begin_) / parts_of_summary;
    for (std::size_t index = 0; is_summary() && index < parts_of_summary; ++index) {
        const double start = static_cast<double>(begin_) + length * static_cast<double>(index);
        const Shares& known = summaries_[track][index];
        grid.spread(start, start + length, [&](Shares& shares, float fraction) {
            shares.issuing += known.issuing * fraction;
            for (std::size_t stall = 0; stall < emulator::stall_count; ++stall) {
                shares.stalls.at(stall) += known.stalls.at(stall) * fraction;
            }
        });
    }
    return parts;
}

const Span* Activity::span_at(std::size_t track, Cycle time) const {
    const std::vector<Span>& spans = tracks_.at(track).spans;
    const auto span = std::ranges::upper_bound(spans, time, {}, &Span::end);
    return span != spans.end() && span->begin <= time ? &*span : nullptr;
}

}  // namespace qpulab::debug
