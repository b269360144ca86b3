#include "compiler/regalloc/preferences.h"

#include <algorithm>

#include "compiler/mir/machine.h"

namespace qpulab::regalloc {
namespace {

using namespace mir;

constexpr std::uint32_t no_web = UINT32_MAX;

/// What a read from a file costs when it comes this many instructions after the write. Two operations often share
/// an instruction, so one in between does not always hide the wait.
double cost_of_waiting(std::size_t distance) {
    if (distance == 1) return 1;
    if (distance == 2) return 0.4;
    return distance == 3 ? 0.1 : 0;
}

class CostCounter {
public:
    CostCounter(Preferences& preferences, double frequency) : preferences_(preferences), frequency_(frequency) {}

    void count(const std::vector<Instruction>& instructions) {
        for (std::size_t index = 0; index < instructions.size(); ++index) {
            const Instruction& instruction = instructions[index];
            const auto& [a, b] = instruction.operands;
            for (const Operand& value : {a, b, instruction.result}) {
                if (value.is_word()) web_of(value).frequency = std::max(web_of(value).frequency, frequency_);
            }
            for (std::size_t distance = 1; distance <= index && cost_of_waiting(distance) > 0; ++distance) {
                const Operand& written = instructions[index - distance].result;
                if (written == a || written == b) charge(written, cost_of_waiting(distance), cost_of_waiting(distance));
            }
            if (instruction.opcode == Opcode::rotate) {
                charge(a, 1, 1);
            } else if (info(instruction.opcode).unit != Unit::none && a != b) {
                count_read_ports(a, b);
                count_read_ports(b, a);
            }
        }
    }

private:
    Web& web_of(const Operand& value) { return preferences_.webs[preferences_.web_of[value.number]]; }

    void charge(const Operand& value, double in_a, double in_b) {
        if (!value.is_word()) return;
        web_of(value).cost_in_a += in_a * frequency_;
        web_of(value).cost_in_b += in_b * frequency_;
    }

    void count_read_ports(const Operand& value, const Operand& other) {
        if (is_small_immediate(other)) charge(value, 0, 1);
        if (other == Operand::of(Port::lane)) charge(value, 1, 0);
        if (value.is_word() && other.is_word()) {
            web_of(value).rivals.push_back({preferences_.web_of[other.number], frequency_});
        }
    }

    Preferences& preferences_;
    double frequency_;
};

}  // namespace

Preferences find_preferences(const Function& function, const ControlFlow& flow,
                             const std::vector<Interval>& intervals) {
    Preferences preferences{.web_of = std::vector(function.value_count, no_web)};
    for (const std::vector<ValueId>& values : function.webs) {
        for (const ValueId value : values) preferences.web_of[value] = preferences.webs.size();
        preferences.webs.emplace_back();
    }
    // A copy that shares with its source only makes that live longer.
    std::vector<ValueId> owners = find_sources(function);
    std::vector<Interval> lives = intervals;
    for (ValueId value = 0; value < owners.size(); ++value) {
        const std::uint32_t web = preferences.web_of[value];
        if (web == no_web || web != preferences.web_of[owners[value]]) owners[value] = value;
        if (owners[value] != value) lives[owners[value]].merge(intervals[value]);
    }
    for_each_definition_in(function, [&](BlockId, const Operand& result) {
        if (!result.needs_location() || owners[result.number] != result.number) return;
        std::uint32_t& index = preferences.web_of[result.number];
        if (index == no_web || preferences.webs[index].interval.overlaps(lives[result.number])) {
            index = preferences.webs.size();
            preferences.webs.emplace_back();
        }
        Web& web = preferences.webs[index];
        web.values.push_back(result.number);
        web.interval.merge(lives[result.number]);
        web.is_spilled = !result.is_word();
        if (web.wish == Location{}) web.wish = function.wish_of(result.number);
    });
    for (ValueId value = 0; value < owners.size(); ++value) {
        if (owners[value] == value) continue;
        preferences.web_of[value] = preferences.web_of[owners[value]];
        preferences.webs[preferences.web_of[value]].values.push_back(value);
    }
    for (const BlockId block : flow.order()) {
        CostCounter(preferences, flow.frequency(block)).count(function.blocks[block].instructions);
    }
    return preferences;
}

std::vector<Location::Kind> choose_files(const std::vector<Web>& webs, const std::vector<Location>& placed) {
    using enum Location::Kind;
    std::vector<Location::Kind> files(webs.size(), none);
    const auto is_settled = [&](std::size_t index) {
        return placed[index].is_accumulator() || webs[index].wish.is_in_a_file() || webs[index].wish.is_accumulator();
    };
    for (std::size_t index = 0; index < webs.size(); ++index) {
        if (webs[index].wish.is_in_a_file() && !placed[index].is_accumulator()) files[index] = webs[index].wish.kind;
    }
    // Each change after the first round lowers the total cost, so this settles; a few rounds get nearly all.
    constexpr int rounds = 4;
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < webs.size(); ++index) {
            if (is_settled(index)) continue;
            double gain_in_a = webs[index].cost_in_b - webs[index].cost_in_a;
            for (const Web::Rival& rival : webs[index].rivals) {
                if (files[rival.web] == file_a) gain_in_a -= rival.cost;
                if (files[rival.web] == file_b) gain_in_a += rival.cost;
            }
            if (gain_in_a != 0 || files[index] == none) files[index] = gain_in_a > 0 ? file_a : file_b;
        }
    }
    return files;
}

}  // namespace qpulab::regalloc
