/* A custom chip that uses all of the chip API. A byte written to it over I2C is a command. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "chip_api.h"

enum { ADDRESS = 0x42, TICKS = 3, TICK_MICROS = 1500, OPAQUE = 0xff };
enum { READ_LEVEL = 1, TICK, MEASURE, PULSE, TRY_HOST, LOOP, ASSERT, UNWATCH, REFUSED };

struct kit {
    handle in, out, strap, adc, dac, cs;
    handle level, volts, spi, uart, ticker, once, screen;
    uint8_t reads, ticks, reply, pixel[3];
    uint32_t pixels;
    double began;
};

static void try_host(void) {
    uint32_t random = 0;
    getentropy(&random, sizeof random);
    FILE *file = fopen("wokwi.toml", "r");
    printf("file %d, PATH %d, input %d, time %lld, random %u\n", file != NULL,
           getenv("PATH") != NULL, getchar(), (long long)time(NULL), random);
    if (file) {
        (void)fclose(file);
    }
}

static bool on_connect(void *data, uint32_t address, bool reads) {
    (void)data;
    printf("connect %x %s\n", address, reads ? "read" : "write");
    return true;
}

static uint8_t on_read(void *data) {
    struct kit *kit = data;
    return (uint8_t)(attr_read(kit->level) + kit->reads++);
}

static bool on_write(void *data, uint8_t command) {
    struct kit *kit = data;
    switch (command) {
    case TICK:
        kit->began = sim_nanos();
        timer_start(kit->ticker, TICK_MICROS, true);
        break;
    case MEASURE:
        pin_dac_write(kit->dac, attr_read_float(kit->volts));
        timer_start_nanos(kit->once, 250, false);
        break;
    case PULSE:
        for (int edge = 0; edge < 300; edge++) {
            pin_write(kit->out, !pin_read(kit->out));
        }
        break;
    case TRY_HOST:
        try_host();
        break;
    case LOOP:
        for (;;) {
        }
    case ASSERT:
        assert(command != ASSERT);
        break;
    case UNWATCH:
        pin_watch_stop(kit->in);
        break;
    default:
        break;
    }
    return command != REFUSED;
}

static void on_disconnect(void *data) {
    (void)data;
    puts("disconnect");
}

static void on_tick(void *data) {
    struct kit *kit = data;
    printf("tick at %.0f us\n", (sim_nanos() - kit->began) / 1000);
    if (++kit->ticks == TICKS) {
        timer_stop(kit->ticker);
    }
}

static void on_measure(void *data) {
    const struct kit *kit = data;
    printf("%.2f V\n", pin_adc_read(kit->adc));
}

static void on_input(void *data, handle pin, uint32_t level) {
    static unsigned rises;
    (void)data, (void)pin;
    rises += level;
    printf("rise %u\n", rises);
}

/* Each three bytes are the next pixel. They are answered with the inverse of the three before. */
static void on_pixel(void *data, uint8_t *bytes, uint32_t count) {
    struct kit *kit = data;
    if (count < sizeof kit->pixel) {
        printf("%u left over\n", count);
        return;
    }
    uint8_t pixel[] = {bytes[0], bytes[1], bytes[2], OPAQUE};
    buffer_write(kit->screen, kit->pixels * sizeof pixel, pixel, sizeof pixel);
    buffer_read(kit->screen, kit->pixels++ * sizeof pixel, bytes, count);
    for (uint32_t index = 0; index < count; index++) {
        bytes[index] = (uint8_t)~bytes[index];
    }
    spi_start(kit->spi, bytes, count);
}

static void on_select(void *data, handle pin, uint32_t level) {
    struct kit *kit = data;
    (void)pin;
    if (level) {
        spi_stop(kit->spi);
    } else {
        spi_start(kit->spi, kit->pixel, sizeof kit->pixel);
    }
}

static void on_byte(void *data, uint8_t byte) {
    struct kit *kit = data;
    kit->reply = byte + 1;
    bool first = uart_write(kit->uart, &kit->reply, 1);
    printf("sending %d, then %d\n", first, uart_write(kit->uart, &kit->reply, 1));
}

static void on_sent(void *data) {
    (void)data;
    puts("sent");
}

void chip_init(void) {
    struct kit *kit = calloc(1, sizeof *kit);
    kit->in = pin_init("IN", INPUT_PULLDOWN);
    kit->out = pin_init("OUT", OUTPUT_LOW);
    kit->strap = pin_init("STRAP", INPUT);
    kit->adc = pin_init("ADC", ANALOG);
    kit->dac = pin_init("DAC", ANALOG);
    kit->cs = pin_init("CS", INPUT_PULLUP);
    kit->level = attr_init("level", 7);
    kit->volts = attr_init_float("volts", 1.25F);
    kit->ticker = timer_init(&(struct timer){kit, on_tick});
    kit->once = timer_init(&(struct timer){kit, on_measure});
    pin_watch(kit->in, &(struct watch){kit, RISING, on_input});
    pin_watch(kit->cs, &(struct watch){kit, BOTH, on_select});

    pin_mode(kit->strap, INPUT_PULLUP);
    i2c_init(&(struct i2c){kit, ADDRESS + pin_read(kit->strap), pin_init("SCL", INPUT),
                           pin_init("SDA", INPUT), on_connect, on_read, on_write, on_disconnect});
    uint32_t mode = attr_read(attr_init("mode", 0));
    kit->spi = spi_init(&(struct spi){kit, pin_init("SCK", INPUT), pin_init("MOSI", INPUT),
                                      pin_init("MISO", INPUT), mode, on_pixel});
    kit->uart = uart_init(
        &(struct uart){kit, pin_init("RX", INPUT), pin_init("TX", INPUT), 9600, on_byte, on_sent});

    uint32_t width = 0;
    uint32_t height = 0;
    kit->screen = framebuffer_init(&width, &height);
    char name[4] = "";
    handle string = attr_string_init("name");
    string_read(string, name, sizeof name);
    printf("%ux%u, called '%s' of %u\n", width, height, name, string_get_length(string));
}
