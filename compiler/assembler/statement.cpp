#include "compiler/assembler/statement.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compiler/assembler/names.h"
#include "isa/operations.h"
#include "support/spelling.h"

namespace qpulab::assembler {
namespace {

using isa::AddOp;
using isa::MulOp;
using Kind = Operation::Kind;
using Mnemonics = std::map<std::string, Operation, std::less<>>;

void add_alu_mnemonics(Mnemonics& table) {
    for (std::size_t code = 0; code < isa::add_operations.size(); ++code) {
        const auto op = static_cast<AddOp>(code);
        if (!name(op).empty()) table[std::string(name(op))] = {.add_op = op};
    }
    for (std::size_t code = 0; code < isa::mul_operations.size(); ++code) {
        const auto op = static_cast<MulOp>(code);
        table[std::string(name(op))] = {.mul_op = op, .prefers_mul = true};
    }
    table["anop"] = table["nop"];
    table["mv8adds"] = table["v8adds"];
    table["mv8subs"] = table["v8subs"];
    table["nop"].mul_op = MulOp::nop;
    table["v8adds"].add_op = AddOp::v8adds;
    table["v8subs"].add_op = AddOp::v8subs;
}

/// Each mnemonic's operation, before its suffixes and operands.
const Mnemonics& mnemonics() {
    static const Mnemonics table = [] {
        const auto load = [](std::optional<isa::LoadKind> kind) {
            return Operation{.kind = Kind::load, .add_op = AddOp::nop, .mul_op = MulOp::nop, .load_kind = kind};
        };
        Mnemonics built{{"mov", {.kind = Kind::move, .add_op = AddOp::bit_or, .mul_op = MulOp::v8min}},
                        {"amov", {.kind = Kind::move, .add_op = AddOp::bit_or}},
                        {"mmov", {.kind = Kind::move, .mul_op = MulOp::v8min, .prefers_mul = true}},
                        {"ldi", load(std::nullopt)},
                        {"ldipes", load(isa::LoadKind::lanes_signed)},
                        {"ldipeu", load(isa::LoadKind::lanes_unsigned)},
                        {"sacq", load(isa::LoadKind::semaphore)},
                        {"srel", load(isa::LoadKind::semaphore)},
                        {"read", {.kind = Kind::read}},
                        {"bra", {.kind = Kind::branch}},
                        {"brr", {.kind = Kind::branch, .relative = true}}};
        add_alu_mnemonics(built);
        return built;
    }();
    return table;
}

Register as_destination(const Operand& operand) {
    const auto* reg = operand.as<Register>();
    if (reg == nullptr) operand.fail_expected("a register to write");
    if (reg->is_accumulator(5)) throw LineError(operand.column, "write r5 as r5quad or r5rep");
    if (!reg->writable) throw LineError(operand.column, "this register can only be read");
    if (reg->suffixes.packing && reg->suffixes.packing->use == Packing::Use::unpack) {
        throw LineError(operand.column, "a destination cannot be unpacked");
    }
    return *reg;
}

void check_source(const Operand& operand) {
    const auto* reg = operand.as<Register>();
    if (reg == nullptr) return;
    if (!reg->readable) throw LineError(operand.column, "this register can only be written");
    if (reg->suffixes.condition || reg->suffixes.set_flags) {
        throw LineError(operand.column, "a condition or '.setf' belongs on the operation or its destination");
    }
    if (reg->suffixes.packing && reg->suffixes.packing->use == Packing::Use::pack) {
        throw LineError(operand.column, "a source cannot be packed");
    }
}

/// With both operands the same, some operations have an equal on the other ALU.
void offer_other_alu(Operation& operation) {
    if (operation.sources.size() != 2 || operation.sources[0].value != operation.sources[1].value) return;
    if (operation.mul_op == MulOp::v8min || operation.mul_op == MulOp::v8max) {
        operation.add_op = AddOp::bit_or;
    } else if (operation.add_op == AddOp::bit_xor || operation.add_op == AddOp::sub) {
        operation.mul_op = MulOp::v8subs;
    } else if (operation.add_op == AddOp::bit_or || operation.add_op == AddOp::bit_and ||
               operation.add_op == AddOp::min || operation.add_op == AddOp::max) {
        operation.mul_op = MulOp::v8min;
    }
}

const isa::OperationInfo& info_of(const Operation& operation) {
    return operation.prefers_mul ? info(*operation.mul_op) : info(*operation.add_op);
}

/// Moves an unpack mode from the mnemonic to the sources that can take it.
void unpack_sources(Operation& operation, const Packing& packing) {
    const bool suits_file_a = operation.kind != Kind::alu || packing.type == Packing::Type::either ||
                              (packing.type == Packing::Type::floating) == info_of(operation).float_input;
    bool applied = false;
    for (Operand& source : operation.sources) {
        auto* reg = std::get_if<Register>(&source.value);
        if (reg == nullptr || reg->suffixes.packing) continue;
        if ((reg->is_file_a() && suits_file_a) || (reg->is_accumulator(4) && packing.type != Packing::Type::integer)) {
            reg->suffixes.packing = packing;
            applied = true;
        }
    }
    if (!applied) throw LineError(operation.column, "no source can be unpacked in this way");
}

/// What follows a mnemonic.
struct MnemonicSuffixes {
    Suffixes for_destination;
    Suffixes for_sources;
    std::uint8_t rotation = 0;
};

void apply_suffixes(Operation& operation, const MnemonicSuffixes& suffixes) {
    const Suffixes& written = suffixes.for_destination;
    Suffixes& own = operation.destination.suffixes;
    if ((written.condition && own.condition) || (written.packing && own.packing)) {
        throw LineError(operation.column, "the operation and its destination have the same kind of suffix");
    }
    if (written.condition) own.condition = written.condition;
    if (written.packing) own.packing = written.packing;
    own.set_flags |= written.set_flags;
    if (suffixes.rotation != 0) operation.destination.rotation = suffixes.rotation;
    if (suffixes.for_sources.packing) unpack_sources(operation, *suffixes.for_sources.packing);
}

class StatementParser {
public:
    StatementParser(Cursor& cursor, Environment& environment) : cursor_(cursor), environment_(environment) {}

    Statement parse() {
        do {
            parse_operation();
            statement_.open = cursor_.accept(";");
        } while (statement_.open && !cursor_.at_end());
        if (cursor_.accept("{")) parse_overrides();
        if (!cursor_.at_end()) cursor_.fail_expected("';' or the end of the line");
        return std::move(statement_);
    }

private:
    void parse_overrides() {
        do {
            const std::string_view name = cursor_.expect_name("a field's name");
            cursor_.expect("=");
            statement_.overrides.push_back({name, evaluate(cursor_, environment_)});
        } while (cursor_.accept(","));
        cursor_.expect("}");
    }

    Operation start_operation(const Token& word) {
        if (const auto found = mnemonics().find(word.text); found != mnemonics().end()) return found->second;
        if (const auto signal = find_signal(word.text)) return {.kind = Kind::signal, .signal = *signal};
        std::vector<std::string> known = environment_.defined_names();
        for (const auto& entry : mnemonics()) known.push_back(entry.first);
        known.insert(known.end(), isa::signal_names.begin(), isa::signal_names.end());
        throw LineError(word.column, unknown_name("instruction", word.text, known));
    }

    void parse_operation() {
        word_ = cursor_.peek();
        cursor_.expect_name("an instruction");
        Operation operation = start_operation(word_);
        operation.column = word_.column;
        if (operation.kind == Kind::signal) {
            statement_.operations.push_back(std::move(operation));
            return;
        }
        MnemonicSuffixes suffixes;
        while (cursor_.at(Token::Kind::dotted)) parse_suffix(operation, suffixes);
        operands_.clear();
        if (!cursor_.at_end() && !cursor_.at(";") && !cursor_.at("{")) operands_ = evaluate_list(cursor_, environment_);

        const std::size_t destinations = count_destinations(operation);
        if (destinations > 0) operation.destination = as_destination(operands_[0]);
        operation.sources.assign(operands_.begin() + static_cast<std::ptrdiff_t>(destinations), operands_.end());
        std::ranges::for_each(operation.sources, check_source);
        apply_suffixes(operation, suffixes);
        finish_operation(std::move(operation), destinations);
    }

    void parse_suffix(Operation& operation, MnemonicSuffixes& suffixes) {
        const Token& suffix = cursor_.take();
        const auto branch_condition =
            operation.kind == Kind::branch ? find_branch_condition(suffix.text) : std::nullopt;
        if (branch_condition) {
            if (operation.branch_condition != isa::BranchCondition::always) {
                throw LineError(suffix.column, "there is already a condition");
            }
            operation.branch_condition = *branch_condition;
        } else if (suffix.text == "rot") {
            const Operand lanes = evaluate(cursor_, environment_);
            const bool by_r5 = lanes.as<Register>() != nullptr && lanes.as<Register>()->is_accumulator(5);
            suffixes.rotation = by_r5 ? Register::by_r5 : static_cast<std::uint8_t>((16 - (lanes.integer() & 15)) & 15);
            cursor_.expect(",");
        } else {
            const bool unpacks = suffix.text.starts_with("unpack") || suffix.text == "8dr";
            add_suffix(unpacks ? suffixes.for_sources : suffixes.for_destination, suffix);
        }
    }

    void require_operands(std::size_t least, std::size_t most) const {
        if (operands_.size() >= least && operands_.size() <= most) return;
        const std::string wanted = least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
        throw LineError(word_.column, fmt::format("'{}' takes {} operand{}, not {}", word_.text, wanted,
                                                  most == 1 ? "" : "s", operands_.size()));
    }

    [[nodiscard]] std::size_t count_destinations(const Operation& operation) const {
        if (operation.kind == Kind::read) {
            require_operands(1, 1);
            return 0;
        }
        if (operation.kind == Kind::branch) {
            require_operands(2, 4);
            return operands_.size() / 2;
        }
        if (operation.kind != Kind::alu) {
            require_operands(2, operation.add_op && operation.mul_op ? 3 : 2);
            return operands_.size() - 1;
        }
        const std::size_t sources = info_of(operation).operands;
        require_operands(sources == 0 ? 0 : sources + 1, sources + 1);
        return operands_.size() - sources;
    }

    void finish_operation(Operation operation, std::size_t destinations) {
        if (operation.kind == Kind::alu && destinations == 0) operation.kind = Kind::skip;
        if (operation.kind == Kind::alu) offer_other_alu(operation);
        if (operation.load_kind == isa::LoadKind::semaphore) name_semaphore(operation.sources.front());
        if (destinations == 2 && operation.kind == Kind::branch) {
            operation.second_link = as_destination(operands_[1]);
        } else if (destinations == 2) {
            if (operation.sources.front().as<Register>() == nullptr) operation.kind = Kind::load;
            statement_.operations.push_back(operation);
            operation.destination = as_destination(operands_[1]);
        }
        statement_.operations.push_back(std::move(operation));
    }

    /// Bits above the fifth are loaded as they are.
    void name_semaphore(Operand& source) const {
        const bool acquire = word_.text == "sacq";
        const auto* named = source.as<Semaphore>();
        const std::uint32_t number = named != nullptr ? named->number : source.word();
        if (source.as<double>() != nullptr) source.fail_expected("a semaphore's number");
        if (named != nullptr && named->acquire != acquire) {
            throw LineError(source.column, "an acquire and a release cannot be combined");
        }
        if ((number & 16) != 0 && !acquire) throw LineError(source.column, "semaphores are numbered from 0 to 15");
        source.value = Semaphore{acquire, number};
    }

    Cursor& cursor_;
    Environment& environment_;
    Statement statement_;
    Token word_;
    std::vector<Operand> operands_;
};

}  // namespace

Statement parse_statement(Cursor& cursor, Environment& environment) {
    return StatementParser(cursor, environment).parse();
}

}  // namespace qpulab::assembler
