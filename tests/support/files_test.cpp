#include "support/files.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "support/error.h"

namespace qpulab {
namespace {

namespace fs = std::filesystem;

auto is_refused_with(const char* text) { return testing::ThrowsMessage<InputError>(testing::HasSubstr(text)); }

class WriteFile : public testing::Test {
protected:
    WriteFile() { fs::create_directory(folder); }
    ~WriteFile() override { fs::remove_all(folder); }

    const fs::path folder = fs::temp_directory_path() / ("qpulab-files-" + std::to_string(getpid()));
    const fs::path file = folder / "file";
};

TEST_F(WriteFile, LeavesAReaderWithTheOldFileWhole) {
    write_file(file, "old");
    fs::create_hard_link(file, folder / "held");
    write_file(file, "new text");
    EXPECT_EQ(read_file(file), "new text");
    EXPECT_EQ(read_file(folder / "held"), "old");
}

TEST_F(WriteFile, KeepsPermissions) {
    for (const auto permissions : {fs::perms::owner_read | fs::perms::owner_write, fs::perms::all}) {
        write_file(file, "old");
        fs::permissions(file, permissions);
        write_file(file, "new");
        EXPECT_EQ(fs::status(file).permissions(), permissions);
    }
}

TEST_F(WriteFile, RefusesAFileThatIsReadOnly) {
    write_file(file, "old");
    fs::permissions(file, fs::perms::owner_read);
    fs::permissions(folder, fs::perms::all);
    constexpr uid_t nobody = 65534;
    const int own = setfsuid(nobody);  // root may write anything
    EXPECT_THAT([&] { write_file(file, "new"); }, is_refused_with("Permission denied"));
    setfsuid(own);
    EXPECT_EQ(read_file(file), "old");
}

TEST_F(WriteFile, WritesWhereALinkPointsThoughNothingIsThereYet) {
    fs::create_symlink("file", folder / "link");
    for (const char* text : {"first", "second"}) {
        write_file(folder / "link", text);
        EXPECT_EQ(read_file(file), text);
    }
    fs::create_symlink("loop", folder / "loop");
    EXPECT_THAT([&] { write_file(folder / "loop", ""); }, is_refused_with("symbolic links"));
}

TEST_F(WriteFile, TakesTheLongestNames) {
    write_file(folder / std::string(255, 'a'), "text");
    EXPECT_EQ(read_file(folder / std::string(255, 'a')), "text");
}

TEST_F(WriteFile, AppendsToAnOpenDescriptor) {
    write_file(file, "log ");
    const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND);
    write_file("/dev/fd/" + std::to_string(descriptor), "more");
    close(descriptor);
    EXPECT_EQ(read_file(file), "log more");
}

using ReadFile = WriteFile;

TEST_F(ReadFile, OffersTheExtensionThatWasLeftOut) {
    for (const char* name : {"file.toml", "file.cl", "other.cl"}) write_file(folder / name, "");
    EXPECT_THAT([&] { return read_file(file); }, is_refused_with("did you mean 'file.cl' or 'file.toml'?"));
    EXPECT_THAT([&] { return read_file(folder / "file.tml"); }, is_refused_with("did you mean 'file.toml'?"));
    EXPECT_THAT([&] { return read_file(folder / "five.TOML"); }, is_refused_with("did you mean 'file.toml'?"));
    EXPECT_THAT([&] { return read_file(folder / "pole.toml"); }, testing::Not(is_refused_with("did you mean")));
}

TEST_F(WriteFile, NamesTheCause) {
    EXPECT_NO_THROW(write_file("/dev/null", "text"));
    EXPECT_THAT([] { write_file("/dev/full", "text"); }, is_refused_with("No space left on device"));
    EXPECT_THAT([&] { write_file(folder, "text"); }, is_refused_with("Is a directory"));
    EXPECT_THAT([&] { write_file(folder / "none/file", "text"); }, is_refused_with("No such file or directory"));
}

}  // namespace
}  // namespace qpulab
