#include "compiler/regalloc/allocate.h"

// Whole webs are placed first, the accumulators going where they save most for the time they are held. That can run
// out of registers when pressure is near the limit. Then single values are placed in the order of dominance, which
// in SSA form never needs more registers than the peak pressure (Hack, Grund and Goos, CC 2006).

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "compiler/mir/machine.h"
#include "compiler/regalloc/bookings.h"
#include "compiler/regalloc/parallel_copy.h"
#include "compiler/regalloc/preferences.h"
#include "compiler/regalloc/scratch_registers.h"

namespace qpulab::regalloc {
namespace {

using namespace mir;

class Allocator {
public:
    Allocator(const Function& function, const Liveness& liveness)
        : function_(function),
          flow_(function),
          registers_(allocatable_registers(function, has_spills(function))),
          intervals_(find_intervals(function, liveness)),
          preferences_(find_preferences(function, flow_, intervals_)),
          webs_(preferences_.webs),
          of_web_(webs_.size()) {}

    /// Each value's location, if every web fits whole.
    std::optional<std::vector<Location>> place_webs() {
        Bookings bookings;
        leave_results_in_r4();
        give_out_accumulators(bookings);
        files_ = choose_files(webs_, of_web_);

        // What has a wish and runs often chooses first. In the order of the code, fewer gaps are left unusable.
        std::vector<std::size_t> in_order(webs_.size());
        std::iota(in_order.begin(), in_order.end(), 0);
        std::vector<std::size_t> by_need = in_order;
        std::ranges::stable_sort(by_need, std::greater{}, [&](std::size_t index) {
            return std::pair(webs_[index].wish.is_in_a_file(), webs_[index].frequency);
        });
        const std::vector<Location> in_accumulators = of_web_;
        if (!give_out_files(bookings, by_need)) {
            of_web_ = in_accumulators;
            if (!give_out_files(bookings, in_order)) return std::nullopt;
        }
        std::vector<Location> locations(function_.value_count);
        for (std::size_t index = 0; index < webs_.size(); ++index) {
            for (const ValueId value : webs_[index].values) locations[value] = of_web_[index];
        }
        return locations;
    }

    /// Each value's location: where it can, the one that `place_webs` or an earlier value gave its web.
    std::vector<Location> place_values() {
        Bookings bookings;
        std::vector<Location> locations(function_.value_count);
        const auto place = [&](const Operand& value) {
            if (!value.needs_location()) return;
            const std::uint32_t web = preferences_.web_of[value.number];
            const Interval& interval = intervals_[value.number];
            if (of_web_[web] == Location{} || !bookings.book(of_web_[web], interval)) {
                of_web_[web] = book_any(bookings, web, interval);
            }
            if (of_web_[web] == Location{})
                throw std::logic_error("more values are live than there are registers: run `spill` before `allocate`");
            locations[value.number] = of_web_[web];
        };
        for (const BlockId block : flow_.order()) {
            for (const Phi& phi : function_.blocks[block].phis) place(phi.result);
            for (const Instruction& instruction : function_.blocks[block].instructions) place(instruction.result);
        }
        return locations;
    }

    [[nodiscard]] const std::vector<Web>& webs() const { return webs_; }

private:
    /// A result of the TMU or the SFU needs no register if it is dead before the next one comes.
    void leave_results_in_r4() {
        const std::vector<Point> starts = block_starts(function_);
        for (BlockId block = 0; block < function_.blocks.size(); ++block) {
            const std::vector<Instruction>& instructions = function_.blocks[block].instructions;
            Point overwritten = starts[block + 1] - 1;
            for (std::size_t index = instructions.size(); index-- > 0;) {
                if (!writes_r4(instructions[index].opcode)) continue;
                const std::uint32_t web = preferences_.web_of[instructions[index].result.number];
                const auto& segments = webs_[web].interval.segments();
                if (webs_[web].values.size() == 1 && segments.size() == 1 && segments[0].end <= overwritten) {
                    of_web_[web] = r4;
                }
                overwritten = read_point(starts[block], index) + 1;
            }
        }
    }

    bool give_out_files(Bookings bookings, const std::vector<std::size_t>& order) {
        return std::ranges::all_of(order, [&](std::size_t index) {
            if (of_web_[index] == Location{}) of_web_[index] = book_any(bookings, index, webs_[index].interval);
            return of_web_[index] != Location{};
        });
    }

    void give_out_accumulators(Bookings& bookings) {
        for (std::size_t index = 0; index < webs_.size(); ++index) {
            const Web& web = webs_[index];
            if (web.wish.is_accumulator() && web.wish < scratch && !web.is_spilled && of_web_[index] == Location{} &&
                bookings.book(web.wish, web.interval)) {
                of_web_[index] = web.wish;
            }
        }
        std::vector<std::pair<double, std::size_t>> by_loss_density;
        for (std::size_t index = 0; index < webs_.size(); ++index) {
            const Web& web = webs_[index];
            if (web.is_spilled || of_web_[index] != Location{} || web.wish == scratch || web.wish == r5) continue;
            // Any read from a file also takes a port that another operation could have paired on.
            constexpr double share_of_port_costs = 0.25;
            double port_costs = std::abs(web.cost_in_a - web.cost_in_b);
            for (const Web::Rival& rival : web.rivals) port_costs += rival.cost;
            const double saving = std::min(web.cost_in_a, web.cost_in_b) + share_of_port_costs * port_costs;
            if (saving > 0) by_loss_density.emplace_back(-saving / web.interval.length(), index);
        }
        std::ranges::sort(by_loss_density);
        for (const auto& [density, index] : by_loss_density) {
            of_web_[index] = book_of_kind(bookings, Location::Kind::accumulator, webs_[index].interval);
        }
    }

    Location book_of_kind(Bookings& bookings, Location::Kind kind, const Interval& interval) const {
        for (const Location location : registers_) {
            if (location.kind == kind && bookings.book(location, interval)) return location;
        }
        return {};
    }

    Location book_any(Bookings& bookings, std::size_t web, const Interval& interval) const {
        using enum Location::Kind;
        if (webs_[web].is_spilled) return bookings.book_slot(interval);
        const bool prefers_b = files_[web] == file_b;
        for (const Location::Kind kind : {prefers_b ? file_b : file_a, prefers_b ? file_a : file_b, accumulator}) {
            if (const Location location = book_of_kind(bookings, kind, interval); location != Location{})
                return location;
        }
        return {};
    }

    const Function& function_;
    ControlFlow flow_;
    std::vector<Location> registers_;
    std::vector<Interval> intervals_;
    Preferences preferences_;
    const std::vector<Web>& webs_;
    std::vector<Location> of_web_;
    std::vector<Location::Kind> files_;
};

void write_locations(Function& function, const std::vector<Location>& locations) {
    const auto locate = [&](Operand& operand) {
        if (!operand.needs_location()) return;
        operand.location = locations[operand.number];
        operand.number = function.original_of(operand.number);
    };
    for_each_use_in(function, locate);
    for_each_definition_in(function, [&](BlockId, Operand& result) { locate(result); });
    function.originals.clear();
    function.webs.clear();
    function.wishes.clear();
}

void replace_phis_with_copies(Function& function, Location spare_slot) {
    for (Block& block : function.blocks) {
        std::map<BlockId, std::vector<Copy>> by_predecessor;
        for (const Phi& phi : std::exchange(block.phis, {})) {
            for (const Phi::Input& input : phi.inputs) by_predecessor[input.block].push_back({phi.result, input.value});
        }
        for (const auto& [predecessor, copies] : by_predecessor) {
            for (const auto& [to, from] : order_parallel_copy(copies, scratch, spare_slot)) {
                const bool stores = to.location.is_slot() && !from.location.is_slot();
                function.blocks[predecessor].insert_before_terminator(
                    {stores ? Opcode::spill : Opcode::copy, to, {from}});
            }
        }
    }
}

}  // namespace

void allocate_with(Function& function, const Liveness& liveness, Remarks& remarks) {
    Allocator allocator(function, liveness);
    std::optional<std::vector<Location>> locations = allocator.place_webs();
    if (!locations) {
        remarks.add({}, "too few registers are free to keep every coalesced value in one place");
        locations = allocator.place_values();
    }
    lend_scratch_registers(function, allocator.webs(), *locations);
    std::uint32_t slot_count = 0;
    for (const Location location : *locations) {
        if (location.is_slot()) slot_count = std::max(slot_count, location.index + 1);
    }
    write_locations(function, *locations);
    replace_phis_with_copies(function, Location::slot(slot_count));
    function.stage = Stage::allocated;
}

Changed allocate(Function& function, Remarks& remarks) {
    split_critical_edges(function);
    allocate_with(function, Liveness(function, ControlFlow(function)), remarks);
    return Changed::yes;
}

}  // namespace qpulab::regalloc
