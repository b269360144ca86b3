// Loads and stores of global memory.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

#include "tests/differential/motifs.h"

namespace qpulab::testing {
namespace {

using fmt::format;

/// For each work-item, `count` elements at a regular interval.
struct Places {
    Array array;
    int count = 0;
    std::string first;
    std::string interval;

    [[nodiscard]] std::string index(const std::string& place) const {
        return format("{} + ({}) * {}", first, place, interval);
    }
    [[nodiscard]] std::string read(const std::string& place) const { return array.read(index(place)); }
    [[nodiscard]] std::string write(const std::string& place, const std::string& value) const {
        return array.write(index(place), value);
    }
};

/// In bytes or in words, these stand on both sides of what a DMA's pitch and stride can hold.
int wide_interval(Draft& draft) { return draft.random.pick({2047, 2048, 2064, 8192, 16383, 16384, 16400, 66000}); }

/// Leaves room for one more place at each end, where a pointer that steps through them may stop.
Places lay_out(Draft& draft, int count, int item_step, int interval, bool is_written) {
    if (draft.random.one_in(4)) interval = -interval;
    const int start = std::abs(interval) * (interval < 0 ? count : 1) + draft.random.pick({0, 0, 0, 1, 3, 16});
    const int size = start + draft.range.size() * item_step + std::max(interval, 0) * count + 1;
    const std::string type = draft.scalar_type();
    const Array array = is_written ? draft.buffer(type, size) : draft.input(type, size);
    const std::string step =
        item_step > 1 && draft.random.one_in(4) ? draft.argument(item_step) : format("{}", item_step);
    const std::string first = format("item * {} + {}", step, draft.number(start));
    const bool is_literal = std::abs(interval) == 1 && !draft.random.one_in(4);
    return {array, count, first, is_literal ? std::to_string(interval) : draft.number(interval)};
}

/// No two work-items share a place: each has a column of a table, or a stretch to itself.
Places own_places(Draft& draft, int count) {
    const int items = draft.range.size();
    if (draft.random.one_in(3)) {
        const int interval = draft.random.pick({1, 1, 2, 3});
        return lay_out(draft, count, count * interval + draft.random.pick({0, 0, 1}), interval, true);
    }
    const int wide = count <= 6 ? std::max(items, wide_interval(draft)) : items;
    return lay_out(draft, count, 1, draft.random.pick({items, items, items + 1, items + 16, wide, wide, 0}), true);
}

/// Mostly each place in turn.
std::vector<int> visiting_order(Draft& draft, int count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (draft.random.one_in(6)) std::ranges::reverse(order);
    if (draft.random.one_in(5)) std::swap(order.front(), order[draft.random.below(count)]);
    if (draft.random.one_in(6)) order[draft.random.below(count)] = order.front();
    return order;
}

void aliasing_access(Draft& draft, const Places& places) {
    const std::string place = draft.any_index(places.count);
    if (draft.random.one_in(2)) return draft.absorb(places.read(place));
    draft.perhaps_guarded(places.write(place, "#"));
}

void visit(Draft& draft, const Places& places) {
    const bool has_aliases = draft.random.one_in(2);
    const auto sweep = [&](const auto& access) {
        for (const int place : visiting_order(draft, places.count)) {
            access(std::to_string(place));
            if (has_aliases && draft.random.one_in(places.count)) aliasing_access(draft, places);
        }
    };
    const auto load = [&](const std::string& place) { draft.absorb(places.read(place)); };
    const bool is_guarded = draft.random.one_in(4);
    if (is_guarded) draft.open("if (@)");
    if (draft.random.one_in(2)) sweep(load);
    const bool updates = draft.random.one_in(4);
    sweep([&](const std::string& place) {
        draft.line(places.write(place, "# + " + (updates ? places.read(place) : place)));
    });
    if (is_guarded) draft.close();
    if (draft.random.one_in(4)) sweep(load);
}

/// An index by global id, and the size of the array that it needs.
std::pair<std::string, int> contiguous_index(Draft& draft) {
    const int items = draft.range.size();
    switch (draft.random.below(8)) {
        case 0:
            return {format("{} - item", draft.number(items - 1)), items};
        case 1:
        case 2: {
            const int offset = draft.between(1, 19);
            return {"item + " + draft.number(offset), items + offset};
        }
        case 3: {
            const int pitch = draft.range.width + draft.between(1, 17);
            return {format("y * {} + x", draft.number(pitch)), pitch * draft.range.height};
        }
        default:
            return {"item", items};
    }
}

void stores_by_counter(Draft& draft, const Places& places) {
    const std::string trips = draft.trips(places.count);
    const std::string i = draft.new_name('i');
    const int step = draft.between(2, 3);
    const std::string heading = draft.random.pick<std::string>({
        format("for (int {0} = 0; {0} < {1}; ++{0})", i, trips),
        format("for (int {0} = 0; {0} < {1}; ++{0})", i, trips),
        format("for (int {0} = {1} - 1; {0} >= 0; --{0})", i, trips),
        format("for (int {0} = 0; {0} < {1}; {0} += {2})", i, trips, draft.number(step)),
    });
    draft.open(heading);
    if (draft.random.one_in(3)) {
        draft.absorb(draft.input(draft.scalar_type(), draft.range.size() + places.count).read("item + " + i));
    }
    if (draft.random.one_in(5)) draft.absorb(places.read(draft.random.one_in(2) ? i : format("max({} - 1, 0)", i)));
    if (draft.random.one_in(6))
        draft.line(format("if ((# + {}) % 5 == 0) {};", i, draft.random.pick({"break", "continue"})));
    draft.perhaps_guarded(places.write(i, "# + " + i));
    if (draft.random.one_in(4)) draft.perhaps_guarded(own_places(draft, places.count).write(i, "# * " + i));
    if (draft.random.one_in(6)) aliasing_access(draft, places);
    draft.close();
}

void stores_by_pointer(Draft& draft, const Places& places) {
    const Array& array = places.array;
    const std::string pointer = draft.let(format("global {}*", array.type), "&" + array.at(places.first));
    const std::string i = draft.open_loop(draft.trips(places.count));
    draft.line(format("*{} = {};", pointer, array.from_uint("# + " + i)));
    draft.perhaps_guarded(format("{} += {};", pointer, places.interval));
    draft.close();
}

/// The work-items share out an array that is longer than the range.
void stores_across_range(Draft& draft) {
    const int size = draft.between(1, 5 * draft.range.size());
    const Array out = draft.buffer(draft.scalar_type(), size);
    const std::string i = draft.new_name('i');
    const std::string end = draft.number(size);
    const std::string step =
        draft.random.one_in(2) ? "get_global_size(0) * get_global_size(1)" : draft.number(draft.range.size());
    draft.open(format("for (int {0} = item; {0} < {1}; {0} += {2})", i, end, step));
    const Array in = draft.random.one_in(2) ? out : draft.input(draft.scalar_type(), size);
    draft.perhaps_guarded(out.write(i, "# + " + in.read(i)));
    draft.close();
}

/// One of the ways in which a loop of at most `most` trips walks an array.
std::string load_in_loop(Draft& draft, const std::string& counter, int most) {
    const int items = draft.range.size();
    const std::string type = draft.scalar_type();
    switch (draft.random.below(7)) {
        case 0:
            return draft.input(type, most).read(counter);
        case 1:
            return lay_out(draft, most, most, 1, false).read(counter);
        case 2: {
            const std::string index = draft.input("uchar", items + most).at("item + " + counter);
            return draft.input(type, 256).read(index);
        }
        case 3:
            return draft.input(type, 64).read(format("(digest + {}) % 64", draft.random.pick({"item", "salt"})));
        case 4:
            return draft.input(type, 100 + most).read("noise % 100 + " + counter);
        default:
            return lay_out(draft, most, 1, draft.random.pick({1, 16, items, items}), false).read(counter);
    }
}

}  // namespace

void contiguous_accesses(Draft& draft) {
    for (int left = draft.between(1, 3); left > 0; --left) {
        const auto [index, size] = contiguous_index(draft);
        draft.absorb(draft.input(draft.scalar_type(), size).read(index));
    }
    for (int left = draft.random.pick({1, 1, 2, 3}); left > 0; --left) {
        const auto [index, size] = contiguous_index(draft);
        const Array out = draft.buffer(draft.scalar_type(), size);
        if (draft.random.one_in(3)) draft.absorb(out.read(index));
        if (draft.random.one_in(2)) {
            draft.line(out.write(index, draft.take_digest()));
        } else {
            draft.perhaps_guarded(out.write(index, "digest + #"));
        }
        if (draft.random.one_in(8)) draft.line("if (@) " + out.write(index, "#"));
        if (draft.random.one_in(8)) draft.absorb(out.read(index));
    }
}

void loads_at_intervals(Draft& draft) {
    const int count = draft.random.pick({2, 3, 3, 3, 4, 5, 9});
    const int width = draft.range.width;
    const int interval = draft.random.pick({0, 1, 2, 16, 37, width, width, wide_interval(draft)});
    const Places places = lay_out(draft, count, draft.random.pick({1, 1, 1, 2, 4}), interval, false);
    const bool is_guarded = draft.random.one_in(4);
    if (is_guarded) draft.open("if (@)");
    for (const int place : visiting_order(draft, count)) {
        const std::string index = places.index(std::to_string(place));
        draft.absorb(places.array.read(index));
        if (draft.random.one_in(5)) draft.absorb(places.array.read(index + " + 1"));
    }
    if (is_guarded) draft.close();
}

void updates_at_intervals(Draft& draft) { visit(draft, own_places(draft, draft.between(2, 6))); }

void adjacent_run(Draft& draft) {
    const int count = draft.random.pick({2, 3, 4, 4, 8, 16, draft.between(5, 20), draft.between(5, 20)});
    visit(draft, lay_out(draft, count, count + draft.random.pick({0, 0, 0, 1, 5}), 1, true));
}

void loop_of_stores(Draft& draft) {
    if (draft.random.one_in(5)) return stores_across_range(draft);
    const Places places = own_places(draft, draft.between(2, draft.range.size() > 600 ? 9 : 40));
    const bool repeats = draft.random.one_in(6);
    if (repeats) draft.open_loop(draft.trips(2));
    if (draft.random.one_in(4)) {
        stores_by_pointer(draft, places);
    } else {
        stores_by_counter(draft, places);
    }
    if (repeats) draft.close();
    if (draft.random.one_in(3)) aliasing_access(draft, places);
}

void transposition(Draft& draft) {
    const int pitch = draft.range.height + draft.random.pick({0, 0, 1, 16});
    const int size = draft.range.width * pitch;
    const std::string turned = format("x * {} + y", draft.number(pitch));
    const std::string type = draft.scalar_type();
    draft.absorb(draft.input(type, size).read(draft.random.one_in(3) ? turned : "item"));
    const Array out = draft.buffer(type, size);
    if (draft.random.one_in(4)) return draft.line("if (@) " + out.write(turned, "digest"));
    draft.line(out.write(turned, draft.take_digest()));
}

void invariant_loads(Draft& draft) {
    const int run = draft.random.pick({1, 2, 3, 4, 9, 17});
    const int most = draft.random.pick({1, 4, 7, 20});
    const int step = draft.random.pick({run, run, run + 1, 1, 40});
    const Array table = draft.input(draft.scalar_type(), 20 + draft.range.height + most * step + run);
    std::string first = draft.random.pick<std::string>({"0", "y", "salt % 20", draft.uniform_index(20)});
    const bool is_guarded = draft.random.one_in(4);
    if (is_guarded) draft.open("if (@)");
    if (most > 1) {
        const std::string i = draft.open_loop(draft.trips(most));
        first += format(" + {} * {}", i, draft.number(step));
    }
    for (const int place : visiting_order(draft, run)) {
        draft.absorb(format("({} ^ item)", table.read(format("{} + {}", first, place))));
    }
    if (most > 1 && draft.random.one_in(3)) draft.absorb(draft.input("uint", 30).read(draft.any_index(30)));
    if (most > 1) draft.close();
    if (is_guarded) draft.close();
}

void loop_of_loads(Draft& draft) {
    int most = draft.between(1, draft.range.size() > 600 ? 12 : 40);
    const bool is_nested = draft.random.one_in(4);
    std::string counter = draft.open_loop(draft.trips(is_nested ? 3 : most));
    if (is_nested) {
        const std::string inner = draft.open_loop(draft.trips(most));
        counter = format("{} * {} + {}", counter, most, inner);
        most *= 3;
    }
    for (int left = draft.between(1, 3); left > 0; --left) {
        const bool is_guarded = draft.random.one_in(6);
        if (is_guarded) draft.open("if (@)");
        draft.absorb(load_in_loop(draft, counter, most));
        if (is_guarded) draft.close();
        if (draft.random.one_in(8))
            draft.line(format("if (digest % 7 == 0) {};", draft.random.pick({"break", "continue"})));
    }
    if (is_nested) draft.close();
    draft.close();
}

}  // namespace qpulab::testing
