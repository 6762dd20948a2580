// Writes the blocks that the test has put into blocks.h to an SD card. Then it plays an allocator
// with ESP-IDF's names, which loses 1000 bytes every 100 ms.

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))
#define UART_FIFO REGISTER(0x60000000)
#define GPIO_OUT_W1TS REGISTER(0x60004008)
#define GPIO_OUT_W1TC REGISTER(0x6000400c)
#define GPIO_ENABLE_W1TS REGISTER(0x60004024)
#define IO_MUX_GPIO(pin) REGISTER(0x60009004 + 4 * (pin))

enum { SCK = 4, DI = 5, CS = 6, MCU_SEL_GPIO = 1 << 12 };
enum { GO_IDLE_STATE = 0, SEND_OP_COND = 1, WRITE_BLOCK = 24, START_BLOCK = 0xfe };
enum { MALLOC_CAP_EXEC = 1, MALLOC_CAP_DEFAULT = 1 << 12, REGION_SIZE = 30000 };

// The list ends with an entry that is not used.
static const struct block {
    uint32_t number;
    uint8_t bytes[512];
} blocks[] = {
#include "blocks.h"
    {UINT32_MAX, {0}}};

struct multi_heap_info {
    void *lock;
    uint32_t free_bytes, minimum_free_bytes;
};

// Unlike in a usual build it starts with a name, so no reader can assume the offsets.
struct heap_t_ {
    const char *name;
    uint32_t caps[3];
    intptr_t start, end;
    volatile struct multi_heap_info *heap;
    volatile struct heap_t_ *next;
};

volatile struct heap_t_ *volatile registered_heaps;
static volatile struct heap_t_ regions[4];
static volatile struct multi_heap_info counters[4];
// The linker script needs some initialised data.
static volatile uint32_t loss = 1000;

// Through the ROM's ets_delay_us, which assumes twice the clock that the CPU starts with.
static void delay_ms(uint32_t ms) {
    ((void (*)(uint32_t))0x40000050)(500 * ms);
}

static void print(const char *text) {
    while (*text) {
        UART_FIFO = (uint8_t)*text++;
    }
}

static void send(uint32_t value, int bits) {
    while (bits--) {
        *(value >> bits & 1 ? &GPIO_OUT_W1TS : &GPIO_OUT_W1TC) = 1U << DI;
        GPIO_OUT_W1TS = 1U << SCK;
        GPIO_OUT_W1TC = 1U << SCK;
    }
}

static void command(uint32_t index, uint32_t argument) {
    send(0x40 | index, 8);
    send(argument, 32);
    send(0x95, 8); // Only the first command's CRC is checked.
    send(UINT32_MAX, 32);
}

static void write_card(void) {
    IO_MUX_GPIO(SCK) = IO_MUX_GPIO(DI) = IO_MUX_GPIO(CS) = MCU_SEL_GPIO;
    GPIO_ENABLE_W1TS = 1U << SCK | 1U << DI | 1U << CS;
    command(GO_IDLE_STATE, 0);
    command(SEND_OP_COND, 0);
    command(SEND_OP_COND, 0);
    for (const struct block *block = blocks; block->number != UINT32_MAX; block++) {
        command(WRITE_BLOCK, block->number);
        send(START_BLOCK, 8);
        for (unsigned at = 0; at < sizeof block->bytes; at++) {
            send(block->bytes[at], 8);
        }
        send(UINT32_MAX, 32);
        send(UINT32_MAX, 32);
    }
}

// Only the first two count: the third does not serve malloc, and the fourth is too small for
// an allocator. The second is a stack during start-up, and gets its own later.
__attribute__((noinline)) void heap_caps_init(void) {
    for (int index = 0; index < 4; index++) {
        regions[index].caps[index % 3] = index == 2 ? MALLOC_CAP_EXEC : MALLOC_CAP_DEFAULT;
        regions[index].start = (intptr_t)&counters[index];
        regions[index].end = (intptr_t)&counters[index] + (index < 3 ? REGION_SIZE : 100);
        regions[index].heap = index % 2 == 0 ? &counters[index] : 0;
        regions[index].next = index < 3 ? &regions[index + 1] : 0;
        counters[index].free_bytes = 25000;
        counters[index].minimum_free_bytes = 15000;
    }
    registered_heaps = regions;
}

// Jumps back 4 times out of 5. The empty statement keeps it a loop.
__attribute__((noinline)) void count_down(int rounds) {
    do {
        __asm__ volatile("");
    } while (--rounds);
}

int main(void) {
    write_card();
    count_down(5);
    heap_caps_init();
    print("saved\n");
    delay_ms(100);
    regions[1].heap = &counters[1];
    for (int round = 1;; round++) {
        delay_ms(100);
        counters[0].free_bytes -= loss;
        if (round == 5) {
            print("done\n");
        } else if (round == 8) {
            regions[1].next = regions;
        }
    }
}
