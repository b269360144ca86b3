#include "compiler/select/uniform_loads.h"

#include <fmt/core.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <map>

#include "compiler/frontend/frontend.h"

namespace qpulab::select {
namespace {

/// Loads of consecutive words, with null for a word between them that nobody wants.
using WordRun = std::vector<const MemoryEvent*>;

class StreamPlanner {
public:
    StreamPlanner(const KernelFacts& facts, const LoadSet& cacheable_loads, mir::Remarks& remarks)
        : facts_(facts), cacheable_loads_(cacheable_loads), remarks_(remarks) {}

    StreamPlan run() && {
        std::map<Place, std::vector<const MemoryEvent*>> by_block;
        for (const MemoryEvent& event : facts_.events()) {
            if (event.is_plain() && cacheable_loads_.contains(event.instruction) && event.shape.is_uniform() &&
                event.footprint.size == 4 && event.footprint.address_space != frontend::private_space) {
                by_block[event.place].push_back(&event);
            }
        }
        for (const auto& [place, loads] : by_block) {
            std::vector<WordRun> runs = runs_in(loads);
            std::ranges::stable_sort(runs, std::greater{}, &WordRun::size);
            const bool is_only_one = runs.size() == 1 || runs[1].size() == 1;
            const bool reads_on =
                is_only_one && facts_.order.is_header(place) && start_before_loop(runs.front(), place);
            while (runs.size() > (reads_on ? 1 : 0) && runs.back().size() == 1) runs.pop_back();
            plan_steps(loads, runs, reads_on);
        }
        return std::move(plan_);
    }

private:
    /// Reading a word that the kernel does not ask for is only harmless if nothing writes it.
    [[nodiscard]] bool is_never_written(const MemoryEvent& load) const {
        return llvm::none_of(facts_.events(), [&](const MemoryEvent& other) {
            return !other.is_load() && other.footprint.may_share_object(load.footprint);
        });
    }

    [[nodiscard]] std::vector<WordRun> runs_in(std::vector<const MemoryEvent*> loads) const {
        constexpr std::uint32_t most_skipped = 3;
        llvm::DenseMap<const llvm::SCEV*, std::size_t> first_with_base;
        for (const MemoryEvent* load : loads) first_with_base.try_emplace(load->footprint.base, first_with_base.size());
        std::ranges::stable_sort(loads, {}, [&](const MemoryEvent* load) {
            return std::pair(first_with_base[load->footprint.base], static_cast<std::int32_t>(load->footprint.offset));
        });
        std::vector<WordRun> runs;
        for (const MemoryEvent* load : loads) {
            const Footprint* last = runs.empty() ? nullptr : &runs.back().back()->footprint;
            const std::uint32_t skipped = last == nullptr || last->base != load->footprint.base
                                              ? UINT32_MAX
                                              : (load->footprint.offset - last->offset - 4) / 4;
            if (skipped == 0 || (skipped <= most_skipped && is_never_written(*load))) {
                runs.back().resize(runs.back().size() + skipped);
            } else {
                runs.emplace_back();
            }
            runs.back().push_back(load);
        }
        return runs;
    }

    /// Seeks ahead of a loop, if each pass starts where the one before ended.
    bool start_before_loop(const WordRun& run, Place place) {
        const llvm::Loop& loop = *facts_.order.loop_of(place);
        llvm::Value* pointer = accessed_pointer(*run.front()->instruction);
        const auto* address = llvm::dyn_cast<llvm::SCEVAddRecExpr>(facts_.evolution.getSCEV(pointer));
        const auto is_elsewhere_in_loop = [&](const MemoryEvent& event) {
            return event.place != place && event.is_load() && event.shape.is_uniform() &&
                   loop.contains(event.instruction);
        };
        if (address == nullptr || address->getLoop() != &loop || llvm::any_of(facts_.events(), is_elsewhere_in_loop))
            return false;
        const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(address->getStepRecurrence(facts_.evolution));
        llvm::APInt offset(32, 0);
        const auto* phi = llvm::dyn_cast<llvm::PHINode>(
            pointer->stripAndAccumulateConstantOffsets(loop.getHeader()->getDataLayout(), offset, true));
        if (step == nullptr || step->getAPInt() != 4 * run.size() || phi == nullptr ||
            phi->getParent() != loop.getHeader() || loop.getLoopPreheader() == nullptr) {
            return false;
        }
        plan_.starts[loop.getLoopPreheader()] = {phi->getIncomingValueForBlock(loop.getLoopPreheader()),
                                                 static_cast<std::uint32_t>(offset.getZExtValue())};
        return true;
    }

    // Words wait in registers from when they are read. A few are read at a time, unless the code wants a later one
    // first.
    void plan_steps(const std::vector<const MemoryEvent*>& loads, const std::vector<WordRun>& runs, bool reads_on) {
        constexpr std::size_t words_at_a_time = 4;
        llvm::DenseMap<const MemoryEvent*, std::pair<std::size_t, std::size_t>> places;
        for (const auto& [number, run] : llvm::enumerate(runs)) {
            for (const auto& [word, load] : llvm::enumerate(run)) places[load] = {number, word};
        }
        std::vector<std::size_t> words_read(runs.size());
        std::size_t current = reads_on ? 0 : runs.size();
        for (const MemoryEvent* load : loads) {
            if (!places.contains(load)) continue;
            const auto [number, word] = places[load];
            StreamStep& step = plan_.steps[load->instruction];
            std::size_t& next = words_read[number];
            if (word < next) continue;
            const WordRun& run = runs[number];
            if (next == 0)
                remarks_.add(facts_.origin_of(*load),
                             fmt::format("the uniform stream gives {} adjacent word{}{}", run.size(),
                                         run.size() == 1 ? "" : "s", reads_on ? ", and runs on through the loop" : ""));
            if (std::exchange(current, number) != number) step.seek = 4 * (next - word);
            const std::size_t end =
                std::min(run.size(), std::max(word + 1, runs.size() == 1 ? 0 : next + words_at_a_time));
            for (; next < end; ++next) step.words.push_back(run[next] == nullptr ? nullptr : run[next]->instruction);
        }
    }

    const KernelFacts& facts_;
    const LoadSet& cacheable_loads_;
    mir::Remarks& remarks_;
    StreamPlan plan_;
};

}  // namespace

StreamPlan plan_uniform_loads(const KernelFacts& facts, const LoadSet& cacheable_loads, mir::Remarks& remarks) {
    return StreamPlanner(facts, cacheable_loads, remarks).run();
}

}  // namespace qpulab::select
