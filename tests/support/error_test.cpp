#include "support/error.h"

#include <gtest/gtest.h>

namespace qpulab {
namespace {

TEST(InputError, LeavesOutWhatIsUnknownOfThePosition) {
    EXPECT_STREQ(InputError({"a.cl", 3, 7}, "bad").what(), "a.cl:3:7: error: bad");
    EXPECT_STREQ(InputError({"a.cl", 3}, "bad").what(), "a.cl:3: error: bad");
    EXPECT_STREQ(InputError({"a.cl"}, "bad").what(), "a.cl: error: bad");
    EXPECT_STREQ(InputError("bad").what(), "error: bad");
}

}  // namespace
}  // namespace qpulab
