#include "compiler/mir/opcodes.h"

#include <algorithm>
#include <array>

namespace qpulab::mir {
namespace {

constexpr OpcodeInfo unary(Opcode opcode, std::string_view name, Unit unit) { return {opcode, name, 1, true, unit}; }

constexpr OpcodeInfo binary(Opcode opcode, std::string_view name, Unit unit) { return {opcode, name, 2, true, unit}; }

constexpr OpcodeInfo commutative(Opcode opcode, std::string_view name, Unit unit) {
    return {opcode, name, 2, true, unit, true};
}

constexpr OpcodeInfo input(Opcode opcode, std::string_view name, std::uint8_t operand_count) {
    return {opcode, name, operand_count, true, Unit::none, false, true};
}

constexpr OpcodeInfo action(Opcode opcode, std::string_view name, std::uint8_t operand_count) {
    return {opcode, name, operand_count, false, Unit::none, false, true};
}

// fadd, fmin and fmax are not commutative on this chip: infinities and ties depend on the order.
constexpr std::array table{
    unary(Opcode::mov, "mov", Unit::either_alu),
    binary(Opcode::fadd, "fadd", Unit::add_alu),
    binary(Opcode::fsub, "fsub", Unit::add_alu),
    binary(Opcode::fmin, "fmin", Unit::add_alu),
    binary(Opcode::fmax, "fmax", Unit::add_alu),
    binary(Opcode::fminabs, "fminabs", Unit::add_alu),
    binary(Opcode::fmaxabs, "fmaxabs", Unit::add_alu),
    unary(Opcode::ftoi, "ftoi", Unit::add_alu),
    unary(Opcode::itof, "itof", Unit::add_alu),
    commutative(Opcode::add, "add", Unit::add_alu),
    binary(Opcode::sub, "sub", Unit::add_alu),
    binary(Opcode::shr, "shr", Unit::add_alu),
    binary(Opcode::asr, "asr", Unit::add_alu),
    binary(Opcode::ror, "ror", Unit::add_alu),
    binary(Opcode::shl, "shl", Unit::add_alu),
    commutative(Opcode::min, "min", Unit::add_alu),
    commutative(Opcode::max, "max", Unit::add_alu),
    commutative(Opcode::bit_and, "and", Unit::add_alu),
    commutative(Opcode::bit_or, "or", Unit::add_alu),
    commutative(Opcode::bit_xor, "xor", Unit::add_alu),
    unary(Opcode::bit_not, "not", Unit::add_alu),
    unary(Opcode::clz, "clz", Unit::add_alu),
    commutative(Opcode::fmul, "fmul", Unit::mul_alu),
    commutative(Opcode::mul24, "mul24", Unit::mul_alu),
    commutative(Opcode::v8muld, "v8muld", Unit::mul_alu),
    commutative(Opcode::v8min, "v8min", Unit::mul_alu),
    commutative(Opcode::v8max, "v8max", Unit::mul_alu),
    commutative(Opcode::v8adds, "v8adds", Unit::either_alu),
    binary(Opcode::v8subs, "v8subs", Unit::either_alu),
    binary(Opcode::rotate, "rotate", Unit::mul_alu),
    OpcodeInfo{Opcode::uniform, "uniform", 0, true, Unit::none},
    unary(Opcode::broadcast, "broadcast", Unit::none),
    unary(Opcode::recip, "recip", Unit::none),
    unary(Opcode::rsqrt, "rsqrt", Unit::none),
    unary(Opcode::exp2, "exp2", Unit::none),
    unary(Opcode::log2, "log2", Unit::none),
    input(Opcode::tmu_load, "tmu_load", 1),
    action(Opcode::tmu_request, "tmu_request", 1),
    input(Opcode::tmu_receive, "tmu_receive", 0),
    action(Opcode::stream_seek, "stream_seek", 1),
    input(Opcode::stream_read, "stream_read", 0),
    input(Opcode::vpm_read, "vpm_read", 1),
    action(Opcode::vpm_write, "vpm_write", 2),
    action(Opcode::dma_load, "dma_load", 2),
    action(Opcode::dma_store, "dma_store", 2),
    action(Opcode::dma_load_pitch, "dma_load_pitch", 1),
    action(Opcode::dma_store_gap, "dma_store_gap", 1),
    action(Opcode::wait_load, "wait_load", 0),
    action(Opcode::wait_store, "wait_store", 0),
    action(Opcode::arrive, "arrive", 1),
    action(Opcode::mutex_acquire, "mutex_acquire", 0),
    action(Opcode::mutex_release, "mutex_release", 0),
    action(Opcode::semaphore_acquire, "semaphore_acquire", 1),
    action(Opcode::semaphore_release, "semaphore_release", 1),
    action(Opcode::switch_turn, "switch_turn", 0),
    unary(Opcode::copy, "copy", Unit::none),
    unary(Opcode::spill, "spill", Unit::none),
    unary(Opcode::reload, "reload", Unit::none),
    action(Opcode::nop, "nop", 0),
    input(Opcode::ldtmu, "ldtmu", 0),
    action(Opcode::jump, "jump", 0),
    action(Opcode::branch, "branch", 0),
    action(Opcode::end, "end", 0),
};

constexpr bool is_in_opcode_order() {
    for (std::size_t row = 0; row < table.size(); ++row) {
        if (static_cast<std::size_t>(table[row].opcode) != row) return false;
    }
    return table.back().opcode == Opcode::end;
}
static_assert(is_in_opcode_order());

}  // namespace

const OpcodeInfo& info(Opcode opcode) { return table[static_cast<std::size_t>(opcode)]; }

std::optional<Opcode> find_opcode(std::string_view name) {
    const auto* row = std::ranges::find(table, name, &OpcodeInfo::name);
    return row == table.end() ? std::nullopt : std::optional(row->opcode);
}

}  // namespace qpulab::mir
