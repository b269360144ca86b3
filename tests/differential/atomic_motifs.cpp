// Atomics. Those that may meet on one word commute, so the order in which work-items arrive never shows.

#include <array>

#include "tests/differential/motifs.h"

namespace qpulab::testing {
namespace {

using fmt::format;

/// In the patterns, {0} is the address, {1} the operand, {2} what the call returned and {3} the table's type.
struct Atomic {
    const char* call;
    const char* leaves;
    bool is_sum = false;             ///< All sums commute with one another.
    bool needs_one_operand = false;  ///< It commutes only if all calls on a word have the same.
};

constexpr auto atomics = std::to_array<Atomic>({
    {"atomic_add({0}, {1})", "(uint){2} + (uint){1}", true},
    {"atomic_add({0}, {1})", "(uint){2} + (uint){1}", true},
    {"atomic_sub({0}, {1})", "(uint){2} - (uint){1}", true},
    {"atomic_inc({0})", "(uint){2} + 1", true},
    {"atomic_inc({0})", "(uint){2} + 1", true},
    {"atomic_dec({0})", "(uint){2} - 1", true},
    {"atomic_min({0}, {1})", "min({2}, {1})"},
    {"atomic_max({0}, {1})", "max({2}, {1})"},
    {"atomic_and({0}, {1})", "{2} & {1}"},
    {"atomic_or({0}, {1})", "{2} | {1}"},
    {"atomic_xor({0}, {1})", "{2} ^ {1}"},
    {"atomic_xchg({0}, {1})", "{1}", false, true},
    {"atomic_cmpxchg({0}, ({3})7, {1})", "{2} == 7 ? {1} : {2}", false, true},
});

struct Table {
    Array array;
    int size = 0;
    std::string own_id;  ///< Differs between all the work-items that share the table.
    int sharers = 0;
};

std::string spelled(const char* pattern, const Table& table, const std::string& index, const std::string& operand,
                    const std::string& result = "") {
    return format(fmt::runtime(pattern), "&" + table.array.at(index), operand, result, table.array.type);
}

/// With a word to itself, a work-item may mix any operations and keep their results.
void unshared_updates(Draft& draft, const Table& table) {
    for (int left = draft.between(1, 4); left > 0; --left) {
        const std::string operand = draft.let(table.array.type, draft.random.pick({"#", "#", "7"}));
        draft.absorb(spelled(draft.random.among(atomics).call, table, table.own_id, operand));
    }
}

std::string shared_index(Draft& draft, const Table& table, const std::string& counter) {
    switch (draft.random.below(5)) {
        case 0:
            return draft.uniform_index(table.size);
        case 1:
            return table.size >= table.sharers ? table.own_id : format("{} % {}", table.own_id, table.size);
        case 2:
            return format("{} % {}", draft.input("uchar", draft.range.size() + 4).at("item + " + counter), table.size);
        default:
            return format("(noise >> {}) % {}", counter, table.size);
    }
}

/// Adds to `balance`, if there is one, how the call changed a hash of the word. Each call finds what another left, so
/// in the sum over all calls only the first and the last value of each word remain.
void shared_update(Draft& draft, const Table& table, const Atomic& atomic, const std::string& counter,
                   const std::string& balance) {
    const std::string index = draft.let("int", shared_index(draft, table, counter));
    // A single bit, set or clear, keeps `and` and `or` from filling the word at once.
    const std::string any = draft.random.pick({"#", "#", "noise", "1", "1u << noise % 31", "~(1u << item % 29)"});
    const std::string operand = draft.let(table.array.type, atomic.needs_one_operand ? index + " + salt" : any);
    const std::string call = spelled(atomic.call, table, index, operand);
    if (balance.empty()) return draft.line(call + ";");
    const std::string found = draft.let(table.array.type, call);
    const std::string left = draft.let("uint", spelled(atomic.leaves, table, index, operand, found));
    draft.line(format("{2} += ({0} ^ {0} >> 3) - ((uint){1} ^ (uint){1} >> 3);", left, found, balance));
}

void shared_updates(Draft& draft, const Table& table) {
    const Atomic* atomic = &draft.random.among(atomics);
    const std::string balance = draft.random.one_in(3) ? draft.let("uint", "0") : "";
    const bool loops = draft.random.one_in(3);
    const std::string counter = loops ? draft.open_loop(draft.trips(4)) : "0";
    for (int left = draft.random.pick({1, 1, 2}); left > 0; --left) {
        const bool is_guarded = draft.random.one_in(3);
        if (is_guarded) draft.open("if (@)");
        shared_update(draft, table, *atomic, counter, balance);
        if (is_guarded) draft.close();
        if (const Atomic& next = draft.random.among(atomics); next.is_sum && atomic->is_sum) atomic = &next;
    }
    if (loops) draft.close();
    if (!balance.empty()) draft.line(format("atomic_add({}, {});", draft.buffer("uint", 1).name, balance));
}

/// Whoever draws a ticket, the same places are marked.
void tickets(Draft& draft) {
    const int items = draft.range.size();
    const std::string counter = draft.buffer("uint", 1, "0").name;
    const Array marks = draft.buffer(draft.scalar_type(), items);
    draft.open("if (@)");
    const std::string ticket = draft.let("uint", format("atomic_inc({})", counter));
    draft.line(marks.write(ticket, ticket + " + salt"));
    draft.close();
}

/// An addition that tries again until no other came between.
void exchange_loop(Draft& draft, const Table& table) {
    const std::string index = draft.let("int", shared_index(draft, table, "0"));
    const std::string expected = draft.let(table.array.type, "0");
    const std::string found = draft.let(table.array.type, "0");
    draft.open("do");
    draft.line(format("{} = {};", expected, found));
    draft.line(format("{0} = atomic_cmpxchg(&{1}, {2}, {3});", found, table.array.at(index), expected,
                      table.array.from_uint(expected + " + noise")));
    draft.line(format("}} while ({} != {});", found, expected));
}

void updates(Draft& draft, const Table& table) {
    if (table.size >= table.sharers && draft.random.one_in(3)) return unshared_updates(draft, table);
    if (draft.range.size() <= 100 && draft.random.one_in(6)) return exchange_loop(draft, table);
    shared_updates(draft, table);
}

}  // namespace

void global_atomics(Draft& draft) {
    if (draft.random.one_in(8)) return tickets(draft);
    const int items = draft.range.size();
    const int size = draft.random.pick({1, 4, 16, 64, 256, 256, 1000, items, 5000});
    const std::string type = draft.random.pick({"uint", "int"});
    updates(draft, {draft.buffer(type, size, R"("iota")"), size, "item", items});
}

void local_atomics(Draft& draft) {
    const int members = draft.group.size();
    const int large = draft.range.size() / members > 40 ? 32 : draft.random.pick({256, 256, 1100});
    const int size = draft.random.pick({1, 4, 16, 64, members, large, large});
    Array array{draft.new_name('s'), draft.random.pick({"uint", "int"})};
    if (draft.random.one_in(3)) {
        array = draft.local_argument(array.type, size);
    } else {
        draft.line(format("local {} {}[{}];", array.type, array.name, size));
    }
    const std::string each_word = format("for (int i = member; i < {}; i += {})", size, draft.number(members));
    draft.line(each_word + " " + array.write("i", draft.random.pick({"0", "7", "i"})));
    draft.line("barrier(CLK_LOCAL_MEM_FENCE);");
    updates(draft, {array, size, "member", members});
    draft.line("barrier(CLK_LOCAL_MEM_FENCE);");
    draft.open(each_word);
    if (draft.random.one_in(2)) {
        draft.absorb(array.read("i"));
    } else {
        draft.line(format("atomic_add(&{}, {});", draft.buffer("uint", size).at("i"), array.read("i")));
    }
    draft.close();
}

}  // namespace qpulab::testing
