#include "compiler/assembler/constants.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <vector>

namespace qpulab::assembler {
namespace {

using isa::AddOp;
using isa::MulOp;
using Word = std::uint32_t;

float as_float(Word x) { return std::bit_cast<float>(x); }
Word from_float(float x) { return std::bit_cast<Word>(x); }
bool is_float(Word x) { return x + 16 >= 32; }

Word for_each_byte(Word x, Word (*operation)(Word)) {
    Word result = 0;
    for (int shift = 0; shift < 32; shift += 8) result |= operation(x >> shift & 255) << shift;
    return result;
}

Word doubled_bytes(Word x) {
    return for_each_byte(x, [](Word byte) { return std::min(2 * byte, 255U); });
}

Word squared_bytes(Word x) {
    return for_each_byte(x, [](Word byte) { return (byte * byte + 127) / 255; });
}

/// An operation on (x, x). Every small immediate gives an exact result, or 0 where it is of no use.
struct Trick {
    AddOp add_op;
    MulOp mul_op;
    Word (*result)(Word);
};

constexpr std::array<Trick, 16> tricks{{
    {AddOp::bit_or, MulOp::nop, [](Word x) { return x; }},
    {AddOp::ror, MulOp::nop, [](Word x) { return is_float(x) ? 0 : std::rotr(x, static_cast<int>(x & 31)); }},
    {AddOp::add, MulOp::nop, [](Word x) { return x + x; }},
    {AddOp::ftoi, MulOp::nop, [](Word x) { return is_float(x) ? static_cast<Word>(as_float(x)) : 0; }},
    {AddOp::itof, MulOp::nop, [](Word x) { return from_float(static_cast<float>(static_cast<std::int32_t>(x))); }},
    {AddOp::fadd, MulOp::nop, [](Word x) { return is_float(x) ? from_float(2 * as_float(x)) : 0; }},
    {AddOp::bit_not, MulOp::nop, [](Word x) { return ~x; }},
    {AddOp::clz, MulOp::nop, [](Word x) { return static_cast<Word>(std::countl_zero(x)); }},
    {AddOp::shr, MulOp::nop, [](Word x) { return x >> (x & 31); }},
    {AddOp::shl, MulOp::nop, [](Word x) { return x << (x & 31); }},
    {AddOp::v8adds, MulOp::nop, doubled_bytes},
    {AddOp::nop, MulOp::v8min, [](Word x) { return x; }},
    {AddOp::nop, MulOp::mul24, [](Word x) { return (x & 0xffffff) * (x & 0xffffff); }},
    {AddOp::nop, MulOp::v8adds, doubled_bytes},
    {AddOp::nop, MulOp::fmul, [](Word x) { return is_float(x) ? from_float(as_float(x) * as_float(x)) : 0; }},
    {AddOp::nop, MulOp::v8muld, squared_bytes},
}};

template <typename Visit>
void for_each_trick(Visit visit) {
    for (const Trick& trick : tricks) {
        for (std::uint8_t code = 0; code < 64; ++code) {
            visit(Recipe{code, trick.add_op, trick.mul_op}, trick.result(isa::small_immediate_value(code)));
        }
    }
}

std::unordered_map<Word, std::vector<Recipe>> find_recipes() {
    constexpr Word each_byte = 0x01010101;
    std::unordered_map<Word, std::vector<Recipe>> table;
    for_each_trick([&](const Recipe& recipe, Word result) { table[result].push_back(recipe); });
    for (const bool exact_byte : {true, false}) {
        for_each_trick([&](Recipe recipe, Word result) {
            recipe.pack = isa::Pack::bytes;
            if ((result <= 255) == exact_byte) table[(result & 255) * each_byte].push_back(recipe);
        });
    }
    for (std::uint8_t code = 40; code < isa::rotate_by_r5; ++code) {
        const auto colour = static_cast<Word>(std::lround(as_float(isa::small_immediate_value(code)) * 255));
        table[colour * each_byte].push_back({code, AddOp::nop, MulOp::v8min, isa::Pack::saturate_bytes});
    }
    table.erase(0);
    return table;
}

}  // namespace

std::span<const Recipe> recipes_for(std::uint32_t value) {
    static const auto table = find_recipes();
    const auto found = table.find(value);
    return found == table.end() ? std::span<const Recipe>() : found->second;
}

}  // namespace qpulab::assembler
