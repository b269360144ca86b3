// check_restrictions(): walks a program's paths with a RestrictionTracker, and counts along straight lines.

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <tuple>

#include "isa/accesses.h"
#include "isa/restrictions.h"
#include "isa/setup_words.h"

namespace qpulab::isa {
namespace {

using Code = std::span<const std::uint64_t>;

class PathWalker {
public:
    PathWalker(Code code, std::vector<Violation>& found) : code_(code), reached_(code.size()), found_(found) {}

    void walk_all() {
        walk({.at = 0});
        for (std::size_t at = 0; at < code_.size(); ++at) {
            if (reached_[at]) continue;
            // A computed branch with another in its last slot runs only three instructions at its target, so
            // neighbours in such a table need not follow one another.
            if (borrows_slots_) {
                check(RestrictionTracker::without_history(), at);
            } else {
                walk({.at = static_cast<std::int64_t>(at), .tracker = RestrictionTracker::without_history()});
            }
        }
    }

private:
    /// Values of State::at and State::jumps that are not instructions.
    static constexpr std::int64_t no_jump = -1;
    static constexpr std::int64_t unknown = -2;
    static constexpr std::int64_t stop = -3;

    struct State {
        std::int64_t at = 0;
        /// Where control goes after this instruction and each of the next three.
        std::array<std::int64_t, branch_delay_slots + 1> jumps{no_jump, no_jump, no_jump, no_jump};
        RestrictionTracker tracker;

        auto operator<=>(const State&) const = default;
    };

    Footprint check(const RestrictionTracker& tracker, std::size_t at) {
        const Footprint footprint(decode(code_[at]));
        reached_[at] = true;
        if (!tracker.objects_to(footprint)) return footprint;
        for (Violation& violation : tracker.violations(footprint)) {
            violation.instruction = static_cast<std::uint32_t>(at);
            found_.push_back(std::move(violation));
        }
        return footprint;
    }

    void walk(const State& start) {
        pending_.push_back(start);
        while (!pending_.empty()) {
            const State state = pending_.back();
            pending_.pop_back();
            if (state.at == unknown) {
                pass_unknown(state);
            } else if (state.at >= 0 && state.at < std::ssize(code_) && seen_.insert(state).second) {
                step(state);
            }
        }
    }

    void pass_unknown(State state) {
        if (std::ranges::count(state.jumps, no_jump) == std::ssize(state.jumps)) return;
        borrows_slots_ = true;
        state.tracker = RestrictionTracker::without_history();
        follow(state);
    }

    void step(State state) {
        const Instruction instruction = decode(code_[state.at]);
        state.tracker.advance(check(state.tracker, state.at));
        if (instruction.ends_program()) state.jumps[end_delay_slots] = stop;
        if (instruction.is_branch()) {
            if (instruction.branch_condition != BranchCondition::always) follow(state);
            const std::int64_t target = branch_target(instruction, state.at).value_or(-1);
            state.jumps.back() = target >= 0 ? target : unknown;
        }
        follow(state);
    }

    void follow(State state) {
        if (state.jumps.front() != no_jump) {
            state.at = state.jumps.front();
        } else if (state.at != unknown) {
            ++state.at;
        }
        std::shift_left(state.jumps.begin(), state.jumps.end(), 1);
        state.jumps.back() = no_jump;
        pending_.push_back(state);
    }

    Code code_;
    std::vector<bool> reached_;
    std::set<State> seen_;
    std::vector<State> pending_;
    bool borrows_slots_ = false;
    std::vector<Violation>& found_;
};

/// What one run of straight-line code proves about the TMUs and the VPM reader.
class UnitCounter {
public:
    explicit UnitCounter(bool at_program_start) {
        if (at_program_start) unread_ = Bounds{0, 0};
    }

    std::vector<Restriction> count(const Instruction& instruction) {
        std::vector<Restriction> broken;
        count_tmu(instruction, broken);
        if (!count_vpm(instruction)) {
            broken.push_back(Restriction::vpm_read_count);
            unread_.reset();
        }
        return broken;
    }

private:
    struct Tmu {
        std::uint32_t outstanding = 0;  ///< At least.
        bool has_parameter = false;
    };
    struct Bounds {
        std::uint32_t least = 0;
        std::uint32_t most = 0;
    };

    void count_tmu(const Instruction& instruction, std::vector<Restriction>& broken) {
        if (loads_tmu(instruction)) {
            Tmu& tmu = tmus_[instruction.tmu_loaded()];
            tmu.outstanding -= std::min(tmu.outstanding, 1U);
        }
        for (const Write& write : writes_of(instruction)) {
            if (!waddr::is_tmu(write.address)) continue;
            Tmu& tmu = tmus_[waddr::tmu_of(write.address)];
            const bool submits = write.address == waddr::t0s || write.address == waddr::t1s;
            if (submits && tmu.has_parameter && reads_address(instruction, raddr::unif)) {
                broken.push_back(Restriction::texture_with_uniform);
            }
            if (submits && ++tmu.outstanding > max_tmu_lookups) broken.push_back(Restriction::tmu_depth);
            tmu.has_parameter = !submits;
        }
    }

    bool count_vpm(const Instruction& instruction) {
        if (unread_ && reads_address(instruction, raddr::vpm)) {
            if (unread_->most == 0) return false;
            unread_ = Bounds{unread_->least - std::min(unread_->least, 1U), unread_->most - 1};
        }
        for (const Write& write : writes_of(instruction)) {
            if (write.file == File::a && write.address == waddr::vr_setup && !set_up(instruction)) return false;
        }
        return !instruction.ends_program() || !unread_ || unread_->least == 0;
    }

    /// A new setup is ignored while more than one vector is unread (vc4asm addendum).
    bool set_up(const Instruction& instruction) {
        if (!instruction.is_load() || instruction.load_kind != LoadKind::word) {
            unread_.reset();
            return true;
        }
        if (read_setup_kind(instruction.immediate) != SetupKind::vpm) return true;
        const Bounds before = unread_.value_or(Bounds{0, 1});
        const std::uint32_t requested = VpmSetup::decode(instruction.immediate).count;
        unread_ = Bounds{before.least + requested, before.most + requested};
        return before.least <= 1;
    }

    std::array<Tmu, 2> tmus_;
    std::optional<Bounds> unread_;
};

void count_along_lines(Code code, std::vector<Violation>& found) {
    UnitCounter counter(true);
    std::set<std::size_t> line_starts;
    for (std::size_t at = 0; at < code.size(); ++at) {
        if (line_starts.contains(at)) counter = UnitCounter(false);
        const Instruction instruction = decode(code[at]);
        for (const Restriction restriction : counter.count(instruction)) {
            found.push_back(make_violation(restriction));
            found.back().instruction = static_cast<std::uint32_t>(at);
        }
        if (instruction.is_branch()) line_starts.insert(at + branch_delay_slots + 1);
        if (instruction.ends_program()) line_starts.insert(at + end_delay_slots + 1);
    }
}

}  // namespace

std::vector<Violation> check_restrictions(std::span<const std::uint64_t> code) {
    std::vector<Violation> found;
    PathWalker(code, found).walk_all();
    count_along_lines(code, found);
    const auto key = [](const Violation& v) { return std::tie(v.instruction, v.restriction, v.message); };
    std::ranges::sort(found, {}, [&](const Violation& v) { return std::tuple(key(v), v.depends_on_lanes); });
    found.erase(std::ranges::unique(found, {}, key).begin(), found.end());
    return found;
}

}  // namespace qpulab::isa
