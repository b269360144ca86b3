#include "compiler/regalloc/coalesce.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "compiler/regalloc/intervals.h"

namespace qpulab::regalloc {
namespace {

using namespace mir;

/// A copy that is needed unless `result` shares its location with `source` or with `alternative`.
struct Affinity {
    Operand result;
    Operand source;
    Operand alternative;
    double frequency = 0;
    Origin origin;
};

std::vector<Affinity> find_affinities(const Function& function, const ControlFlow& flow) {
    std::vector<Affinity> copies;
    for (const BlockId block : flow.order()) {
        for (const Phi& phi : function.blocks[block].phis) {
            for (const auto& [from, value] : phi.inputs) {
                copies.push_back(
                    {phi.result, value, {}, flow.frequency(from), function.blocks[from].terminator().origin});
            }
        }
        for (const Instruction& instruction : function.blocks[block].instructions) {
            if (!instruction.result.is_word() || instruction.is_plain_move()) continue;
            // A choice between two values can start from either.
            const Operand moved = instruction.opcode == Opcode::mov ? instruction.operands[0] : Operand{};
            copies.push_back({instruction.result, instruction.kept, moved, flow.frequency(block), instruction.origin});
        }
    }
    std::erase_if(copies, [](const Affinity& copy) { return !copy.source.is_value() && !copy.alternative.is_value(); });
    std::ranges::stable_sort(copies, std::greater{}, &Affinity::frequency);
    return copies;
}

class Webs {
public:
    explicit Webs(std::vector<Interval> intervals)
        : intervals_(std::move(intervals)), web_of_(intervals_.size()), members_(intervals_.size()) {
        std::iota(web_of_.begin(), web_of_.end(), 0);
        for (const ValueId value : web_of_) members_[value] = {value};
    }

    /// Says whether the two are now in one web.
    bool join(const Operand& a, const Operand& b) {
        if (a.kind != b.kind) return false;
        const ValueId first = web_of_[a.number];
        const ValueId second = web_of_[b.number];
        if (first != second && !intervals_[first].overlaps(intervals_[second])) unite(first, second);
        return web_of_[a.number] == web_of_[b.number];
    }

    /// Call before any `join`.
    void join_copy(ValueId copy, ValueId source) { unite(web_of_[copy], web_of_[source]); }

    std::vector<std::vector<ValueId>> take() && {
        std::erase_if(members_, [](const std::vector<ValueId>& web) { return web.size() < 2; });
        for (std::vector<ValueId>& web : members_) std::ranges::sort(web);
        return std::move(members_);
    }

private:
    void unite(ValueId large, ValueId small) {
        if (members_[large].size() < members_[small].size()) std::swap(large, small);
        intervals_[large].merge(intervals_[small]);
        for (const ValueId value : std::exchange(members_[small], {})) {
            web_of_[value] = large;
            members_[large].push_back(value);
        }
    }

    std::vector<Interval> intervals_;
    std::vector<ValueId> web_of_;
    std::vector<std::vector<ValueId>> members_;
};

}  // namespace

std::vector<std::vector<ValueId>> find_webs(const Function& function, const ControlFlow& flow, const Liveness& liveness,
                                            Remarks* remarks) {
    Webs webs(find_intervals(function, liveness));
    const std::vector<ValueId> sources = find_sources(function);
    for (ValueId value = 0; value < sources.size(); ++value) {
        if (sources[value] != value) webs.join_copy(value, sources[value]);
    }
    const ValueNames names(function);
    for (const Affinity& copy : find_affinities(function, flow)) {
        if (webs.join(copy.result, copy.source) || webs.join(copy.result, copy.alternative) || remarks == nullptr)
            continue;
        const ValueId source = (copy.source.is_value() ? copy.source : copy.alternative).number;
        remarks->add(copy.origin,
                     fmt::format("not coalesced: {} and {}, or values that share with them, are live at once",
                                 names.of(copy.result.number), names.of(source)));
    }
    return std::move(webs).take();
}

Changed coalesce(Function& function, Remarks& remarks) {
    const ControlFlow flow(function);
    function.webs = find_webs(function, flow, Liveness(function, flow), &remarks);
    return changed_if(!function.webs.empty());
}

}  // namespace qpulab::regalloc
