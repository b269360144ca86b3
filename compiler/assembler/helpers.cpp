#include "compiler/assembler/helpers.h"

#include <fmt/core.h>

#include <bit>
#include <functional>
#include <limits>
#include <map>
#include <numbers>

#include "isa/setup_words.h"

namespace qpulab::assembler {
namespace {

using Arguments = std::vector<Operand>;
using Integer = std::int64_t;

struct Helper {
    std::size_t arguments = 0;
    std::function<Value(const Arguments&)> call;
};
using Helpers = std::map<std::string, Helper, std::less<>>;

std::uint32_t field(const Operand& operand, Integer most, std::string_view what) {
    return static_cast<std::uint32_t>(operand.integer_in(0, most, what));
}

Value integer(std::uint64_t bits) { return static_cast<Integer>(bits); }

/// The last argument of a narrow access says which half or byte.
std::uint32_t part_of(const Arguments& arguments, std::uint32_t bytes) {
    return bytes == 4 ? 0 : field(arguments.back(), 4 / bytes - 1, bytes == 2 ? "the half" : "the byte");
}

/// `h32(y)`, `v16p(y, x, half)` and the like: the low 12 bits of a VPM setup.
Helper vpm_address(bool horizontal, std::uint32_t bytes, bool laned) {
    return {(horizontal ? 1U : 2U) + (bytes == 4 ? 0U : 1U), [=](const Arguments& arguments) {
                std::uint32_t vector = field(arguments[0], 63, "y");
                if (!horizontal) {
                    if (vector % 16 != 0) throw LineError(arguments[0].column, "y must be 0, 16, 32 or 48");
                    vector += field(arguments[1], 15, "x");
                }
                return integer(isa::VpmSetup{.stride = 0,
                                             .horizontal = horizontal,
                                             .laned = laned,
                                             .size = static_cast<isa::VpmSize>(bytes / 2),
                                             .address = vector * (4 / bytes) + part_of(arguments, bytes)}
                                   .encode());
            }};
}

/// `dma_h32(y, x)` and the like: the low 16 bits of a VDW setup.
Helper vdw_address(bool horizontal, std::uint32_t bytes) {
    return {bytes == 4 ? 2U : 3U, [=](const Arguments& arguments) {
                const isa::VdwSetup setup{.horizontal = horizontal,
                                          .y = field(arguments[0], 127, "y"),
                                          .x = field(arguments[1], 15, "x"),
                                          .width = isa::DmaWidth::of(bytes, part_of(arguments, bytes))};
                return integer(setup.encode() & 0xffff);
            }};
}

Helper vdr_address(bool vertical) {
    return {3, [=](const Arguments& arguments) {
                const isa::VdrSetup setup{.vpm_pitch = field(arguments[0], 16, "the VPM pitch"),
                                          .vertical = vertical,
                                          .y = field(arguments[1], 63, "y"),
                                          .x = field(arguments[2], 15, "x")};
                return integer(setup.encode() & 0xffff);
            }};
}

Helper vdw_stride(bool block_mode) {
    return {1, [=](const Arguments& arguments) {
                return integer(
                    isa::VdwStride{field(arguments[0], isa::VdwStride::max_gap, "the gap"), block_mode}.encode());
            }};
}

Value vpm_setup(const Arguments& arguments) {
    auto setup = isa::VpmSetup::decode(field(arguments[2], 0xfff, "the address"));
    setup.count = field(arguments[0], 16, "the number of vectors");
    setup.stride = static_cast<std::uint32_t>(arguments[1].integer_in(-64, 64, "the stride"));
    return integer(setup.encode());
}

Value vdw_setup(const Arguments& arguments) {
    auto setup = isa::VdwSetup::decode(field(arguments[2], 0x7fff, "the address"));
    setup.units = field(arguments[0], 128, "the number of rows");
    setup.depth = field(arguments[1], 128, "the row length");
    return integer(setup.encode());
}

Value vdr_setup(const Arguments& arguments) {
    const std::uint32_t address = arguments[3].word();
    auto setup = isa::VdrSetup::decode(address);
    if ((address & 0x8fff0000) != 0 || setup.width.mode == 1) {
        throw LineError(arguments[3].column, "expected an address such as vdr_h32() gives");
    }
    setup.pitch_code = field(arguments[0], 15, "the memory pitch code");
    setup.row_length = field(arguments[1], 16, "the row length");
    setup.rows = field(arguments[2], 16, "the number of rows");
    return integer(setup.encode());
}

void add_setup_helpers(Helpers& table) {
    for (const bool horizontal : {true, false}) {
        const char direction = horizontal ? 'h' : 'v';
        table[fmt::format("{}32", direction)] = vpm_address(horizontal, 4, false);
        table[fmt::format("dma_{}32", direction)] = vdw_address(horizontal, 4);
        table[fmt::format("vdr_{}32", direction)] = vdr_address(!horizontal);
        for (const std::uint32_t bytes : {1U, 2U}) {
            table[fmt::format("{}{}p", direction, bytes * 8)] = vpm_address(horizontal, bytes, false);
            table[fmt::format("{}{}l", direction, bytes * 8)] = vpm_address(horizontal, bytes, true);
            table[fmt::format("dma_{}{}p", direction, bytes * 8)] = vdw_address(horizontal, bytes);
        }
    }
    table["vpm_setup"] = {3, vpm_setup};
    table["vdw_setup_0"] = {3, vdw_setup};
    table["vdw_setup_1"] = vdw_stride(false);
    table["vdw_setup_1p"] = vdw_stride(true);
    table["vdr_setup_0"] = {4, vdr_setup};
    table["vdr_setup_1"] = {
        1, [](const Arguments& a) {
            return integer(isa::VdrPitch{field(a[0], isa::VdrPitch::max_bytes, "the pitch")}.encode());
        }};
    table["sacq"] = {1, [](const Arguments& a) { return Semaphore{true, field(a[0], 15, "a semaphore's number")}; }};
    table["srel"] = {1, [](const Arguments& a) { return Semaphore{false, field(a[0], 15, "a semaphore's number")}; }};
}

Value reversed(const Operand& operand, std::uint32_t width) {
    std::uint64_t bits = 0;
    for (std::uint32_t index = 0; index < width; ++index) bits = bits << 1 | (operand.integer() >> index & 1);
    return integer(bits);
}

void add_arithmetic_helpers(Helpers& table) {
    table["min"] = {2, [](const Arguments& a) { return a[a[1].number() < a[0].number() ? 1 : 0].value; }};
    table["max"] = {2, [](const Arguments& a) { return a[a[1].number() > a[0].number() ? 1 : 0].value; }};
    table["countBits"] = {1, [](const Arguments& a) { return integer(std::popcount<std::uint64_t>(a[0].integer())); }};
    table["ilog2"] = {1,
                      [](const Arguments& a) { return Integer{63} - std::countl_zero<std::uint64_t>(a[0].integer()); }};
    table["reverseBits"] = {2,
                            [](const Arguments& a) { return reversed(a[0], field(a[1], 64, "the number of bits")); }};
    for (std::uint32_t width = 4; width <= 64; width *= 2) {
        table[fmt::format("reverseBits{}", width)] = {1, [=](const Arguments& a) { return reversed(a[0], width); }};
    }
}

template <typename Kind>
Helper predicate(bool (*holds)(const Kind&) = [](const Kind&) { return true; }) {
    return {1, [=](const Arguments& a) { return integer(a[0].as<Kind>() != nullptr && holds(*a[0].as<Kind>())); }};
}

void add_predicates(Helpers& table) {
    table["isConstant"] = {1, [](const Arguments& a) { return integer(a[0].is_number()); }};
    table["isSmallImmd"] = {1, [](const Arguments& a) {
                                return integer(a[0].is_number() && isa::small_immediate_code(a[0].word()).has_value());
                            }};
    table["isLabel"] = predicate<Label>();
    table["isSemaphore"] = predicate<Semaphore>();
    table["isLdPE"] = predicate<Lanes>();
    table["isLdPES"] = predicate<Lanes>([](const Lanes& lanes) { return !lanes.has_above_one; });
    table["isLdPEU"] = predicate<Lanes>([](const Lanes& lanes) { return !lanes.has_negative; });
    table["isRegister"] = predicate<Register>();
    table["isRegfileA"] = predicate<Register>([](const Register& reg) { return reg.in_a; });
    table["isRegfileB"] = predicate<Register>([](const Register& reg) { return reg.in_b; });
    table["isAccu"] = predicate<Register>([](const Register& reg) { return reg.accumulator; });
    table["isReadable"] = predicate<Register>([](const Register& reg) { return reg.readable; });
    table["isWritable"] = predicate<Register>([](const Register& reg) { return reg.writable; });
    table["isRotate"] = predicate<Register>([](const Register& reg) { return reg.rotation != 0; });
}

const Helpers& helpers() {
    static const Helpers table = [] {
        Helpers built;
        add_setup_helpers(built);
        add_arithmetic_helpers(built);
        add_predicates(built);
        return built;
    }();
    return table;
}

const std::map<std::string_view, double>& constants() {
    namespace numbers = std::numbers;
    static const std::map<std::string_view, double> table{{"M_E", numbers::e},
                                                          {"M_LOG2E", numbers::log2e},
                                                          {"M_LOG10E", numbers::log10e},
                                                          {"M_LN2", numbers::ln2},
                                                          {"M_LN10", numbers::ln10},
                                                          {"M_PI", numbers::pi},
                                                          {"M_2PI", 2 * numbers::pi},
                                                          {"M_PI_2", numbers::pi / 2},
                                                          {"M_PI_4", numbers::pi / 4},
                                                          {"M_1_PI", numbers::inv_pi},
                                                          {"M_2_PI", 2 * numbers::inv_pi},
                                                          {"M_2_SQRTPI", 2 * numbers::inv_sqrtpi},
                                                          {"M_SQRT2", numbers::sqrt2},
                                                          {"M_SQRT1_2", numbers::sqrt2 / 2},
                                                          {"M_NAN", std::numeric_limits<double>::quiet_NaN()},
                                                          {"M_INF", std::numeric_limits<double>::infinity()}};
    return table;
}

}  // namespace

bool is_helper_function(std::string_view name) { return helpers().contains(name); }

Value call_helper(const Token& name, const std::vector<Operand>& arguments) {
    const Helper& helper = helpers().find(name.text)->second;
    check_argument_count(name, helper.arguments, arguments.size());
    return helper.call(arguments);
}

std::optional<Value> find_helper_constant(std::string_view name) {
    const auto found = constants().find(name);
    if (found == constants().end()) return std::nullopt;
    return found->second;
}

std::vector<std::string> helper_names() {
    std::vector<std::string> names;
    for (const auto& entry : helpers()) names.push_back(entry.first);
    for (const auto& entry : constants()) names.emplace_back(entry.first);
    return names;
}

void check_argument_count(const Token& name, std::size_t wanted, std::size_t given) {
    if (given == wanted) return;
    throw LineError(name.column,
                    fmt::format("'{}' takes {} argument{}, not {}", name.text, wanted, wanted == 1 ? "" : "s", given));
}

}  // namespace qpulab::assembler
