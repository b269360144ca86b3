#include "emulator/link.h"

#include "emulator/control_steps.h"
#include "emulator/delays.h"
#include "emulator/lowering.h"
#include "isa/operations.h"

namespace qpulab::emulator {
namespace {

using isa::File;
using isa::Instruction;

Routine routine_for(const UnitWrite& write) {
    const ControlRoutines& control = control_routines();
    if (isa::waddr::is_sfu(write.address)) return control.start_sfu;
    switch (write.address) {
        case isa::waddr::t0s:
        case isa::waddr::t1s:
            return control.request_lookup;
        case isa::waddr::vpm:
            return control.write_vpm;
        case isa::waddr::vr_setup:
            return write.file == File::a ? control.set_up_read : control.set_up_write;
        case isa::waddr::vr_addr:
            return write.file == File::a ? control.start_load : control.start_store;
        case isa::waddr::mutex:
            return control.release_mutex;
        case isa::waddr::unif_addr:
            return control.restart_uniforms;
        case isa::waddr::tmu_noswap:
            return control.set_tmu_swap;
        default:
            return nullptr;
    }
}

/// Each function returns false for a form that it has no steps for.
class Linker {
public:
    Linker(const Operation& operation, const Routines& routines, Link& link)
        : operation_(operation), instruction_(operation.instruction), routines_(routines), link_(link) {}

    bool run() {
        if (operation_.is_watched) return false;
        if (instruction_.is_branch()) return branch();
        if (!operation_.has_steps) return false;
        switch (operation_.uses) {
            case 0:
                return lower(instruction_, routines_, link_.steps);
            case use::uniform:
                return read(control_.read_uniform, isa::raddr::unif);
            case use::vpm_read:
                return read(control_.read_vpm, isa::raddr::vpm);
            case use::load_wait:
                return await({control_.await_load});
            case use::store_wait:
                return await({control_.await_store});
            case use::mutex:
                return await({control_.acquire_mutex});
            case use::semaphore:
                link_.word = instruction_.immediate;
                return await({control_.pass_semaphore});
            case use::tmu_load:
                return load_lookup();
            case use::tmu_load | use::uniform:
                return read(control_.await_lookup_and_read_uniform, isa::raddr::unif) && take_lookup();
            case use::unit_write:
                return operation_.unit_write_count == 1 && write(operation_.unit_writes[0]);
            default:
                return false;
        }
    }

private:
    bool branch() {
        if (operation_.uses != 0 || !instruction_.branch_relative || instruction_.branch_register ||
            instruction_.sets_flags() || links(instruction_) || instruction_.immediate % isa::instruction_bytes != 0) {
            return false;
        }
        link_.steps.push_back({.routine = control_.branch,
                               .code = static_cast<std::uint8_t>(instruction_.branch_condition),
                               .operand = instruction_.immediate});
        link_.delay = Delays::jump_instructions;
        return true;
    }

    bool await(const Step& control) {
        link_.control = control;
        return lower(instruction_, routines_, link_.steps);
    }

    bool read(Routine routine, std::uint8_t address) {
        const bool in_a = instruction_.raddr_a == address;
        if (in_a && instruction_.raddr_b == address && !instruction_.has_small_immediate()) return false;
        if (!await({.routine = routine, .target = in_a ? Slot::input_a : Slot::input_b})) return false;
        std::vector<Step>& steps = link_.steps;
        if (steps.size() == 1 && steps[0].routine == routines_.copy() && steps[0].a == link_.control->target) {
            link_.control->target = steps[0].target;
            steps.clear();
        }
        return true;
    }

    bool load_lookup() {
        if (!isa::selects(instruction_, isa::Mux::r4))
            return await({.routine = control_.load_lookup, .code = instruction_.tmu_loaded()});
        return await({control_.await_lookup}) && take_lookup();
    }

    bool take_lookup() {
        link_.control->code = instruction_.tmu_loaded();
        link_.steps.push_back({.routine = control_.take_lookup, .code = instruction_.tmu_loaded()});
        return true;
    }

    bool write(const UnitWrite& write) {
        const bool is_add = write.value == Slot::add_output;
        const bool may_give_flags = is_add || instruction_.is_load() || instruction_.add.op == isa::AddOp::nop;
        Step& control = link_.control.emplace(Step{.routine = routine_for(write), .a = write.value});
        control.code = write.address;
        if (control.routine == nullptr || (instruction_.set_flags && may_give_flags)) return false;

        Instruction feeder = instruction_;
        Instruction other = instruction_;
        feeder.set_flags = false;
        (is_add ? feeder.mul.condition : feeder.add.condition) = isa::Condition::never;
        (is_add ? other.add.condition : other.mul.condition) = isa::Condition::never;
        std::vector<Step>& feeders = link_.feeders;
        if (!lower(feeder, routines_, feeders)) return false;

        const bool is_sfu = isa::waddr::is_sfu(write.address);
        const bool takes_vector = is_sfu || isa::waddr::is_tmu(write.address) || write.address == isa::waddr::vpm;
        if (feeders.back().routine == routines_.copy()) {
            control.a = feeders.back().a;
            feeders.pop_back();
        } else if (feeders.back().routine == routines_.load && !takes_vector) {
            control.a = Slot::small_immediates;
            link_.word = feeders.back().operand;
            feeders.pop_back();
        }
        if (is_sfu) {
            feeders.push_back({routines_.special[write.address - isa::waddr::recip], write.value, control.a});
            control.a = write.value;
            link_.delay = Delays::sfu_instructions;
        }
        return lower(other, routines_, link_.steps);
    }

    const ControlRoutines& control_ = control_routines();
    const Operation& operation_;
    const Instruction& instruction_;
    const Routines& routines_;
    Link& link_;
};

}  // namespace

std::optional<Link> make_link(const Operation& operation, const Routines& routines) {
    Link link;
    if (!Linker(operation, routines, link).run()) return std::nullopt;
    return link;
}

}  // namespace qpulab::emulator
