#include "support/outline.h"

#include <gtest/gtest.h>

#include "support/error.h"

namespace qpulab {
namespace {

const std::string too_deep(max_text_nesting + 1, '[');

TEST(Outline, CountsBracketsThatAreOpen) {
    EXPECT_NO_THROW(check_outline(too_deep.substr(1) + "][", Syntax::json, "a"));
    EXPECT_THROW(check_outline("]]" + too_deep, Syntax::json, "a"), InputError);
}

TEST(Outline, PassesOverTextAndComments) {
    for (const std::string& text :
         {"# " + too_deep, "'" + too_deep + "'", R"("\")" + too_deep + '"', "'''it's\n" + too_deep + "'''"}) {
        EXPECT_NO_THROW(check_outline(text, Syntax::toml, "a")) << text;
    }
    EXPECT_NO_THROW(check_outline("; " + too_deep, Syntax::llvm_ir, "a"));
}

TEST(Outline, FindsWhereTextAndCommentsEnd) {
    for (const char* before : {"# it's\n", R"('\')", R"("\\")", R"("")", R"("""a"""")", R"("""""")", R"("#")"}) {
        EXPECT_THROW(check_outline(before + too_deep, Syntax::toml, "a"), InputError) << before;
    }
    EXPECT_THROW(check_outline(R"("\")" + too_deep, Syntax::llvm_ir, "a"), InputError);
}

TEST(Outline, TellsDottedKeysFromFloats) {
    std::string floats;
    std::string key;
    for (std::size_t i = 0; i <= max_text_nesting; ++i) {
        floats += "0.5, ";
        key += "',' . ";
    }
    EXPECT_NO_THROW(check_outline(floats, Syntax::toml, "a"));
    EXPECT_THROW(check_outline(key, Syntax::toml, "a"), InputError);
}

}  // namespace
}  // namespace qpulab
