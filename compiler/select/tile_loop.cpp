#include "compiler/select/tile_loop.h"

namespace qpulab::select {

using namespace mir;
using isa::UniformKind;
using isa::volume;

namespace {

constexpr Operand one = Operand::constant(1);
constexpr Operand every_lane = Operand::constant(isa::lane_count);

}  // namespace

TileLoop::TileLoop(Builder& builder, const middle::LegalKernel& legal, bool idle_lanes_mirror)
    : builder_(builder),
      tiling_(legal.tiling),
      local_size_(legal.guard.local_size),
      range_(legal.guard.range),
      lanes_per_item_(legal.lanes_per_item),
      takes_turns_(builder.function().variant.takes_turns),
      header_(builder.new_block()) {
    if (takes_turns_) start_turns();
    for (std::uint32_t dimension = 0; dimension < 3; ++dimension) {
        tile_variables_[dimension] = builder.new_variable(uniform(UniformKind::first_tile, dimension));
    }
    tiles_left_variable_ = builder.new_variable(uniform(UniformKind::tiles_to_run));
    builder.jump(header_);
    builder.begin(header_);
    for (std::uint32_t dimension = 0; dimension < 3; ++dimension) {
        tile_[dimension] = has_one_tile_along(dimension) ? zero : builder.snapshot(tile_variables_[dimension]);
    }
    tiles_left_ = builder.snapshot(tiles_left_variable_);

    mask_ = {all_ones, count_lanes(), idle_lanes_mirror};
    position_ = builder.lane();
    if (mask_.count == every_lane) return;
    mask_.lanes = first_lanes(builder, mask_.count).lanes;
    if (idle_lanes_mirror) position_ = builder.compute(Opcode::min, position_, builder.sub(mask_.count, one));
}

Operand TileLoop::uniform(UniformKind kind, std::uint32_t dimension) {
    if (kind == UniformKind::local_size && local_size_) return Operand::constant((*local_size_)[dimension]);
    if (local_size_ && volume(*local_size_) <= isa::lane_count) {
        if (kind == UniformKind::team_size) return one;
        if (kind == UniformKind::team_member) return zero;
    }
    if (kind == UniformKind::team_size && local_size_ && takes_turns_)
        return Operand::constant((volume(*local_size_) - 1) / (2 * isa::lane_count) + 1);
    return builder_.uniform({kind, dimension});
}

bool TileLoop::has_one_tile_along(std::uint32_t dimension) const {
    return range_.most && range_.most->at(dimension) <= (fills_lanes(tiling_, dimension) ? isa::lane_count : 1);
}

Operand TileLoop::group_size() {
    Operand items = uniform(UniformKind::local_size);
    items = builder_.compute(Opcode::mul24, items, uniform(UniformKind::local_size, 1));
    return builder_.compute(Opcode::mul24, items, uniform(UniformKind::local_size, 2));
}

Operand TileLoop::count_lanes() {
    const auto left_for = [&](Operand qpu, Operand items) {
        return builder_.compute(Opcode::min, builder_.sub(items, builder_.shl(qpu, 4)), every_lane);
    };
    if (tiling_ == isa::Tiling::items) return Operand::constant(lanes_per_item_);
    if (tiling_ == isa::Tiling::groups) {
        if (local_size_ && volume(*local_size_) % isa::lane_count == 0) return every_lane;
        const Operand items = group_size();
        return left_for(uniform(UniformKind::team_member), items);
    }
    const std::uint32_t along = fills_lanes(tiling_, 0) ? 0 : 1;
    if (range_.multiple[along] % isa::lane_count == 0 || (local_size_ && (*local_size_)[along] % isa::lane_count == 0))
        return every_lane;
    return left_for(tile_[along], uniform(UniformKind::global_size, along));
}

void TileLoop::barrier(const LaneMask& mask) {
    builder_.perform(Opcode::arrive, mask.is_prefix() ? all_ones : mask.lanes);
    meet_team();
}

Operand TileLoop::qpu_in_team() {
    const Operand member = uniform(UniformKind::team_member);
    if (!takes_turns_) return member;
    const Operand second = builder_.sub(member, uniform(UniformKind::team_size));
    return builder_.select(Test::less(second, zero), member, second);
}

/// Not zero if the group is large enough to have a member of this number.
Operand TileLoop::is_member(Operand number) {
    const Operand items = group_size();
    return builder_.compute(Opcode::asr, builder_.sub(builder_.shl(number, 4), items), Operand::constant(31));
}

Operand TileLoop::has_partner() {
    if (local_size_ && (volume(*local_size_) - 1) / isa::lane_count % 2 == 1) return all_ones;
    const Operand team_size = uniform(UniformKind::team_size);
    return is_member(builder_.add(qpu_in_team(), team_size));
}

// The second member reads its uniforms before the first can move the stream.
void TileLoop::start_turns() {
    const Operand member = uniform(UniformKind::team_member);
    is_ahead_variable_ = builder_.new_variable(is_member(builder_.add(member, uniform(UniformKind::team_size))));
    meet_partner([] {});
}

// The member that comes second goes straight on, and so is the first at the next barrier: one switch serves for each.
void TileLoop::meet_partner(const std::function<void()>& once_both_are_here) {
    if (!takes_turns_) {
        once_both_are_here();
        return;
    }
    builder_.if_any(
        Test::is_set(is_ahead_variable_),
        [&] {
            builder_.perform(Opcode::switch_turn);
            builder_.assign(is_ahead_variable_, zero);
        },
        [&] {
            once_both_are_here();
            builder_.assign(is_ahead_variable_, has_partner());
        });
}

void TileLoop::meet_team() {
    meet_partner([&] { meet_qpus(); });
}

// Each QPU waits on a semaphore of its own, so a quick one that comes to the next barrier cannot take the signal
// that was meant for a slow one. The first of the team counts the others in, then lets each go.
void TileLoop::meet_qpus() {
    const Operand team_size = uniform(UniformKind::team_size);
    if (team_size == one) return;

    const Operand own = uniform(UniformKind::program_index);
    const Operand member = qpu_in_team();
    builder_.if_any(
        Test::is_set(member),
        [&] {
            builder_.perform(Opcode::semaphore_release, builder_.sub(own, member));
            builder_.perform(Opcode::semaphore_acquire, own);
        },
        [&] { builder_.if_any(!Test::equal(team_size, one), [&] { lead_barrier(own, team_size); }); });
}

void TileLoop::lead_barrier(Operand semaphore, Operand team_size) {
    for (const Opcode opcode : {Opcode::semaphore_acquire, Opcode::semaphore_release}) {
        const Operand member = builder_.new_variable(builder_.sub(team_size, one));
        builder_.do_while([&] {
            builder_.perform(opcode, opcode == Opcode::semaphore_acquire ? semaphore : builder_.add(semaphore, member));
            builder_.assign(member, builder_.sub(member, one));
            return Test::is_set(member);
        });
    }
}

/// Adds the step digit by digit. A dimension that the kernel never asks for leaves only dead code.
void TileLoop::step_to_next_tile() {
    std::uint32_t last = 2;
    while (last > 0 && has_one_tile_along(last)) --last;
    Operand carry = zero;
    for (std::uint32_t dimension = 0; dimension <= last; ++dimension) {
        if (has_one_tile_along(dimension)) continue;
        const Operand sum =
            builder_.sub(builder_.add(tile_[dimension], uniform(UniformKind::tile_step, dimension)), carry);
        if (dimension == last) {  // It would only wrap after the last tile.
            builder_.assign(tile_variables_[dimension], sum);
            return;
        }
        const Operand wrapped = builder_.sub(sum, uniform(UniformKind::tile_count, dimension));
        builder_.assign(tile_variables_[dimension], builder_.select(Test::less(wrapped, zero), sum, wrapped));
        carry = builder_.compute(Opcode::bit_not, builder_.compute(Opcode::asr, wrapped, Operand::constant(31)));
    }
}

void TileLoop::close(bool uses_local_memory, std::uint32_t end_step) {
    // The next group has the same local memory, which a slower QPU of the team may still be using.
    if (uses_local_memory) {
        builder_.perform(Opcode::wait_store);
        meet_team();
    } else if (takes_turns_) {
        builder_.perform(Opcode::wait_store);
        meet_partner([] {});  // so that a QPU is in one tile at a time
    }
    step_to_next_tile();
    const Operand tiles_after = builder_.sub(tiles_left_, one);
    builder_.assign(tiles_left_variable_, tiles_after);
    std::vector<Binding>& bindings = builder_.function().bindings;
    bindings.push_back({.subject = Binding::Subject::tiles_left, .end = end_step, .value = tiles_left_});
    bindings.push_back({.subject = Binding::Subject::tiles_after, .end = end_step, .value = tiles_after});
    const BlockId done = builder_.new_block();
    builder_.branch_if_any(Test::is_set(tiles_left_variable_), header_, done);
    builder_.begin(done);
}

// Where only one of the two comes to a barrier, the program deadlocks, as it would if they had a QPU each. It must not
// end with the other's work undone, so the first to finish says so on the QPU's semaphore.
void TileLoop::end_turns() {
    const Operand own = uniform(UniformKind::program_index);
    const auto acquire = [&] { builder_.perform(Opcode::semaphore_acquire, own); };
    builder_.if_any(
        Test::is_set(is_ahead_variable_),
        [&] {
            builder_.perform(Opcode::semaphore_release, own);
            builder_.perform(Opcode::switch_turn);
            acquire();
            acquire();
        },
        [&] { builder_.if_any(Test::is_set(has_partner()), acquire); });
}

void TileLoop::end() {
    builder_.perform(Opcode::wait_store);
    if (takes_turns_) end_turns();
    builder_.end();
}

}  // namespace qpulab::select
