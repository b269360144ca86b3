#include "support/spelling.h"

#include <gtest/gtest.h>

namespace qpulab {
namespace {

TEST(Spelling, FindsTheNameThatWasMeant) {
    const std::vector<std::string> keys{"source", "global", "local", "args"};
    EXPECT_EQ(nearest_name("globl", keys), "global");
    EXPECT_EQ(nearest_name("lcoal", keys), "local");
    EXPECT_EQ(nearest_name("ARGS", keys), "args");
    EXPECT_EQ(nearest_name("kernel", keys), std::nullopt);
}

TEST(Spelling, OffersANameThatWasGivenInPartOrWithMore) {
    const std::vector<std::string> names{"fit-unrolling", "unroll-loops", "global"};
    EXPECT_EQ(unknown_name("pass", "unroll", names), "unknown pass 'unroll'; did you mean 'unroll-loops'?");
    EXPECT_EQ(unknown_name("key", "global_size", names), "unknown key 'global_size'; did you mean 'global'?");
}

TEST(Spelling, ListsTheChoicesWhenNoneIsNear) {
    EXPECT_EQ(unknown_name("key", "cuont", {"count"}), "unknown key 'cuont'; did you mean 'count'?");
    EXPECT_EQ(unknown_name("argument", "z", {"a", "x", "y"}), "unknown argument 'z'; expected 'a', 'x' or 'y'");
    EXPECT_EQ(unknown_name("kernel", "k", {}), "unknown kernel 'k'");
}

}  // namespace
}  // namespace qpulab
