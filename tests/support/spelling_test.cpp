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

TEST(Spelling, ListsTheChoicesWhenNoneIsNear) {
    EXPECT_EQ(unknown_name("key", "cuont", {"count"}), "unknown key 'cuont'; did you mean 'count'?");
    EXPECT_EQ(unknown_name("argument", "z", {"a", "x", "y"}), "unknown argument 'z'; expected 'a', 'x' or 'y'");
    EXPECT_EQ(unknown_name("kernel", "k", {}), "unknown kernel 'k'");
}

}  // namespace
}  // namespace qpulab
