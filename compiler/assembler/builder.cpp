#include "compiler/assembler/builder.h"

#include <algorithm>
#include <tuple>

#include "isa/operations.h"

namespace qpulab::assembler {
namespace {

using isa::AddOp;
using isa::Condition;
using isa::MulOp;
using isa::Mux;
using isa::Pack;

struct Load {
    isa::LoadKind kind = isa::LoadKind::word;
    std::uint32_t bits = 0;

    bool operator==(const Load&) const = default;
};

Load load_of(const Operation& operation) {
    using isa::LoadKind;
    const Operand& source = operation.sources.front();
    const auto* semaphore = source.as<Semaphore>();
    if (semaphore != nullptr && operation.load_kind.value_or(LoadKind::semaphore) == LoadKind::semaphore) {
        return {LoadKind::semaphore, isa::make_semaphore(semaphore->number, semaphore->acquire).immediate};
    }
    if (const auto* lanes = source.as<Lanes>()) {
        const LoadKind kind =
            operation.load_kind.value_or(lanes->has_above_one ? LoadKind::lanes_unsigned : LoadKind::lanes_signed);
        if (kind == LoadKind::lanes_signed ? lanes->has_above_one : lanes->has_negative) {
            throw LineError(source.column, "ldipes takes values from -2 to 1, and ldipeu from 0 to 3");
        }
        return {kind, lanes->bits};
    }
    if (source.as<Label>() != nullptr) {
        throw LineError(source.column,
                        "a label's address is not known until the program is loaded: subtract another "
                        "label, or take a branch's link");
    }
    if (!source.is_number()) source.fail_expected("a constant");
    return {operation.load_kind.value_or(LoadKind::word), source.word()};
}

class Builder {
public:
    explicit Builder(Placement placement) : placement_(placement) {}

    Attempt alu(std::span<const Operand> reads, std::optional<std::uint8_t> small_immediate) {
        if (small_immediate) {
            instruction_.signal = isa::Signal::small_immediate;
            instruction_.raddr_b = *small_immediate;
        }
        assign_ports(reads);
        if (placement_.add != nullptr) set_operation(instruction_.add, *placement_.add, placement_.add->add_op);
        if (placement_.mul != nullptr) set_operation(instruction_.mul, *placement_.mul, placement_.mul->mul_op);
        choose_float_move();
        set_unpack();
        set_destinations();
        return finish();
    }

    Attempt load() {
        const Operation& first = placement_.add != nullptr ? *placement_.add : *placement_.mul;
        const Load load = load_of(first);
        if (placement_.mul != nullptr && load_of(*placement_.mul) != load) {
            refuse(placement_.mul->column, "an instruction can load only one constant");
        }
        instruction_.signal = isa::Signal::load_immediate;
        instruction_.load_kind = load.kind;
        instruction_.immediate = load.bits;
        set_destinations();
        return finish();
    }

    Attempt branch(const Operation& operation) {
        instruction_.signal = isa::Signal::branch;
        instruction_.branch_relative = operation.relative;
        instruction_.branch_condition = operation.branch_condition;
        instruction_.raddr_a = operation.destination.suffixes.set_flags ? 1 : 0;
        for (const Register* link : {&operation.destination, &operation.second_link}) {
            if (link->suffixes.condition || link->suffixes.packing || link->rotation != 0) {
                refuse(operation.column, "a branch takes only '.setf' and conditions such as '.anyz' and '.allnz'");
            }
        }
        set_addresses(operation.destination, operation.second_link, operation.column);
        for (const Operand& source : operation.sources) set_branch_target(source);
        if (std::ranges::count(operation.sources, nullptr, &Operand::as<Register>) == 2) {
            refuse(operation.column, "a branch can add only one constant or label");
        }
        return finish();
    }

private:
    void refuse(std::uint32_t column, std::string_view text) {
        if (!attempt_.problem) attempt_.problem = Remark{column, std::string(text)};
    }
    void warn(std::uint32_t column, std::string_view text) { attempt_.warnings.push_back({column, std::string(text)}); }

    Attempt finish() {
        attempt_.instruction = instruction_;
        return std::move(attempt_);
    }

    template <typename Visit>
    void for_each_source(Visit visit) const {
        for (const Operation* operation : {placement_.add, placement_.mul}) {
            if (operation == nullptr) continue;
            for (const Operand& source : operation->sources) visit(*operation, source);
        }
    }

    static bool needs_port_a(const Register& reg) { return !reg.in_b || (reg.in_a && reg.suffixes.packing); }

    /// Registers of one file first; then those that either port can read, port A for preference.
    void assign_ports(std::span<const Operand> reads) {
        std::vector<const Operand*> wanted;
        for_each_source([&](const Operation&, const Operand& source) { wanted.push_back(&source); });
        for (const Operand& read : reads) wanted.push_back(&read);
        std::erase_if(wanted,
                      [](const Operand* o) { return o->as<Register>() == nullptr || o->as<Register>()->accumulator; });
        std::ranges::sort(wanted, {}, [](const Operand* o) {
            const Register& reg = *o->as<Register>();
            return std::tuple(!needs_port_a(reg) && reg.in_a, o->column, reg.address);
        });
        for (const Operand* operand : wanted) assign_port(*operand->as<Register>(), operand->column);
        instruction_.raddr_a = port_a_.value_or(isa::raddr::nop);
        if (port_b_) instruction_.raddr_b = *port_b_;
    }

    void assign_port(const Register& reg, std::uint32_t column) {
        if (reg.in_a && port_a_.value_or(reg.address) == reg.address) {
            port_a_ = reg.address;
        } else if (needs_port_a(reg)) {
            refuse(column, "an instruction can read only one address of file A");
        } else if (instruction_.has_small_immediate()) {
            refuse(column, "a small immediate or a rotation takes the place of the read of file B");
        } else if (port_b_.value_or(reg.address) == reg.address) {
            port_b_ = reg.address;
        } else {
            refuse(column,
                   reg.in_a ? "both read ports are taken" : "an instruction can read only one address of file B");
        }
    }

    [[nodiscard]] Mux mux_of(const Operand& source) const {
        const auto* reg = source.as<Register>();
        if (reg == nullptr) return Mux::b;
        if (reg->accumulator) return static_cast<Mux>(reg->address - isa::waddr::r0);
        return reg->in_a && port_a_ == reg->address ? Mux::a : Mux::b;
    }

    template <typename Op>
    void set_operation(isa::AluFields<Op>& alu, const Operation& operation, std::optional<Op> op) {
        alu.op = *op;
        if (operation.sources.empty()) return;
        alu.a = mux_of(operation.sources.front());
        alu.b = mux_of(operation.sources.back());
        if (!operation.sources.back().is_number()) return;
        if (operation.kind == Operation::Kind::move) {
            make_constant(operation, std::is_same_v<Op, MulOp>);
        } else if constexpr (std::is_same_v<Op, AddOp>) {
            const bool negated = isa::small_immediate_value(instruction_.raddr_b) != operation.sources.back().word();
            if (negated && (alu.op == AddOp::add || alu.op == AddOp::sub)) {
                alu.op = alu.op == AddOp::add ? AddOp::sub : AddOp::add;
                if (operation.destination.suffixes.set_flags) {
                    warn(operation.column, "this runs with its constant negated, which inverts the carry flag");
                }
            }
        }
    }

    void make_constant(const Operation& move, bool on_mul) {
        const std::uint32_t value = move.sources.front().word();
        Recipe chosen{.add_op = AddOp::bit_xor, .mul_op = MulOp::v8subs};
        if (value != 0) {
            const auto recipes = recipes_for(value);
            const auto found = std::ranges::find_if(recipes, [&](const Recipe& recipe) {
                return recipe.code == instruction_.raddr_b && recipe.on_mul() == on_mul &&
                       suits(recipe, move.destination);
            });
            if (found == recipes.end()) {
                return refuse(move.column, "the ALU that is left cannot make this constant from a small immediate");
            }
            chosen = *found;
        }
        if (on_mul) {
            instruction_.mul.op = chosen.mul_op;
        } else {
            instruction_.add.op = chosen.add_op;
        }
        if (chosen.pack != Pack::none) set_pack(chosen.pack, chosen.pack == Pack::saturate_bytes, move.column);
    }

    void set_pm(bool pm, std::uint32_t column) {
        if (pm_.value_or(pm) != pm) {
            refuse(column, "file A's pack and unpack cannot be combined with r4's unpack or a colour pack");
        }
        pm_ = instruction_.pm = pm;
    }

    void set_pack(Pack pack, bool colour, std::uint32_t column) {
        if (instruction_.pack != Pack::none) refuse(column, "an instruction can pack only one result");
        instruction_.pack = pack;
        set_pm(colour, column);
    }

    static const Packing* unpack_of(const Operand& source) {
        const auto* reg = source.as<Register>();
        return reg != nullptr && reg->suffixes.packing ? &*reg->suffixes.packing : nullptr;
    }

    /// `mov` copies with fmin when only a float operation gets the conversion that it asks for.
    void choose_float_move() {
        const Operation* move = placement_.add;
        if (move == nullptr || move->kind != Operation::Kind::move || move->sources.front().is_number()) return;
        const Packing* unpack = unpack_of(move->sources.front());
        const std::optional<Packing>& pack = move->destination.suffixes.packing;
        const bool unpacks = unpack != nullptr && unpack->type == Packing::Type::floating &&
                             instruction_.add.a == Mux::a && !unpacks_to_float(instruction_);
        if (unpacks || (pack && pack->is_half() && pack->type == Packing::Type::floating))
            instruction_.add.op = AddOp::fmin;
    }

    void set_unpack() {
        std::vector<const Operation*> unpackers;
        for_each_source([&](const Operation& operation, const Operand& source) {
            const Packing* packing = unpack_of(source);
            if (packing == nullptr) return;
            const Mux mux = mux_of(source);
            const auto unpack = static_cast<isa::Unpack>(packing->part);
            if (mux != Mux::a && mux != Mux::r4) refuse(source.column, "only file A and r4 can be unpacked");
            if (!unpackers.empty() && (unpack != instruction_.unpack || instruction_.pm != (mux == Mux::r4))) {
                refuse(source.column, "an instruction can unpack only one source, in one way");
            }
            instruction_.unpack = unpack;
            set_pm(mux == Mux::r4, source.column);
            unpackers.push_back(&operation);
        });
        if (unpackers.empty()) return;
        for_each_source([&](const Operation& operation, const Operand& source) {
            check_unpacked(operation, source, std::ranges::count(unpackers, &operation) != 0);
        });
    }

    void check_unpacked(const Operation& operation, const Operand& source, bool operation_unpacks) {
        if (mux_of(source) != instruction_.unpacked_mux()) return;
        const Packing* packing = unpack_of(source);
        if (packing == nullptr) {
            if (!operation_unpacks)
                refuse(source.column, "the other operation's unpack would apply to this source too");
            warn(source.column, "the other source's unpack applies to this one too");
            return;
        }
        if (packing->part == Pack::bytes) return;
        const bool float_input =
            (&operation == placement_.add ? info(instruction_.add.op) : info(instruction_.mul.op)).float_input;
        const bool wants_float = packing->type == Packing::Type::either ? instruction_.pm || float_input
                                                                        : packing->type == Packing::Type::floating;
        if (wants_float == unpacks_to_float(instruction_)) return;
        refuse(source.column, wants_float ? "file A unpacks to a float only for a float operation"
                                          : "r4, and file A when a float operation reads it, unpack to floats only");
    }

    void set_addresses(const Register& add, const Register& mul, std::uint32_t column) {
        instruction_.add.waddr = add.address;
        instruction_.mul.waddr = mul.address;
        instruction_.write_swap = !add.in_a || !mul.in_b;
        if (instruction_.write_swap && (!add.in_b || !mul.in_a)) {
            refuse(column, add.in_a ? "both destinations are in file A" : "both destinations are in file B");
        }
    }

    void set_destinations() {
        const Register add = placement_.add != nullptr ? placement_.add->destination : Register{};
        const Register mul = placement_.mul != nullptr ? placement_.mul->destination : Register{};
        const std::uint32_t column = std::max(placement_.add != nullptr ? placement_.add->column : 0,
                                              placement_.mul != nullptr ? placement_.mul->column : 0);
        set_addresses(add, mul, column);
        if (mul.suffixes.set_flags && instruction_.add.op != AddOp::nop) {
            refuse(column, "the mul ALU can set the flags only while the add ALU does nothing");
        }
        if (instruction_.is_load() && (add.rotation != 0 || mul.rotation != 0)) refuse(column, "a load cannot rotate");
        instruction_.set_flags = add.suffixes.set_flags || mul.suffixes.set_flags;
        instruction_.add.condition = condition_of(add, instruction_.set_flags);
        instruction_.mul.condition = condition_of(mul, mul.suffixes.set_flags && instruction_.is_alu());
        if (add.suffixes.packing) pack_destination(*placement_.add, false);
        if (mul.suffixes.packing) pack_destination(*placement_.mul, true);
    }

    /// A result that goes nowhere gets the condition `never`, unless `.always` is spelt out.
    static Condition condition_of(const Register& destination, bool gates_flags) {
        const std::optional<Condition> written = destination.suffixes.condition;
        if (destination.address == isa::waddr::nop && !gates_flags && written != Condition::always)
            return Condition::never;
        return written.value_or(Condition::always);
    }

    void pack_destination(const Operation& operation, bool on_mul) {
        const Register& destination = operation.destination;
        const Packing& packing = *destination.suffixes.packing;
        const bool is_float = packing.type == Packing::Type::floating;
        const auto saturating = static_cast<Pack>(static_cast<int>(packing.part) + (packing.saturates ? 8 : 0));
        if (packing.part >= Pack::bytes &&
            (is_float || (packing.type == Packing::Type::either && !destination.is_file_a()))) {
            if (!on_mul) refuse(operation.column, "only file A can be packed, or a colour from the mul ALU");
            return set_pack(packing.part == Pack::bytes ? saturating : packing.part, true, operation.column);
        }
        if (!destination.is_file_a())
            refuse(operation.column, "only a destination in file A can be packed in this way");
        const bool float_result = (on_mul ? info(instruction_.mul.op) : info(instruction_.add.op)).float_result;
        if (packing.is_half() && packing.type != Packing::Type::either && is_float != float_result) {
            refuse(operation.column, is_float ? "only a float operation's result packs to a 16-bit float"
                                              : "a float operation's result packs to a 16-bit float, not an integer");
        }
        set_pack(saturating, false, operation.column);
    }

    void set_branch_target(const Operand& source) {
        if (const auto* reg = source.as<Register>()) return set_branch_register(*reg, source.column);
        if (source.as<Label>() != nullptr) return;
        if (source.as<std::int64_t>() == nullptr) source.fail_expected("a label, an offset or a register");
        instruction_.immediate = source.word();
        if (instruction_.immediate % isa::instruction_bytes != 0 && !instruction_.branch_register) {
            warn(source.column, "the target is not a multiple of 8 bytes");
        }
    }

    void set_branch_register(const Register& reg, std::uint32_t column) {
        if (reg == Register{}) return;
        if (!reg.is_file_a() || reg.rotation != 0 || reg.suffixes.packing || instruction_.branch_register) {
            return refuse(column, "a branch can add only one plain register of file A");
        }
        const bool is_odd = reg.address % 2 != 0;
        if (instruction_.sets_flags() && !is_odd)
            refuse(column, "a branch can set the flags only with an odd register");
        if (!instruction_.sets_flags() && is_odd) {
            warn(column, "a branch through an odd register sets the flags; write '.setf' if that is harmless");
        }
        instruction_.branch_register = true;
        instruction_.raddr_a = reg.address;
    }

    Placement placement_;
    isa::Instruction instruction_;
    Attempt attempt_;
    std::optional<std::uint8_t> port_a_;
    std::optional<std::uint8_t> port_b_;
    std::optional<bool> pm_;
};

}  // namespace

Attempt build_alu(Placement placement, std::span<const Operand> reads, std::optional<std::uint8_t> small_immediate) {
    return Builder(placement).alu(reads, small_immediate);
}

Attempt build_load(Placement placement) { return Builder(placement).load(); }

Attempt build_branch(const Operation& branch) { return Builder({}).branch(branch); }

bool suits(const Recipe& recipe, const Register& destination) {
    const Suffixes& suffixes = destination.suffixes;
    if (recipe.pack != Pack::none) {
        return !suffixes.packing && !suffixes.set_flags && (recipe.pack != Pack::bytes || destination.is_file_a());
    }
    if (!suffixes.packing) return true;
    // A pack would clamp a sum that overflows, and convert a float result to 16 bits.
    const bool overflows = recipe.add_op == AddOp::add && isa::small_immediate_value(recipe.code) + 16 >= 32;
    const bool is_float = info(recipe.add_op).float_result || info(recipe.mul_op).float_result;
    return !overflows && !(is_float && suffixes.packing->is_half());
}

}  // namespace qpulab::assembler
