// A Raspberry Pi host program, written as the real ones are, for the tests of `qpulab exec`.
//
//     pi_host mailbox|registers|watch|vcsm CODE.bin [LAUNCHES]
//
// Each launch gives two programs a row of 16 words and a number to add to it.

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { programs = 2, lanes = 16, timeout_ms = 50 };
enum { allocate = 0x3000c, lock = 0x3000d, release = 0x3000f, execute_qpu = 0x30011, enable_qpu = 0x30012 };
enum { ident0 = 0, l2cactl = 0x20, slcactl = 0x24, srqpc = 0x430, srqua = 0x434, srqcs = 0x43c };
enum { pctrc = 0x670, pctre = 0x674, pctr0 = 0x680, pctrs0 = 0x684, executing_clocks = 16 };

struct Block {
    uint32_t rows[programs][lanes];
    uint32_t uniforms[programs][3];
    uint32_t control[programs][2];
    uint64_t code[256];
};

static int mailbox;
static volatile struct Block* block;
static uint32_t bus_address;
static volatile uint32_t* v3d;

#define BUS_ADDRESS_OF(member) (bus_address + (uint32_t)((volatile char*)&block->member - (volatile char*)block))
#define REGISTER(offset) v3d[(offset) / 4]

static void require(bool condition, const char* what) {
    if (condition) return;
    perror(what);
    _exit(9);
}

static uint32_t property(uint32_t tag, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    uint32_t message[10] = {sizeof message, 0, tag, 16, 16, a, b, c, d, 0};
    require(ioctl(mailbox, _IOWR(100, 0, char*), message) == 0 && message[1] == 0x80000000, "mailbox");
    return message[5];
}

static void* map(int device, uint32_t offset, size_t size) {
    void* mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, device, offset);
    require(mapped != MAP_FAILED && (uintptr_t)mapped + size <= UINT32_MAX, "mmap");
    return mapped;
}

static void allocate_from_firmware(void) {
    bus_address = property(lock, property(allocate, sizeof *block, 4096, 4, 0), 0, 0, 0);
    block = map(open("/dev/mem", O_RDWR | O_SYNC), bus_address & 0x3fffffff, sizeof *block);
}

static void allocate_from_vcsm(void) {
    const int vcsm = open("/dev/vcsm", O_RDWR);
    uint32_t request[12] = {sizeof *block, 1};
    require(ioctl(vcsm, _IOR('I', 0x5a, request), request) == 0, "VCSM allocation");
    map(dup(vcsm), request[11], sizeof *block);
    uint32_t locked[2] = {request[11]};
    uint32_t found[4] = {getpid(), request[11]};
    require(ioctl(vcsm, _IOR('I', 0x5c, locked), locked) == 0 && ioctl(vcsm, _IOR('I', 0x6a, found), found) == 0,
            "VCSM");
    block = (struct Block*)(uintptr_t)locked[1];  // NOLINT(performance-no-int-to-ptr): as the driver gives it
    bus_address = found[2];
}

static void on_fault(int number) { _exit(number); }

static void map_registers(void) {
    unsigned (*peripheral_address)(void) = NULL;
    void* library = dlopen("libbcm_host.so", RTLD_LAZY);
    require(library != NULL, "libbcm_host.so");
    *(void**)&peripheral_address = dlsym(library, "bcm_host_get_peripheral_address");
    v3d = (uint32_t*)map(open("/dev/mem", O_RDWR), peripheral_address(), 0x1000000) + 0xc00000 / 4;
    signal(SIGSEGV, on_fault);  // must not take the registers' traps
    printf("ident %08x\n", REGISTER(ident0));
    REGISTER(pctrs0) = executing_clocks;
    REGISTER(pctrc) = 1;
    REGISTER(pctre) |= 0x80000001;
}

static void queue_programs(void) {
    REGISTER(l2cactl) = 4;
    REGISTER(slcactl) = ~0U;
    REGISTER(srqcs) = 0x10180;
    for (int i = 0; i < programs; ++i) {
        REGISTER(srqua) = block->control[i][0];
        REGISTER(srqpc) = block->control[i][1];
    }
}

static void launch(const char* route, uint32_t addend) {
    const uint32_t before = block->rows[programs - 1][0];
    for (int i = 0; i < programs; ++i) {
        block->uniforms[i][0] = BUS_ADDRESS_OF(rows[i]);
        block->uniforms[i][1] = i;
        block->uniforms[i][2] = addend;
        block->control[i][0] = BUS_ADDRESS_OF(uniforms[i]);
        block->control[i][1] = BUS_ADDRESS_OF(code);
    }
    if (v3d == NULL) {
        const uint32_t status = property(execute_qpu, programs, BUS_ADDRESS_OF(control), 1, timeout_ms);
        if (status != 0) printf("status %x\n", status);
        return;
    }
    queue_programs();
    while (strcmp(route, "watch") == 0 && block->rows[programs - 1][0] == before) continue;
    while ((REGISTER(srqcs) >> 16 & 0xff) != programs) continue;
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char** argv) {
    const char* route = argv[1];
    mailbox = open("/dev/vcio", 0);
    property(enable_qpu, 1, 0, 0, 0);
    (strcmp(route, "vcsm") == 0 ? allocate_from_vcsm : allocate_from_firmware)();
    if (strcmp(route, "registers") == 0 || strcmp(route, "watch") == 0) map_registers();
    require(read(open(argv[2], O_RDONLY), (void*)block->code, sizeof block->code) > 0, argv[2]);
    block->rows[1][15] = 1000;

    const long long start = nanoseconds();
    for (int i = 1; i <= (argc > 3 ? atoi(argv[3]) : 1); ++i) launch(route, i);
    printf("nanoseconds %lld\n", nanoseconds() - start);
    printf("words %u %u\n", block->rows[0][0], block->rows[1][15]);
    if (v3d != NULL) printf("executing %u\n", REGISTER(pctr0));
    return 0;
}
