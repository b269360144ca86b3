#include <thread>

#include "tests/runtime/opencl/host.h"

namespace qpulab::testing {
namespace {

struct OpenClEvent : WithHost {
    cl_event fill(cl_command_queue on, cl_int value, const std::vector<cl_event>& after = {}) {
        cl_event event = nullptr;
        EXPECT_CL(clEnqueueFillBuffer(on, word, &value, 4, 0, 4, after.size(), after.empty() ? nullptr : after.data(),
                                      &event));
        return keep(event, clReleaseEvent);
    }

    cl_mem word = buffer({0});
};

void CL_CALLBACK note_status(cl_event /*event*/, cl_int status, void* statuses) {
    static_cast<Ints*>(statuses)->push_back(status);
}

TEST_F(OpenClEvent, AUserEventHoldsBackItsQueueAndNoOther) {
    cl_command_queue held = new_queue();
    cl_event gate = user_event();
    fill(held, 1, {gate});
    cl_event last = fill(held, 2);
    EXPECT_THAT(read(word), ElementsAre(0));
    EXPECT_EQ(status_of(last), CL_QUEUED);
    std::jthread opener([&] { EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE)); });
    EXPECT_CL(clFinish(held));
    EXPECT_THAT(read(word), ElementsAre(2));
    EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    EXPECT_EQ(clSetUserEventStatus(last, CL_COMPLETE), CL_INVALID_EVENT);
}

TEST_F(OpenClEvent, OutOfOrderCommandsPassOneThatWaitsButNotABarrier) {
    cl_command_queue any_order = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = user_event();
    fill(any_order, 1, {gate});
    cl_event marker = nullptr;
    EXPECT_CL(clEnqueueMarker(any_order, &marker));
    cl_event passing = fill(any_order, 2);
    EXPECT_CL(clEnqueueBarrier(any_order));
    fill(any_order, 3);
    EXPECT_CL(clWaitForEvents(1, &passing));
    EXPECT_THAT(read(word), ElementsAre(2));
    EXPECT_EQ(status_of(keep(marker, clReleaseEvent)), CL_QUEUED);
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_CL(clFinish(any_order));
    EXPECT_THAT(read(word), ElementsAre(3));
}

TEST_F(OpenClEvent, AFailureSpreadsThroughWaitListsAndLeavesTheQueueUsable) {
    cl_event gate = user_event();
    cl_event second = fill(queue, 2, {fill(queue, 1, {gate})});
    Ints statuses;
    EXPECT_CL(clSetEventCallback(second, CL_COMPLETE, note_status, &statuses));
    EXPECT_CL(clSetUserEventStatus(gate, -1));
    EXPECT_EQ(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_THAT(statuses, ElementsAre(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    cl_int value = 0;
    EXPECT_EQ(clEnqueueReadBuffer(queue, word, CL_TRUE, 0, 4, &value, 1, &second, nullptr),
              CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_THAT(read(word), ElementsAre(0));
}

TEST_F(OpenClEvent, CallbacksComeInOrderAndBeforeAWaitEnds) {
    cl_event gate = user_event();
    cl_event event = fill(queue, 1, {gate});
    Ints statuses;
    for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
        EXPECT_CL(clSetEventCallback(event, status, note_status, &statuses));
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_CL(clFinish(queue));
    EXPECT_CL(clSetEventCallback(event, CL_RUNNING, note_status, &statuses));
    EXPECT_THAT(statuses, ElementsAre(CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_RUNNING));
    EXPECT_EQ(clSetEventCallback(event, CL_QUEUED, note_status, &statuses), CL_INVALID_VALUE);
}

TEST_F(OpenClEvent, ACallbackMayWaitForAnotherCommand) {
    cl_event gate = user_event();
    cl_event event = fill(queue, 7, {gate});
    Ints seen;
    std::function<void()> look = [&] { seen = read(word); };
    const auto call = [](cl_event, cl_int, void* function) { (*static_cast<std::function<void()>*>(function))(); };
    EXPECT_CL(clSetEventCallback(event, CL_COMPLETE, call, &look));
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_CL(clWaitForEvents(1, &event));
    EXPECT_THAT(seen, ElementsAre(7));
}

TEST_F(OpenClEvent, ProfilingNeedsItsQueuePropertyAndACompleteCommand) {
    cl_event gate = user_event();
    cl_event unprofiled = fill(new_queue(), 1);
    cl_event event = fill(queue, 1, {gate, unprofiled});
    const auto ask = [](cl_event of) {
        return clGetEventProfilingInfo(of, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr);
    };
    EXPECT_EQ(ask(event), CL_PROFILING_INFO_NOT_AVAILABLE);
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_GT(duration_of(event), 0);
    EXPECT_EQ(ask(gate), CL_PROFILING_INFO_NOT_AVAILABLE);
    EXPECT_EQ(ask(unprofiled), CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(OpenClEvent, ThreadsShareAContextAProgramAndAQueue) {
    constexpr int threads = 6;
    constexpr int rounds = 20;
    cl_program shared = program("kernel void k(global int* total, int n) { atomic_add(total, n); }");
    EXPECT_CL(clBuildProgram(shared, 0, nullptr, "", nullptr, nullptr));
    const auto work = [&](cl_int number) {
        Host own;
        EXPECT_THAT(own.result_of(own.kernel("kernel void k(global int* out) { *out = N; }",
                                             ("-DN=" + std::to_string(number)).c_str())),
                    ElementsAre(number));
        for (int round = 0; round < rounds; ++round) {
            cl_kernel add = clCreateKernel(shared, "k", Gives());
            set_arguments(add, word, number);
            cl_event event = nullptr;
            EXPECT_CL(try_launch(add, {size_t{16} << round % 2}, {}, {}, &event));
            EXPECT_CL(clReleaseKernel(add));
            if (round % 3 == 0) {
                EXPECT_CL(clWaitForEvents(1, &event));
            }
            EXPECT_CL(clReleaseEvent(event));
        }
    };
    std::vector<std::jthread> workers;
    for (int number = 1; number <= threads; ++number) workers.emplace_back(work, number);
    workers.clear();
    EXPECT_THAT(read(word), ElementsAre(threads * (threads + 1) / 2 * rounds * 24));
}

}  // namespace
}  // namespace qpulab::testing
