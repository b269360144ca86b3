#include <fmt/core.h>
#include <gmock/gmock.h>

#include "compiler/compiler.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

/// `body` must run COUNT once in each work-item, while no other does.
void expect_all_counted(const std::string& body) {
    SCOPED_TRACE(body);
    const KernelText kernel{fmt::format(R"(
        #define COUNT *count += get_global_id(0) + 1; mem_fence(CLK_GLOBAL_MEM_FENCE)
        kernel void k(volatile global int* lock, volatile global int* count) {{ {} }})",
                                        body),
                            R"(global = [40]
                               local = [40]
                               args = { lock = { count = 2 }, count = { count = 1 } }
                               expect.count = { values = [820] })"};
    for (const compiler::Options& build : both_levels()) expect_runs_clean(kernel, build, {.max_cycles = 5'000'000});
}

TEST(SpinLocks, AreReleasedWhileOtherLanesWait) {
    expect_all_counted("while (atomic_cmpxchg(lock, 0, 1) != 0) {} COUNT; atomic_xchg(lock, 0);");
    expect_all_counted("for (;;) if (atomic_xchg(lock, 1) == 0) { COUNT; *lock = 0; break; }");
    expect_all_counted(
        "for (bool done = false; !done;) if (!atomic_cmpxchg(lock, 0, 1)) { COUNT; done = true; atomic_dec(lock); }");
    expect_all_counted("for (bool done = false; !done;) if (!atomic_xchg(lock, 1)) { COUNT; done = true; *lock = 0; }");
    expect_all_counted("int ticket = atomic_inc(lock); while (lock[1] != ticket) {} COUNT; atomic_inc(lock + 1);");
}

TEST(SpinLocks, MayCountTriesNestAndHaveSeveralReleases) {
    expect_all_counted("int tries = 0; while (atomic_xchg(lock, 1)) ++tries; COUNT; *count -= tries < 0; *lock = 0;");
    expect_all_counted(R"(while (atomic_xchg(lock, 1)) {}
                          while (atomic_xchg(lock + 1, 1)) {}
                          COUNT;
                          if (*count & 1) { atomic_and(lock, 0); lock[1] = 0; return; }
                          atomic_sub(lock + 1, 1); atomic_xor(lock, 1);)");
    expect_all_counted(R"(for (int round = 0; round <= get_global_id(0) % 3;) {
                              if (atomic_cmpxchg(lock, 0, 1)) continue;
                              if (round++ == 0) { COUNT; }
                              atomic_xchg(lock, 0);
                          })");
}

TEST(SpinLocks, InLocalMemoryMayLieBetweenBarriers) {
    expect_all_counted(R"(local int gate;
                          if (get_local_id(0) == 0) gate = 0;
                          barrier(CLK_LOCAL_MEM_FENCE);
                          while (atomic_cmpxchg(&gate, 0, 1)) {}
                          COUNT;
                          atomic_xchg(&gate, 0);
                          barrier(CLK_LOCAL_MEM_FENCE);
                          if (get_local_id(0) == 7) *lock = atomic_inc(&gate);)");
}

TEST(SpinLocks, AreNotSeenInUpdatesThatAreRetried) {
    const auto remarks_on = [](const std::string& last) {
        const std::string text = R"(
            void square(volatile global int* p) { for (int old = *p; atomic_cmpxchg(p, old, old * old) != old;) old = *p; }
            kernel void k(global int* p, global int* q) { square(p); square(p + 1); )";
        return compiler::compile({"k.cl", text + last + "}"}, {.remarks = {"legalise-control"}}).warnings;
    };
    EXPECT_EQ(remarks_on("*q = 0;"), "");
    EXPECT_THAT(remarks_on("*p = 0;"), ::testing::HasSubstr("may release a lock"));
}

}  // namespace
}  // namespace qpulab::testing
