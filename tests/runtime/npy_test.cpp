#include "runtime/data/npy.h"

#include <fmt/core.h>

#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

std::string npy(std::string_view description, std::string_view shape, const Bytes& data, bool fortran = false) {
    const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", description,
                                           fortran ? "True" : "False", shape);
    return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
           std::string(data.begin(), data.end());
}

std::string npy_error(const std::string& file, const isa::DataType& element) {
    return error_of([&] { return decode_npy(file, element, "a.npy"); });
}

TEST(Npy, WritesWhatNumPyWrites) {
    const std::string file = encode_npy({"v", type("short2"), bytes_of<short>({1, -2})});
    EXPECT_THAT(file, StartsWith(std::string("\x93NUMPY\x01\x00\x76\x00", 10) +
                                 "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }"));
    EXPECT_EQ(file.substr(127), std::string("\n\x01\x00\xfe\xff", 5));
}

TEST(Npy, ReadsBackWhatItWritesOfEveryKindOfType) {
    const Bytes bytes = bytes_of<float>({1, 2, 3, 4, 5, 6, 7, 8});
    for (const isa::DataType& element : {type("uchar"), type("half"), type("ulong"), type("float3"), item_type()}) {
        EXPECT_EQ(decode_npy(encode_npy({"x", element, bytes}), element, ""), bytes) << element.name;
    }
}

TEST(Npy, PutsFortranOrderIntoCOrder) {
    const Bytes columns = {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11};
    EXPECT_THAT(decode_npy(npy("'|u1'", "(2, 3, 2)", columns, true), type("uchar"), ""),
                ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST(Npy, ConvertsByteOrderAndType) {
    EXPECT_EQ(decode_npy(npy("'>i2'", "(2,)", {1, 2, 0xff, 0xfe}), type("short"), ""), bytes_of<short>({258, -2}));
    EXPECT_EQ(decode_npy(npy("'<f8'", "()", bytes_of<double>({0.1})), type("float"), ""), bytes_of<float>({0.1F}));
    EXPECT_EQ(decode_npy(npy("'<i8'", "(1,)", bytes_of<long>({-7})), type("float"), ""), bytes_of<float>({-7}));
    EXPECT_EQ(decode_npy(npy("'|b1'", "(2,)", {1, 0}), type("int"), ""), bytes_of<int>({1, 0}));
    EXPECT_EQ(decode_npy(npy("'<c16'", "(1,)", bytes_of<double>({1, 2})), type("float2"), ""), bytes_of<float>({1, 2}));
}

TEST(Npy, PadsRowsOfThree) {
    EXPECT_EQ(decode_npy(npy("'<i4'", "(2, 3)", bytes_of<int>({1, 2, 3, 4, 5, 6})), type("int3"), ""),
              bytes_of<int>({1, 2, 3, 0, 4, 5, 6, 0}));
    EXPECT_EQ(decode_npy(npy("'|u1'", "(3,)", {1, 2, 3}), type("uchar3"), ""), Bytes({1, 2, 3, 0}));
    EXPECT_THAT(npy_error(npy("'|u1'", "(4, 3)", Bytes(12)), type("uchar4")), HasSubstr("rows have 3 values"));
}

TEST(Npy, RefusesBytesThatAreNotWholeRecords) {
    EXPECT_THAT(npy_error(npy("'|u1'", "(25,)", Bytes(25)), item_type()), HasSubstr("has 25 bytes, but each"));
}

TEST(Npy, RefusesAnOrderThatItCannotRead) {
    std::string file = npy("'|u1'", "(2, 2)", Bytes(4), true);
    file.replace(file.find("True"), 4, "true");
    EXPECT_THAT(npy_error(file, type("uchar")), HasSubstr("neither True nor False"));
}

TEST(Npy, TakesRecordsOfTheRightSize) {
    const Bytes record = bytes_of<int>({1, 0, 2, 3});
    EXPECT_EQ(decode_npy(npy("[('tag', '|u1'), ('', '|V7'), ('at', '<f4', (2,))]", "(1,)", record), item_type(), ""),
              record);
    EXPECT_THAT(npy_error(npy("[('tag', '|u1'), ('at', '<f8')]", "(1,)", Bytes(9)), item_type()),
                HasSubstr("records have 9 bytes, but item has 16"));
}

TEST(Npy, ConvertsRecordsOfAnyLayoutAndByteOrder) {
    const Bytes wanted = bytes_of<int>({7, 0, 0x3f800000, 0x40000000});
    const auto decoded = [](std::string_view description, const Bytes& data) {
        return decode_npy(npy(description, "(1,)", data), item_type(), "");
    };
    EXPECT_EQ(decoded("[('tag', '|u1'), ('at', '>f4', (2,))]", {7, 0x3f, 0x80, 0, 0, 0x40, 0, 0, 0}), wanted);
    EXPECT_EQ(decoded("[('t', '<i4'), ('', '|V4'), ('at', [('x', '<i4'), ('y', '<i4')])]", bytes_of<int>({7, 9, 1, 2})),
              wanted);
    EXPECT_THAT(npy_error(npy("[('a', '|u1', (4000000000, 4000000000, 9))]", "(1,)", Bytes(9)), item_type()),
                HasSubstr("records have 9 bytes"));
}

TEST(Npy, NamesWhatIsWrong) {
    EXPECT_EQ(npy_error(npy("'<i8'", "(2,)", bytes_of<long>({1, 300})), type("uchar")),
              "a.npy: error: value 1: 300 is outside the range of uchar, 0 to 255");
    EXPECT_THAT(npy_error(npy("'<U1'", "(1,)", Bytes(4)), type("int")), HasSubstr("holds '<U1', and not numbers"));
    EXPECT_THAT(npy_error(npy("'<i4'", "(3,)", Bytes(12)), type("int2")), HasSubstr("3 values, but each int2 takes 2"));
    EXPECT_THAT(npy_error(npy("'<i4'", "(0,)", {}), type("int")), HasSubstr("empty"));
    EXPECT_THAT(npy_error(npy("'<i4'", "(4000000000, 4000000000)", Bytes(4)), type("int")), HasSubstr("cut short"));
}

TEST(Npy, RefusesEveryTruncation) {
    const std::string file = npy("'<i4'", "(2,)", Bytes(8));
    for (std::size_t size = 0; size < file.size(); ++size) {
        EXPECT_THAT(npy_error(file.substr(0, size), type("int")), StartsWith("a.npy: error: ")) << size;
    }
}

}  // namespace
}  // namespace qpulab::runtime
