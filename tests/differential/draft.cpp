#include "tests/differential/draft.h"

#include <algorithm>
#include <array>

namespace qpulab::testing {
namespace {

constexpr std::array values{
    "digest",     "(digest + item)",      "(digest ^ noise)", "noise", "(noise >> 9)",
    "(uint)item", "(item * 2654435761u)", "(x + 77u * y)",    "salt",  "(salt + item)",
    "5u",
};

// They differ between lanes, between tiles only, or not at all.
constexpr std::array conditions{
    "item % 3 != 0",     "(noise & 4) != 0", "noise % 23 == 0", "noise % 23 != 0",
    "(digest & 1) == 0", "x % 16 < 5",       "item < salt",     "x > 0",
    "(x & 16) == 0",     "y % 2 == 0",       "salt > 300",      "salt % 2 == 0",
};

constexpr auto motif_groups = std::to_array<Shape>({
    {1, 1},   {2, 1},   {7, 1},   {8, 1},   {12, 1},  {16, 1},  {16, 1},  {17, 1},  {32, 1}, {48, 1},
    {64, 1},  {64, 1},  {100, 1}, {128, 1}, {192, 1}, {1, 6},   {3, 5},   {4, 4},   {8, 8},  {16, 4},
    {16, 12}, {12, 12}, {32, 2},  {2, 9},   {256, 1}, {256, 1}, {200, 1}, {16, 16}, {8, 32}, {15, 15},
});

std::string default_fill(const std::string& type) {
    if (type.starts_with("float")) return R"("iota")";
    if (type.starts_with("char")) return R"("random", min = -128)";
    if (type.starts_with("short")) return R"("random", min = -32768)";
    if (type.starts_with("int")) return R"("random", min = -2147483648)";
    return R"("random")";
}

}  // namespace

std::string Array::at(const std::string& index) const {
    if (columns == 0) return fmt::format("{}[{}]", name, index);
    return fmt::format("{0}[({1}) / {2}][({1}) % {2}]", name, index, columns);
}

std::string Array::write(const std::string& index, const std::string& value) const {
    return fmt::format("{} = {};", at(index), from_uint(value));
}

std::string Array::to_uint(const std::string& element) const {
    if (type == "uint4") return fmt::format("({0}.x + {0}.w)", element);
    if (type == "ulong") return fmt::format("(uint)({} >> 9)", element);
    return (type == "float" ? "(uint)(int)" : "(uint)") + element;
}

std::string Array::from_uint(const std::string& value) const {
    if (type == "uint4") return fmt::format("(uint4)({}) * (uint4)(1, 2, 3, 4)", value);
    if (type == "ulong") return fmt::format("(ulong)({}) << 13", value);
    if (type == "float") return fmt::format("(float)(({}) & 0xffff)", value);
    return fmt::format("({})({})", type, value);
}

Draft::Draft(RandomChoice& choices, bool needs_groups) : random(choices), needs_groups_(needs_groups) {
    choose_range();
    add_parameter("uint", "salt", std::to_string(random.below(1000)));
    declare_ids();
    if (!needs_groups_ && random.one_in(5)) {
        const char* id = random.pick({"x", "item"});
        line(fmt::format("if ({} >= {}) return;", id, number(range.width - between(0, range.width / 4))));
    }
    line(fmt::format("const uint noise = {};", input("uint", range.size()).at("item")));
    line("uint digest = 0;");
}

void Draft::choose_range() {
    const bool has_local_size = needs_groups_ || random.one_in(2);
    if (has_local_size) group = random.among(motif_groups);
    const bool is_flat = group.height == 1 && !random.one_in(3);
    const int most_items = random.pick({12, 100, 600, 600, 1500, needs_groups_ ? 1500 : 4000});

    range.height = is_flat ? 1 : group.height * between(1, std::clamp(most_items / 24 / group.size(), 2, 30));
    const int most_groups = std::max(1, most_items / range.height / group.width);
    range.width = group.width * between((most_groups + 2) / 3, most_groups);
    if (!has_local_size && most_items > 16 && random.one_in(2)) range.width = (range.width + 15) / 16 * 16;

    const auto list = [&](const char* key, const Shape& shape) {
        launch_ += is_flat ? fmt::format("{} = [{}]\n", key, shape.width)
                           : fmt::format("{} = [{}, {}]\n", key, shape.width, shape.height);
    };
    list("global", range);
    if (has_local_size) list("local", group);
    launch_ += "[args]\n";
}

void Draft::declare_ids() {
    const char* type = random.pick({"int", "int", "uint"});
    line(fmt::format("const {} x = get_global_id(0), y = get_global_id(1);", type));
    if (range.height == 1) {
        line(fmt::format("const {} item = x;", type));
    } else {
        const std::string width = random.one_in(3) ? "get_global_size(0)" : number(range.width);
        line(fmt::format("const {} item = y * {} + x;", type, width));
    }
    if (!needs_groups_) return;
    line(fmt::format("const {} lx = get_local_id(0), ly = get_local_id(1);", type));
    line(fmt::format("const {} member = {};", type, group.height == 1 ? "lx" : "ly * get_local_size(0) + lx"));
}

void Draft::line(std::string_view text) {
    for (const char letter : text) {
        if (letter == '#') {
            body_ += random.among(values);
        } else if (letter == '@') {
            body_ += random.among(conditions);
        } else {
            body_ += letter;
        }
    }
    body_ += '\n';
}

std::string Draft::open_loop(const std::string& trips) {
    std::string counter = new_name('i');
    open(fmt::format("for (int {0} = 0; {0} < {1}; ++{0})", counter, trips));
    return counter;
}

void Draft::perhaps_guarded(const std::string& statement) { line((random.one_in(4) ? "if (@) " : "") + statement); }

std::string Draft::let(const std::string& type, const std::string& value) {
    std::string name = new_name('v');
    line(fmt::format("{} {} = {};", type, name, value));
    return name;
}

void Draft::absorb(const std::string& value) {
    line(fmt::format("digest = {} + {};", random.pick({"digest", "digest * 3", "digest * 33"}), value));
    is_digest_pending_ = true;
}

std::string Draft::take_digest() {
    is_digest_pending_ = false;
    return "digest";
}

std::string Draft::scalar_type() {
    return random.pick({"uint", "uint", "uint", "int", "float", "float", "uchar", "char", "ushort", "short"});
}

void Draft::add_parameter(const std::string& type, const std::string& name, const std::string& setting) {
    parameters_ += fmt::format("{}{} {}", parameters_.empty() ? "" : ", ", type, name);
    launch_ += fmt::format("{} = {}\n", name, setting);
}

Array Draft::add_buffer(const std::string& qualifiers, const std::string& type, int count, const std::string& fill) {
    Array array{new_name('b'), type};
    add_parameter(fmt::format("{} {}*", qualifiers, type), array.name,
                  fmt::format("{{ count = {}, fill = {} }}", count, fill.empty() ? default_fill(type) : fill));
    return array;
}

Array Draft::input(const std::string& type, int count) {
    return add_buffer(count < 1000 && random.one_in(6) ? "constant" : "global const", type, count, "");
}

Array Draft::buffer(const std::string& type, int count, const std::string& fill) {
    return add_buffer("global", type, count, fill);
}

Array Draft::local_argument(const std::string& type, int count) {
    Array array{new_name('s'), type};
    add_parameter(fmt::format("local {}*", type), array.name, fmt::format("{{ local = {} }}", count));
    return array;
}

std::string Draft::argument(int value) {
    std::string name = new_name('n');
    add_parameter("int", name, std::to_string(value));
    return name;
}

std::string Draft::number(int value) { return random.one_in(2) ? argument(value) : std::to_string(value); }

std::string Draft::trips(int most) {
    if (random.one_in(3)) return fmt::format("(int)({} % {})", random.pick({"noise", "item"}), most + 1);
    return number(random.one_in(4) ? between(0, most) : most);
}

std::string Draft::uniform_index(int limit) { return number(between(0, limit - 1)); }

std::string Draft::any_index(int limit) {
    if (random.one_in(3)) return uniform_index(limit);
    return fmt::format("(int)({} % {})", random.pick({"noise", "(noise >> 11)", "item", "digest"}), limit);
}

RandomKernel Draft::finish() {
    if (is_digest_pending_) line(buffer("uint", range.size()).write("item", "digest"));
    const std::string source = fmt::format("kernel void generated({}) {{\n{}}}\n", parameters_, body_);
    return {{source, launch_}, needs_groups_ ? static_cast<std::uint32_t>(group.size()) : 1};
}

}  // namespace qpulab::testing
