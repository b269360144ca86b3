#include <gmock/gmock.h>

#include <future>

#include "runtime/debug/worker.h"

namespace qpulab::debug {
namespace {

/// Posts a job that runs until it is interrupted, and waits for it to start.
void occupy(Worker& worker, const std::string& tag) {
    auto started = std::make_shared<std::promise<void>>();
    worker.post(
        [started](const std::stop_token& token) {
            started->set_value();
            while (!token.stop_requested()) std::this_thread::yield();
        },
        tag);
    started->get_future().wait();
}

TEST(Worker, ReplacesJobsWithTheSameTagAndKeepsTheOrderOfTheRest) {
    std::string ran;
    std::promise<void> done;
    Worker worker;
    occupy(worker, "long");
    worker.post([&](const std::stop_token&) { ran += 'a'; }, "draw");
    worker.post([&](const std::stop_token&) { ran += 'b'; });
    worker.post([&](const std::stop_token&) { ran += 'c'; }, "draw");
    worker.post([&](const std::stop_token&) { done.set_value(); }, "long");
    done.get_future().wait();
    EXPECT_EQ(ran, "bc");
}

TEST(Worker, InterruptsOnlyTheJobsThatWerePostedBefore) {
    std::promise<bool> earlier;
    std::promise<bool> later;
    Worker worker;
    occupy(worker, "");
    worker.post([&](const std::stop_token& token) { earlier.set_value(token.stop_requested()); });
    worker.interrupt();
    worker.post([&](const std::stop_token& token) { later.set_value(token.stop_requested()); });
    EXPECT_TRUE(earlier.get_future().get());
    EXPECT_FALSE(later.get_future().get());
    occupy(worker, "");  // the destructor must end it
}

}  // namespace
}  // namespace qpulab::debug
