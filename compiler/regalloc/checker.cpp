#include "compiler/regalloc/checker.h"

// The idea: run the allocated code on names instead of numbers. Each location holds the set of the original's values
// that it is known to equal in all 16 lanes. An instruction of the original puts its result there, a transfer moves
// a set, and where paths meet only what holds on all of them is kept. Then each operand must be in the set of the
// location that it is read from.
//
// A conditional write computes some lanes and takes the others from the location of the value that it keeps. Its
// result is right in all lanes only if that location still holds the kept value, so that is checked like an operand.
//
// Nothing here uses liveness, or the value numbers that the allocator wrote beside its locations.

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "compiler/mir/control_flow.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/print.h"

namespace qpulab::regalloc {
namespace {

using namespace mir;

bool is_mere_copy(const Instruction& instruction) { return instruction.is_plain_move() && !instruction.has_effect(); }

class Contents {
public:
    [[nodiscard]] bool holds(Location location, const Operand& name) const {
        return facts_.contains({location, name}) || facts_.contains({anywhere, name});
    }

    [[nodiscard]] std::vector<Operand> names_in(Location location) const {
        std::vector<Operand> names;
        for (auto fact = facts_.lower_bound({location, {}}); fact != facts_.end() && fact->first == location; ++fact) {
            names.push_back(fact->second);
        }
        return names;
    }

    void overwrite(Location location, const std::vector<Operand>& names) {
        for (const Operand& name : names_in(location)) facts_.erase({location, name});
        for (const Operand& name : names) facts_.emplace(location, name);
    }

    /// Gives each phi's name to the locations that hold its input, all at once.
    void enter(const std::multimap<Operand, Operand>& phis_by_input) {
        std::set<Fact> renamed;
        std::set<Operand> results;
        const auto rename = [&](Location location, const Operand& input) {
            const auto [first, last] = phis_by_input.equal_range(input);
            for (auto phi = first; phi != last; ++phi) renamed.emplace(location, phi->second);
        };
        rename(anywhere, Operand::undefined());
        for (const auto& [location, name] : facts_) rename(location, name);
        for (const auto& [input, result] : phis_by_input) results.insert(result);
        std::erase_if(facts_, [&](const Fact& fact) { return results.contains(fact.second); });
        facts_.merge(renamed);
    }

    /// Keeps what `other` also knows. Says whether anything was lost.
    bool meet(const Contents& other) {
        std::set<Fact> common;
        const auto keep_if_in = [&](const Contents& source, const Contents& witness) {
            std::ranges::copy_if(source.facts_, std::inserter(common, common.end()),
                                 [&](const Fact& fact) { return witness.holds(fact.first, fact.second); });
        };
        keep_if_in(*this, other);
        keep_if_in(other, *this);
        const bool lost = !std::ranges::includes(common, facts_);
        facts_ = std::move(common);
        return lost;
    }

private:
    using Fact = std::pair<Location, Operand>;
    /// An undefined value is as good in one place as in another.
    static constexpr Location anywhere{};

    std::set<Fact> facts_;
};

class Checker {
public:
    Checker(const Function& original, const Function& allocated)
        : original_(original), allocated_(allocated), usable_(allocatable_registers(allocated, has_spills(allocated))) {
        for (const Block& block : original.blocks) {
            for (const Instruction& instruction : block.instructions) {
                if (is_mere_copy(instruction)) sources_.emplace(instruction.result, instruction.operands[0]);
            }
        }
    }

    std::optional<std::string> run() {
        if (!std::ranges::equal(original_.blocks, allocated_.blocks, {}, &Block::successors, &Block::successors)) {
            return "the control flow has changed";
        }
        std::vector<std::optional<Contents>> at_start(original_.blocks.size());
        at_start[0].emplace();
        // What is known only shrinks, so a fault found on the way would also be found at the end.
        for (std::set<BlockId> pending{0}; !pending.empty() && !fault_;) {
            const BlockId block = pending.extract(pending.begin()).value();
            const Contents at_end = run_block(block, *at_start[block]);
            for (const BlockId successor : original_.blocks[block].successors) {
                const Contents entering = follow_edge(block, successor, at_end);
                std::optional<Contents>& known = at_start[successor];
                if (!known || known->meet(entering)) pending.insert(successor);
                if (!known) known = entering;
            }
        }
        return fault_;
    }

private:
    /// A move makes no new value: its result is another name for its source.
    [[nodiscard]] Operand name_of(const Operand& value) const {
        const auto source = sources_.find(value);
        return source == sources_.end() ? value : name_of(source->second);
    }

    [[nodiscard]] Contents follow_edge(BlockId from, BlockId to, Contents contents) const {
        std::multimap<Operand, Operand> phis_by_input;
        for (const Phi& phi : original_.blocks[to].phis)
            phis_by_input.emplace(name_of(phi.input_from(from)), phi.result);
        contents.enter(phis_by_input);
        return contents;
    }

    void fail(BlockId block, const Instruction& instruction, const std::string& reason) {
        if (!fault_) fault_ = fmt::format("b{}: `{}`: {}", block, to_string(instruction), reason);
    }

    Contents run_block(BlockId block, Contents contents) {
        const std::vector<Instruction>& expected = original_.blocks[block].instructions;
        auto next = expected.begin();
        for (const Instruction& actual : allocated_.blocks[block].instructions) {
            std::vector<Operand> written;
            if (needs_staging(actual)) {
                contents.overwrite(scratch, {});
                contents.overwrite(r5, {});
            }
            if (is_transfer(actual.opcode) || is_mere_copy(actual)) {
                const Operand& source = actual.operands[0];
                written = source.needs_location() ? contents.names_in(source.location) : std::vector{source};
            } else {
                next = std::find_if_not(next, expected.end(), is_mere_copy);
                if (const auto reason = compare(*next, actual, contents)) fail(block, actual, *reason);
                if (fault_) break;
                written = {(next++)->result};
            }
            if (!may_write(actual)) fail(block, actual, "it writes a reserved register");
            write_result(actual, written, contents);
        }
        return contents;
    }

    [[nodiscard]] bool may_write(const Instruction& instruction) const {
        const Location location = instruction.result.location;
        if (location == r4) return writes_r4(instruction.opcode);
        // A write to r5 copies lane 0 to all the others.
        if (location == r5) return is_same_in_all_lanes(instruction);
        return !location.is_register() || location == scratch || std::ranges::find(usable_, location) != usable_.end();
    }

    // A value of an earlier pass through a loop needs no erasing: the way into the loop does not hold it.
    static void write_result(const Instruction& instruction, const std::vector<Operand>& names, Contents& contents) {
        const Location location = instruction.result.location;
        if (writes_r4(instruction.opcode)) contents.overwrite(r4, {});
        if (instruction.result.needs_location()) contents.overwrite(location, names);
    }

    [[nodiscard]] std::optional<std::string> compare(const Instruction& expected, const Instruction& actual,
                                                     const Contents& contents) const {
        if (expected.opcode != actual.opcode || expected.condition != actual.condition ||
            expected.flags != actual.flags) {
            return fmt::format("expected `{}`", to_string(expected));
        }
        for (std::size_t index = 0; index < expected.operands.size(); ++index) {
            if (auto reason = compare(expected.operands[index], actual.operands[index], contents)) return reason;
        }
        if (const auto reason = compare(expected.kept, actual.kept, contents)) {
            return fmt::format("the lanes that {} lose their value: {}",
                               expected.is_masked ? "are masked off" : "fail the condition", *reason);
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<std::string> compare(const Operand& expected, const Operand& actual,
                                                     const Contents& contents) const {
        const Operand name = name_of(expected);
        if (actual.needs_location() ? contents.holds(actual.location, name) : actual == name) return std::nullopt;
        const std::vector<Operand> there = contents.names_in(actual.location);
        return fmt::format("{} holds {}, not {}", to_string(actual.location),
                           there.empty() ? "no one value on every path" : to_string(there.front()), to_string(name));
    }

    const Function& original_;
    const Function& allocated_;
    std::vector<Location> usable_;
    std::map<Operand, Operand> sources_;
    std::optional<std::string> fault_;
};

}  // namespace

std::optional<std::string> check_allocation(Function original, const Function& allocated) {
    split_critical_edges(original);
    return Checker(original, allocated).run();
}

}  // namespace qpulab::regalloc
