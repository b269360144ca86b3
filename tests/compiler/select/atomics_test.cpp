#include "tests/compiler/select/comparison.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

KernelText updating(const std::string& body, int most = 255, int words = 256, const std::string& key_type = "uint") {
    return {fmt::format("kernel void k(global const {}* keys, global int* table, global int* out) {{"
                        " int i = get_global_id(0), v = i * 2654435761u; uint key = keys[i]; {} }}",
                        key_type, body),
            fmt::format("global = [600]\nargs = {{ keys = {}, table = {}, out = {{ count = 600 }} }}",
                        random_words(600, most), random_words(words))};
}

const compiler::Options not_deferred{.disabled_passes = {"defer-atomics"}};

const std::string every_kind = R"(
    if (v & 64) {
        atomic_add(table + AT, v); atomic_sub(table + 8 + AT, v); atomic_xor(table + 16 + AT, v);
        atomic_and(table + 24 + AT, ~(1 << v)); atomic_or(table + 32 + AT, 1 << v);
        atomic_min(table + 40 + AT, v); atomic_max(table + 48 + AT, v);
        atomic_min((global uint*)table + 56 + AT, v); atomic_max((global uint*)table + 64 + AT, v);
    })";

TEST(CombineAtomics, GivesTheSameTotalsForEveryOperationWithFewerTransfers) {
    for (const char* place : {"3", "key % 8"}) {
        const Comparison run = compare_pass(
            "combine-atomics", updating(fmt::format("\n#define AT {}{}", place, every_kind)), not_deferred);
        EXPECT_LT(run.with.dma_stores, run.without.dma_stores);
    }
}

TEST(CombineAtomics, GivesEachWorkItemATicketOfItsOwn) {
    const auto taking_tickets = [](const std::string& counter) {
        const std::string source = fmt::format(
            "kernel void k(global int* counters, global int* out) {{ int i = get_global_id(0), c = {};"
            " if (i % 5) out[600 * c + atomic_add(counters + c, 1)] = 1; }}",
            counter);
        return compare_pass("combine-atomics",
                            {source, "global = [600]\nargs = { counters = { count = 3 }, out = { count = 1800 } }"});
    };
    EXPECT_EQ(taking_tickets("1").with.dma_loads, 38);
    const Comparison by_lane = taking_tickets("i % 3");
    EXPECT_LT(by_lane.with.dma_stores, by_lane.without.dma_stores);
}

TEST(CombineAtomics, UpdatesAdjacentWordsWithOneTransferWhateverTheOperation) {
    const Comparison run = compare_pass(
        "combine-atomics", updating("out[i] = atomic_xchg(table + i, v) + atomic_cmpxchg(table + i, v, i);", 9, 600));
    EXPECT_EQ(run.with.dma_loads, 2 * 38);
    EXPECT_EQ(run.without.dma_loads, 2 * 600);
}

TEST(CombineAtomics, LetsLanesTakeTurnsToExchangeOneWord) {
    const Comparison run = compare_pass("combine-atomics", updating("atomic_add(out, atomic_xchg(table, 5));"));
    EXPECT_THAT(run.remarks, HasSubstr("not combined"));
}

TEST(VectorMapping, DoesWhatLiesBetweenTwoAtomicsOrNarrowStoresOnce) {
    expect_matches_pocl(KernelText{R"(
        kernel void k(global int* own, global int16* wide, global int4* narrow) {
            int i = get_global_id(0);
            own += 4 * i;
            int before = own[0];
            atomic_add(own, 5);
            own[1] += 1;
            atomic_add(own + 2, 7);
            narrow[2 * i] = (int4)(1, 2, 3, i);
            own[3] += 1;
            narrow[2 * i + 1] = (int4)(i, 5, 6, 7);
            wide[i] += own[0] - before;
        })",
                                   "global = [3]\nargs = { own = { count = 12, fill = 'iota' }, wide = { count = 3 }, "
                                   "narrow = { count = 6 } }"},
                        {{.lanes = compiler::LaneUse::vector}});
}

TEST(DeferAtomics, UpdatesACounterOnceForEachQpu) {
    EXPECT_EQ(compare_pass("defer-atomics", updating("if (key > 9) atomic_add(table + 2, key);")).with.dma_stores, 12);
    compare_pass("defer-atomics", updating("\n#define AT 3" + every_kind));
}

TEST(DeferAtomics, CountsAHistogramInTheVpmAndTouchesNoWordBeyondIt) {
    const Comparison run = compare_pass("defer-atomics", updating("atomic_inc(table + key);", 99, 100, "uchar"));
    EXPECT_LT(2 * run.with.cycles, run.without.cycles);
    EXPECT_THAT(run.remarks, HasSubstr("first 256 words"));
}

TEST(DeferAtomics, UpdatesWordsBeyondTheTableAtOnce) {
    compare_pass("defer-atomics", updating("if (v & 8) atomic_max(table + key, v); out[i] = key;", 399, 400));
}

TEST(DeferAtomics, RefusesAWordThatIsReadOrUpdatedInAnotherWay) {
    for (const char* body : {"atomic_inc(table + key); out[i] = table[255] < 0;",
                             "atomic_or(table + key, 1); atomic_and(table + i % 9, ~2);"}) {
        const Comparison run = compare_pass("defer-atomics", updating(body, 200));
        EXPECT_EQ(run.with.dma_stores, run.without.dma_stores);
        EXPECT_THAT(run.remarks, HasSubstr("may touch the same word"));
    }
}

}  // namespace
}  // namespace qpulab::testing
