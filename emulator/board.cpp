#include "emulator/board.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "emulator/memory.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/files.h"
#include "support/format_version.h"
#include "support/outline.h"
#include "support/spelling.h"

namespace qpulab::emulator {
namespace {

enum class Domain : std::uint8_t { real, whole, power_of_two, bus_alias };

struct Range {
    double low;
    double high;
    Domain domain = Domain::real;

    [[nodiscard]] bool contains(double value) const {
        if (std::isnan(value) || value < low || value > high) return false;
        if (domain == Domain::real) return true;
        if (domain == Domain::bus_alias) return std::fmod(value, Memory::capacity) == 0;
        return value == std::floor(value) &&
               (domain == Domain::whole || std::has_single_bit(static_cast<std::uint64_t>(value)));
    }

    [[nodiscard]] std::string describe() const {
        if (domain == Domain::bus_alias) return "0, 0x40000000, 0x80000000 or 0xc0000000";
        constexpr std::array kinds{"a number", "a whole number", "a power of two"};
        return fmt::format("{} from {} to {}", kinds[static_cast<std::size_t>(domain)], low, high);
    }
};

/// Calls `visit` with the name, the member and the range of every setting.
void for_each_setting(auto& board, auto visit) {
    constexpr Range clock{50, 2000};
    constexpr Range delay{0, 1000};
    constexpr Range cache{256, 1 << 20, Domain::power_of_two};
    constexpr Range address{0, 0xffffffff, Domain::whole};
    visit("v3d_mhz", board.v3d_mhz, clock);
    visit("core_mhz", board.core_mhz, clock);
    visit("sdram_mhz", board.sdram_mhz, clock);
    visit("alias", board.alias, Range{0, 0xffffffff, Domain::bus_alias});
    visit("peripheral_base", board.peripheral_base, address);
    visit("mailbox_launch_us", board.mailbox_launch_us, Range{0, 1e6});
    visit("direct_launch_us", board.direct_launch_us, Range{0, 1e6});
    visit("cache_maintenance_us", board.cache_maintenance_us, Range{0, 1e6});
    visit("cache_maintenance_ns_per_kib", board.cache_maintenance_ns_per_kib, Range{0, 1e6});
    auto& timing = board.timing;
    visit("instruction_miss_clocks", timing.instruction_miss_clocks, delay);
    visit("uniform_cache_bytes", timing.uniform_cache_bytes, cache);
    visit("uniform_hit_clocks", timing.uniform_hit_clocks, delay);
    visit("uniform_restart_clocks", timing.uniform_restart_clocks, delay);
    visit("tmu_latency_clocks", timing.tmu_latency_clocks, delay);
    visit("tmu_request_clocks", timing.tmu_request_clocks, delay);
    visit("tmu_line_clocks", timing.tmu_line_clocks, delay);
    visit("tmu_misses_in_flight", timing.tmu_misses_in_flight, Range{1, 16, Domain::whole});
    visit("tmu_reuse_clocks", timing.tmu_reuse_clocks, delay);
    visit("l2c_bytes", timing.l2c_bytes, cache);
    visit("l2c_hit_clocks", timing.l2c_hit_clocks, delay);
    visit("l2c_port_clocks", timing.l2c_port_clocks, delay);
    visit("l2c_miss_clocks", timing.l2c_miss_clocks, delay);
    visit("vpm_read_clocks", timing.vpm_read_clocks, delay);
    visit("vpm_port_clocks", timing.vpm_port_clocks, delay);
    visit("vdr_setup_clocks", timing.vdr_setup_clocks, delay);
    visit("vdr_row_clocks", timing.vdr_row_clocks, delay);
    visit("vdr_word_clocks", timing.vdr_word_clocks, delay);
    visit("vdw_setup_clocks", timing.vdw_setup_clocks, delay);
    visit("vdw_row_clocks", timing.vdw_row_clocks, delay);
    visit("vdw_word_clocks", timing.vdw_word_clocks, delay);
    visit("mutex_clocks", timing.mutex_clocks, delay);
    visit("sfu_clocks", timing.sfu_clocks, delay);
    visit("bus_latency_core_clocks", timing.bus_latency_core_clocks, delay);
    visit("bus_line_core_clocks", timing.bus_line_core_clocks, delay);
    visit("system_l2_bytes", timing.system_l2_bytes, cache);
    visit("system_l2_core_clocks", timing.system_l2_core_clocks, delay);
    visit("system_l2_line_bytes", timing.system_l2_line_bytes, Range{16, 64, Domain::power_of_two});
    visit("sdram_latency_ns", timing.sdram_latency_ns, delay);
    visit("sdram_bank_conflict_ns", timing.sdram_bank_conflict_ns, delay);
    visit("sdram_row_bytes", timing.sdram_row_bytes, cache);
    visit("sdram_banks", timing.sdram_banks, Range{1, 16, Domain::power_of_two});
}

void change(Board& board, std::string_view key, double value, const SourcePosition& position) {
    bool found = false;
    for_each_setting(board, [&]<typename Number>(std::string_view name, Number& member, const Range& range) {
        if (name != key) return;
        if (!range.contains(value)) throw InputError(position, fmt::format("{} must be {}", key, range.describe()));
        member = static_cast<Number>(value);
        found = true;
    });
    if (found) return;
    std::vector<std::string> names;
    for (const auto& [name, ignored] : settings(board)) names.push_back(name);
    throw InputError(position, unknown_name("board setting", key, names));
}

Board built_in_board(std::string_view name, const SourcePosition& position) {
    std::vector<std::string> names;
    for (const Board& board : built_in_boards()) {
        if (board.name == name) return board;
        names.push_back(board.name);
    }
    const std::string advice = name == "pi4" || name == "pi5" ? "that model has another GPU; " : "";
    throw InputError(position, fmt::format("there is no board called '{}': {}choose {}, or a .toml profile", name,
                                           advice, fmt::join(names, ", ")));
}

double parse_number(std::string_view text) {
    const bool is_hex = text.starts_with("0x");
    if (is_hex) text.remove_prefix(2);
    double value = 0;
    const auto format = is_hex ? std::chars_format::hex : std::chars_format::general;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format);
    return error == std::errc{} && end == text.end() ? value : std::nan("");
}

}  // namespace

const std::vector<Board>& built_in_boards() {
    // The clocks are the stock ones under load (Raspberry Pi documentation, "Overclocking options"). It gives 400 MHz
    // for the V3D of the Pi 3, but published timings show 300.
    const auto with_bcm2835 = [](Board board) {
        // Its ARM shares the system L2, and is much slower at looking after its own caches.
        board.alias = 0x40000000;
        board.peripheral_base = 0x20000000;
        board.cache_maintenance_us = 100;
        board.cache_maintenance_ns_per_kib = 430;
        return board;
    };
    static const std::vector<Board> boards{
        with_bcm2835({.name = "pi1", .sdram_mhz = 400}),
        {.name = "pi2"},
        {.name = "pi3", .v3d_mhz = 300, .core_mhz = 400},
        {.name = "pi3plus", .v3d_mhz = 300, .core_mhz = 400, .sdram_mhz = 500},
        with_bcm2835({.name = "zero", .v3d_mhz = 300, .core_mhz = 400}),
    };
    return boards;
}

Board find_board(std::string_view description) {
    const auto take_until = [](std::string_view& text, char separator) {
        const std::string_view taken = text.substr(0, text.find(separator));
        text.remove_prefix(std::min(taken.size() + 1, text.size()));
        return taken;
    };
    if (has_extension(description, {".toml"})) return read_board(description);
    const std::string_view name = take_until(description, ',');
    Board board = has_extension(name, {".toml"}) ? read_board(name) : built_in_board(name, {});
    while (!description.empty()) {
        std::string_view setting = take_until(description, ',');
        const std::string_view key = take_until(setting, '=');
        change_setting(board, key, parse_number(setting));
    }
    return board;
}

Board read_board(const std::filesystem::path& path) {
    const auto position = [&](const toml::source_region& region) {
        return SourcePosition{path.string(), region.begin.line, region.begin.column};
    };
    const std::string text = read_text(path);
    check_outline(text, Syntax::toml, path.string());
    toml::table table;
    try {
        table = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw InputError(position(error.source()), error.description());
    }
    if (const auto fault = version_fault("board profile", table["version"].value_or(std::uint32_t{1}), 1)) {
        throw InputError({path.string()}, *fault);
    }
    table.erase("version");
    const toml::node* base = table.get("base");
    if (base == nullptr || !base->is_string()) {
        throw InputError({path.string()}, "a board profile needs a `base`, such as base = \"pi2\"");
    }
    Board board = built_in_board(*base->value<std::string>(), position(base->source()));
    board.name = path.stem().string();
    for (const auto& [key, node] : table) {
        if (key != "base") change(board, key, node.value<double>().value_or(std::nan("")), position(key.source()));
    }
    return board;
}

void change_setting(Board& board, std::string_view key, double value) { change(board, key, value, {}); }

std::vector<std::pair<std::string, double>> settings(const Board& board) {
    std::vector<std::pair<std::string, double>> all;
    for_each_setting(board, [&](std::string_view name, auto value, const Range&) { all.emplace_back(name, value); });
    return all;
}

}  // namespace qpulab::emulator
