#include "compiler/assembler/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/operations.h"

namespace qpulab::assembler {
namespace {

using Aliases = std::map<std::string_view, std::string_view>;

std::string_view usual_spelling(const Aliases& aliases, std::string_view name) {
    const auto found = aliases.find(name);
    return found == aliases.end() ? name : found->second;
}

template <typename Enum, std::size_t Size>
std::optional<Enum> find_in(const std::array<std::string_view, Size>& names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    if (name.empty() || found == names.end()) return std::nullopt;
    return static_cast<Enum>(found - names.begin());
}

using RegisterTable = std::map<std::string, Value, std::less<>>;

void add_io_registers(RegisterTable& table) {
    for (std::uint8_t address = isa::file_registers; address < 64; ++address) {
        const isa::AddressNames& names = isa::address_names.at(address - isa::file_registers);
        for (const std::string_view name : {names.read_a, names.read_b, names.write_a, names.write_b}) {
            if (name.empty() || name == "-") continue;
            table[std::string(name)] = Register{.address = address,
                                                .in_a = name == names.read_a || name == names.write_a,
                                                .in_b = name == names.read_b || name == names.write_b,
                                                .readable = name == names.read_a || name == names.read_b,
                                                .writable = name == names.write_a || name == names.write_b};
        }
    }
}

const RegisterTable& registers() {
    static const RegisterTable table = [] {
        RegisterTable built{{"nop", Register{}}};
        add_io_registers(built);
        for (std::uint8_t n = 0; n < 64; ++n) {
            built[fmt::format("ra{}", n)] = Register{.address = n, .in_b = false};
            built[fmt::format("rb{}", n)] = Register{.address = n, .in_a = false};
        }
        for (std::uint8_t n = 0; n < 6; ++n) {
            built[fmt::format("r{}", n)] = Register{
                .address = static_cast<std::uint8_t>(isa::waddr::r0 + n), .accumulator = true, .writable = n < 4};
        }
        for (std::uint32_t n = 0; n < 16; ++n) {
            built[fmt::format("sacq{}", n)] = Semaphore{true, n};
            built[fmt::format("srel{}", n)] = Semaphore{false, n};
        }
        return built;
    }();
    return table;
}

bool strip_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// `[pack|unpack] PART [s|clamp] [i|f]`
std::optional<Packing> find_packing(std::string_view name) {
    using isa::Pack;
    // A name comes before any that it begins with.
    static constexpr std::array<std::pair<std::string_view, Pack>, 11> parts{{{"32", Pack::none},
                                                                              {"16a", Pack::half_a},
                                                                              {"16b", Pack::half_b},
                                                                              {"8888", Pack::bytes},
                                                                              {"8abcd", Pack::bytes},
                                                                              {"8ddupe", Pack::bytes},
                                                                              {"8dr", Pack::bytes},
                                                                              {"8a", Pack::byte_a},
                                                                              {"8b", Pack::byte_b},
                                                                              {"8c", Pack::byte_c},
                                                                              {"8d", Pack::byte_d}}};
    Packing packing;
    if (strip_prefix(name, "pack")) packing.use = Packing::Use::pack;
    if (strip_prefix(name, "unpack")) packing.use = Packing::Use::unpack;
    const auto part = std::ranges::find_if(parts, [&](const auto& entry) { return strip_prefix(name, entry.first); });
    if (part == parts.end()) return std::nullopt;
    packing.part = part->second;
    if (part->first == "8dr") packing.use = Packing::Use::unpack;
    if (part->first == "8888" || part->first == "8abcd") packing.use = Packing::Use::pack;
    packing.saturates = strip_prefix(name, "s") || strip_prefix(name, "clamp");
    if (name == "i" || name == "f") {
        packing.type = name == "i" ? Packing::Type::integer : Packing::Type::floating;
    } else if (!name.empty()) {
        return std::nullopt;
    }
    return packing;
}

std::optional<isa::Condition> find_condition(std::string_view name) {
    static const Aliases aliases{{"zs", "z"}, {"zc", "nz"}, {"ns", "n"}, {"nc", "nn"}, {"cs", "c"}};
    if (name == "never" || name == "always") return find_in<isa::Condition>(isa::condition_names, name);
    strip_prefix(name, "if");
    return find_in<isa::Condition>(isa::condition_names, "if" + std::string(usual_spelling(aliases, name)));
}

}  // namespace

std::optional<Value> find_register(std::string_view name) {
    static const Aliases aliases{{"element_number", "elem_num"},
                                 {"qpu_number", "qpu_num"},
                                 {"host_int", "irq"},
                                 {"interrupt", "irq"},
                                 {"ms_mask", "ms_flags"},
                                 {"mutex_acq", "mutex"},
                                 {"mutex_acquire", "mutex"},
                                 {"mutex_rel", "mutex"},
                                 {"mutex_release", "mutex"},
                                 {"quad_x", "x_coord"},
                                 {"quad_y", "y_coord"},
                                 {"x_pixel_coord", "x_coord"},
                                 {"y_pixel_coord", "y_coord"},
                                 {"sfu_exp", "exp"},
                                 {"sfu_log", "log"},
                                 {"sfu_recip", "recip"},
                                 {"sfu_recipsqrt", "recipsqrt"},
                                 {"tlb_stencil", "stencil"},
                                 {"tlb_z", "tlbz"},
                                 {"tlb_colour_ms", "tlbm"},
                                 {"tlb_colour_all", "tlbc"},
                                 {"tlb_alpha_mask", "tlbam"},
                                 {"tmu0_s", "t0s"},
                                 {"tmu0_t", "t0t"},
                                 {"tmu0_r", "t0r"},
                                 {"tmu0_b", "t0b"},
                                 {"tmu1_s", "t1s"},
                                 {"tmu1_t", "t1t"},
                                 {"tmu1_r", "t1r"},
                                 {"tmu1_b", "t1b"},
                                 {"tmurs", "tmu_noswap"},
                                 {"uniform_read", "unif"},
                                 {"varying_read", "vary"},
                                 {"vpm_read", "vpm"},
                                 {"vpm_write", "vpm"},
                                 {"vpm_ld_addr", "vr_addr"},
                                 {"vpm_ld_busy", "vr_busy"},
                                 {"vpm_ld_wait", "vr_wait"},
                                 {"vpm_st_addr", "vw_addr"},
                                 {"vpm_st_busy", "vw_busy"},
                                 {"vpm_st_wait", "vw_wait"},
                                 {"vpmvcd_rd_setup", "vr_setup"},
                                 {"vpmvcd_wr_setup", "vw_setup"}};
    const auto found = registers().find(usual_spelling(aliases, name));
    if (found == registers().end()) return std::nullopt;
    return found->second;
}

std::vector<std::string> register_names() {
    std::vector<std::string> names;
    for (const auto& entry : registers()) names.push_back(entry.first);
    return names;
}

std::optional<isa::Signal> find_signal(std::string_view name) {
    static const Aliases aliases{{"break", "bkpt"},     {"tswitch", "thrsw"}, {"tend", "thrend"},
                                 {"waitscb", "sbwait"}, {"unlscb", "sbdone"}, {"lswitch", "lthrsw"},
                                 {"ldcvtlb", "loadcv"}, {"ldcotlb", "loadc"}, {"ldcoend", "ldcend"},
                                 {"ldaltlb", "loadam"}};
    return find_in<isa::Signal>(isa::signal_names, usual_spelling(aliases, name));
}

std::optional<isa::BranchCondition> find_branch_condition(std::string_view name) {
    static const Aliases aliases{{"allcs", "allc"}, {"allcc", "allnc"}, {"anycs", "anyc"}, {"anycc", "anync"}};
    return find_in<isa::BranchCondition>(isa::branch_condition_names, usual_spelling(aliases, name));
}

void add_suffix(Suffixes& suffixes, const Token& suffix) {
    const auto set_once = [&](auto& slot, const auto& value, std::string_view what) {
        if (slot) throw LineError(suffix.column, fmt::format("there is already {}", what));
        slot = value;
    };
    if (suffix.text == "setf" || suffix.text == "sf") {
        set_once(suffixes.set_flags, true, "a '.setf'");
    } else if (const auto packing = find_packing(suffix.text)) {
        if (packing->part != isa::Pack::none || packing->saturates) {
            set_once(suffixes.packing, packing, "a pack or unpack mode");
        }
    } else if (const auto condition = find_condition(suffix.text)) {
        set_once(suffixes.condition, condition, "a condition");
    } else if (find_branch_condition(suffix.text)) {
        throw LineError(suffix.column, fmt::format("only a branch can have '.{}'", suffix.text));
    } else {
        throw LineError(suffix.column, fmt::format("unknown suffix '.{}'", suffix.text));
    }
}

}  // namespace qpulab::assembler
