#include "tests/differential/general_kernel.h"

#include <fmt/core.h>

#include <array>

#include "tests/differential/expressions.h"

namespace qpulab::testing {
namespace {

constexpr const char* prologue = R"(typedef struct { short small; uint list[3]; } Pair;
constant uint table[8] = {3, 0xfffffff1, 70001, 0, 0x80000000, 19, 0x00ff00ff, 12345678};
uint mix_in(uint a, uint b) { if (a > b) return a - b; for (int i = 0; i < (b & 3); ++i) a = a * 3 + 1; return a; }
kernel void generated(global const uint* in, global const uchar* bytes, global uint* digests, global uint* slices,
    global uint* rows, global uchar* narrow, global ushort* turned, global uint* totals, local uint* shelf, Pair settings, uint shared) {
const uint items = get_global_size(0) * get_global_size(1), members = get_local_size(0) * get_local_size(1);
const uint item = get_global_id(1) * get_global_size(0) + get_global_id(0);
const uint member = get_local_id(1) * get_local_size(0) + get_local_id(0);
global uint* const own = slices + 4 * item;
uint array[5] = {1, 2, item, 4, shared};
Pair pair = settings;
uint digest = 0;
)";

// Each work-item writes only places of its own. Atomics on one word all commute, and their results go unused.
constexpr std::array effect_patterns{
    "own[# % 4] = #;",
    "own[N % 4] += #;",
    "rows[(N % 3) * items + item] = #;",
    "rows[(# % 3) * items + item] ^= #;",
    "digest += rows[(N % 3) * items + item];",
    "narrow[item] = #;",
    "narrow[items + item] += #;",
    "turned[items - 1 - item] = #;",
    "((global uchar*)own)[# % 16] = #;",
    "vstore2((uint2)(#, #), # % 2, own);",
    "array[# % 5] = #;",
    "array[N % 5] += #;",
    "((uchar*)array)[# % 20] = #;",
    "pair.small = #;",
    "pair.list[# % 3] = #;",
    "if (@) pair = settings;",
    "*(@ ? &digest : &array[1]) ^= #;",
    "*(@ ? own : rows + item) = #;",
    "atomic_add(totals + # % 4, #);",
    "atomic_max(totals + 4 + # % 2, #);",
    "atomic_xor(totals + 6, #);",
    "digest = digest * 31 + #;",
};

// The first two are the same for all work-items.
constexpr std::array trip_patterns{"N % 5", "shared % 5", "# % 6", "item % 4"};

constexpr std::array<std::array<unsigned, 2>, 12> group_shapes{
    {{1, 1}, {5, 1}, {12, 1}, {16, 1}, {17, 1}, {32, 1}, {48, 1}, {3, 5}, {4, 4}, {8, 6}, {16, 2}, {2, 9}}};

// Too many for 12 QPUs, so that they take turns.
constexpr std::array<std::array<unsigned, 2>, 6> large_group_shapes{
    {{256, 1}, {16, 16}, {193, 1}, {15, 15}, {8, 28}, {2, 125}}};

/// What is allowed at a place in the kernel.
struct Place {
    int depth = 0;
    bool is_reached_by_all = true;  ///< So a barrier may stand here.
    bool may_leave_loop = false;
};

class KernelWriter {
public:
    explicit KernelWriter(std::uint32_t seed)
        : random_(seed), expressions_(random_), has_barriers_(random_.one_in(4)) {}

    RandomKernel write() {
        expressions_.variables = {{"item", {}, false}, {"member", {}, false}, {"shared", {}, false}};
        // Some kernels have more values alive than a QPU has registers.
        const std::uint32_t variable_count = random_.one_in(6) ? random_.between(40, 70) : random_.between(3, 12);
        for (std::uint32_t i = 0; i < variable_count; ++i) declare();
        statements_left_ = static_cast<int>(random_.between(8, 40));
        while (statements_left_ > 0) statement({});
        for (const Variable& variable : expressions_.variables) add_to_digest(variable);
        line("for (int i = 0; i < 5; ++i) digest = digest * 5 + array[i];");
        line("digests[item] = digest + pair.small + pair.list[0] + pair.list[1] + pair.list[2];");
        const bool is_large = random_.one_in(has_barriers_ ? 2 : 16);
        const auto [width, height] = is_large ? random_.among(large_group_shapes) : random_.among(group_shapes);
        return {{prologue + body_ + "}\n", launch(width, height)}, width * height};
    }

private:
    static constexpr int max_nesting = 4;

    void line(const std::string& text) { body_ += text + "\n"; }
    std::string fill(std::string_view pattern) { return expressions_.fill(pattern, {}, 1); }
    std::string new_name(char stem) { return fmt::format("{}{}", stem, names_++); }

    void declare() {
        const IntegerType type = expressions_.any_type();
        const std::string name = new_name('v');
        line(expressions_.fill("T " + name + " = $ ^ (T)(in[item + N]);", type, 1));
        expressions_.variables.push_back({name, type});
    }

    void add_to_digest(const Variable& variable) {
        for (unsigned i = 0; i < variable.type.count; ++i) {
            const std::string value =
                variable.type.count == 1 ? variable.name : fmt::format("{}.s{:x}", variable.name, i);
            line(fmt::format("digest = rotate(digest, 5u) + (uint){0} + (uint)((ulong){0} >> 32);", value));
        }
    }

    void assign() {
        Variable target = random_.among(expressions_.variables);
        if (!target.is_writable) target = {"digest", {}};
        if (target.type.count > 1 && random_.one_in(3)) {
            target = {fmt::format("{}.s{:x}", target.name, random_.below(target.type.count)), target.type.scalar()};
        }
        const char* operation = random_.one_in(2) ? "=" : "^=";
        const auto depth = static_cast<int>(random_.between(1, 3));
        line(fmt::format("{} {} {};", target.name, operation, expressions_.of_type(target.type, depth)));
    }

    void block(Place place) {
        ++place.depth;
        const std::size_t in_scope = expressions_.variables.size();
        line("{");
        if (random_.one_in(4)) declare();
        for (std::uint32_t left = random_.between(1, 4); left > 0; --left) statement(place);
        line("}");
        expressions_.variables.resize(in_scope);
    }

    static Place divergent(Place place) {
        place.is_reached_by_all = false;
        return place;
    }

    void branch(const Place& place) {
        const bool is_uniform = random_.one_in(4);
        line(fill(is_uniform ? "if (shared % N > 1)" : "if (@)"));
        // PoCL 3.1 miscompiles some barriers under conditions, so even a uniform branch has none.
        block(divergent(place));
        if (random_.one_in(2)) return;
        line("else");
        block(divergent(place));
    }

    void loop(Place place) {
        const std::uint32_t kind = random_.below(trip_patterns.size());
        place.is_reached_by_all = place.is_reached_by_all && has_barriers_ && kind < 2;
        place.may_leave_loop = !place.is_reached_by_all;
        const std::string counter = new_name('i');
        const std::string trips = fill(trip_patterns.at(kind));
        const bool tests_last = place.may_leave_loop && random_.one_in(4);
        line(fmt::format("uint {0} = 0, {0}_end = {1};", counter, trips));
        expressions_.variables.push_back({counter, {}, false});
        line(tests_last ? "do" : fmt::format("for (; {0} < {0}_end; ++{0})", counter));
        block(place);
        if (tests_last) line(fmt::format("while (++{0} < {0}_end);", counter));
    }

    void selection(const Place& place) {
        line(fill("switch (# % 7) {"));
        for (const char* label : {"case 0:", "case 1: case 5:", "case 3:", "default:"}) {
            if (random_.one_in(4)) continue;
            line(label);
            block(divergent(place));
            if (!random_.one_in(3)) line("break;");
        }
        line("}");
    }

    /// A forward jump, or a loop that is entered at two places.
    void jump(const Place& place) {
        const std::string name = new_name('g');
        const bool loops = random_.one_in(2);
        line(fmt::format("int {0}_left = 3;", name));
        line(fill("if (@) goto " + name + "_middle;"));
        line(name + "_top:;");
        block(divergent(place));
        line(name + "_middle:;");
        if (!loops) return;
        block(divergent(place));
        line(fill(fmt::format("if (--{0}_left > 0 && @) goto {0}_top;", name)));
    }

    void exchange() {
        line(fill("shelf[member] = #;"));
        line("barrier(CLK_LOCAL_MEM_FENCE);");
        line(fill("digest ^= shelf[# % members];"));
        line("barrier(CLK_LOCAL_MEM_FENCE);");
    }

    void statement(const Place& place) {
        const bool may_nest = --statements_left_ > 0 && place.depth < max_nesting;
        const std::uint32_t roll = random_.below(100);
        if (may_nest && roll < 14) return branch(place);
        if (may_nest && roll < 26) return loop(place);
        if (may_nest && roll < 28) return selection(place);
        if (may_nest && roll < 30) return jump(place);
        if (place.may_leave_loop && roll < 42)
            return line(fill(random_.one_in(2) ? "if (@) break;" : "if (@) continue;"));
        if (has_barriers_ && place.is_reached_by_all && roll < 45) return exchange();
        if (!has_barriers_ && place.depth > 0 && roll == 45)
            return line(fill("if (@ && @) { digests[item] = #; return; }"));
        if (roll < 70) return line(fill(random_.among(effect_patterns)));
        assign();
    }

    std::string launch(std::uint32_t width, std::uint32_t height) {
        const std::uint32_t across = width * random_.between(1, width * height > 192 ? 2 : 3);
        const std::uint32_t down = height * random_.between(1, 144 / (across * height) > 1 ? 2 : 1);
        const std::uint32_t shared = random_.below(1000);
        return fmt::format(R"(global = [{0}, {1}]
local = [{2}, {3}]
[args]
in = {{ count = 1024, fill = "random", min = 0, max = 4294967295 }}
bytes = {{ count = 1024, fill = "random", min = 0, max = 255 }}
digests = {{ count = {4} }}
slices = {{ count = {5}, fill = "iota" }}
rows = {{ count = {5}, fill = "iota" }}
narrow = {{ count = {5}, fill = 7 }}
turned = {{ count = {4}, fill = 9 }}
totals = {{ count = 8 }}
shelf = {{ local = {6} }}
settings = {{ small = -3, list = [17, 4000000000, 256] }}
shared = {7}
)",
                           across, down, width, height, across * down, 4 * across * down, width * height, shared);
    }

    RandomChoice random_;
    Expressions expressions_;
    bool has_barriers_;
    int statements_left_ = 0;
    int names_ = 0;
    std::string body_;
};

}  // namespace

RandomKernel general_kernel(std::uint32_t seed) { return KernelWriter(seed).write(); }

}  // namespace qpulab::testing
