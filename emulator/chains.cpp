#include "emulator/chains.h"

#include "emulator/code_store.h"
#include "emulator/control_steps.h"
#include "emulator/delays.h"
#include "emulator/link.h"

namespace qpulab::emulator {

class Chains::Builder {
public:
    Builder(Chains& chains, CodeStore& code, Address pc) : chains_(chains), code_(code), pc_(physical(pc)) {
        open_segment();
        segment().starts_chain = true;
        note_line(pc_);
    }

    void run() {
        for (unsigned count = 0; !delays_.is_due(Delays::jump); ++count) {
            // A segment's addresses must rise, so none goes on past the end of memory.
            CodeLine* line = pc_ < Memory::capacity ? code_.known_line(pc_) : nullptr;
            if (line == nullptr || (count >= usual_length && delays_.any() == 0) || count == most_length) break;
            if (delays_.any_is_due()) close_segment({control_.land}, true);
            delays_.clear_due();
            if (!add_instruction(*line)) return;
            pc_ += isa::instruction_bytes;
            ++segment().length;
            delays_.pass(1);
        }
        Step& last = chains_.steps_.back();
        if (last.routine == control_.branch && delays_.is_due(Delays::jump)) last.routine = control_.branch_and_end;
        end_segment({control_.end}, true, current());
    }

private:
    /// Bounds the code that is repeated when a jump leads into the middle of a chain.
    static constexpr unsigned usual_length = 96;
    static constexpr unsigned most_length = 128;

    [[nodiscard]] Segment& segment() const { return chains_.segments_.back(); }
    [[nodiscard]] std::uint32_t current() const { return chains_.segments_.size() - 1; }
    [[nodiscard]] std::uint32_t next_step() const { return chains_.steps_.size(); }

    /// Returns false if that has ended the chain.
    bool add_instruction(CodeLine& line) {
        const Operation& operation = line.operations[index_in_line(pc_)];
        const bool is_left_out = chains_.routines_ == nullptr || (chains_.jitter_ && operation.is_shared) ||
                                 (operation.instruction.is_branch() && delays_.of(Delays::jump) != 0);
        const std::optional<Link> link = is_left_out ? std::nullopt : make_link(operation, *chains_.routines_);
        if (index_in_line(pc_) == 0) note_line(pc_);
        ChainEntry& entry = line.entries[index_in_line(pc_)];
        if (entry.segment == 0 || (segment().starts_chain && segment().length == 0)) {
            entry = {.segment = current(), .control = !link || link->control ? next_step() : 0};
        }
        if (!link) {
            end_segment({control_.issue}, false, current());
            return false;
        }
        if (link->control) {
            append(link->feeders);
            close_segment(*link->control, false);
            segment().word = link->word;
        }
        append(link->steps);
        if (link->delay)
            delays_.add(operation.instruction.is_branch() ? Delays::jump : Delays::sfu_result, *link->delay);
        return true;
    }

    void append(const std::vector<Step>& steps) {
        for (Step step : steps) {
            step.index = segment().length;
            chains_.steps_.push_back(step);
        }
    }

    void note_line(Address pc) const {
        segment().sets |= 1U << instruction_set(pc);
        segment().cached_from.fill(never);
    }

    void open_segment() { chains_.segments_.push_back({.cached_from = {}, .address = pc_, .first_step = next_step()}); }

    void end_segment(Step control, bool is_landing, std::uint32_t operand) {
        Segment& ended = segment();
        ended.ends_at_landing = is_landing;
        ended.ends_with_line = !is_landing || index_in_line(pc_) != 0;
        ended.last_line = code_.known_line(is_landing ? pc_ - isa::instruction_bytes : pc_) - code_.lines().data();
        control.operand = operand;
        append({control});
    }

    void close_segment(const Step& control, bool is_landing) {
        end_segment(control, is_landing, current() + 1);
        open_segment();
    }

    const ControlRoutines& control_ = control_routines();
    Chains& chains_;
    CodeStore& code_;
    Address pc_;
    Delays delays_;
};

Chains::Chains(const Routines* routines, bool jitter) : routines_(routines), jitter_(jitter) { clear(); }

void Chains::clear() {
    steps_ = {{control_routines().attend}};
    segments_.assign(1, {});
}

std::uint32_t Chains::add(Address pc, CodeStore& code) {
    const std::uint32_t first = segments_.size();
    Builder(*this, code, pc).run();
    return first;
}

std::uint32_t Chains::step_at(const Segment& segment, unsigned index) const {
    std::uint32_t step = segment.first_step;
    while (steps_[step].index < index) ++step;
    return step;
}

void Chains::run_part(std::uint32_t first, unsigned index, Registers& registers, Runner& runner) const {
    for (const Step* step = &steps_[first]; step->index < index; ++step) {
        std::array<Step, 2> alone{*step, {stop}};
        if (step->routine == control_routines().branch_and_end) alone[0].routine = control_routines().branch;
        run_steps(alone.data(), registers, runner);
    }
}

}  // namespace qpulab::emulator
