/* What the test chip imports. The layouts and the names of the imports are those of Wokwi's chip
 * API. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define IMPORT(name) __attribute__((import_name(name)))

typedef int32_t handle;

enum { INPUT, OUTPUT, INPUT_PULLUP, INPUT_PULLDOWN, ANALOG, OUTPUT_LOW = 16, OUTPUT_HIGH };
enum { RISING = 1, FALLING, BOTH };

struct watch {
    void *user_data;
    uint32_t edge;
    void (*pin_change)(void *, handle, uint32_t);
};

struct i2c {
    void *user_data;
    uint32_t address;
    handle scl, sda;
    bool (*connect)(void *, uint32_t, bool);
    uint8_t (*read)(void *);
    bool (*write)(void *, uint8_t);
    void (*disconnect)(void *);
};

struct spi {
    void *user_data;
    handle sck, mosi, miso;
    uint32_t mode;
    void (*done)(void *, uint8_t *, uint32_t);
};

struct uart {
    void *user_data;
    handle rx, tx;
    uint32_t baud_rate;
    void (*rx_data)(void *, uint8_t);
    void (*write_done)(void *);
};

struct timer {
    void *user_data;
    void (*callback)(void *);
};

__attribute__((export_name("chipInit"))) void chip_init(void);

IMPORT("pinInit") handle pin_init(const char *name, uint32_t mode);
IMPORT("pinMode") void pin_mode(handle pin, uint32_t mode);
IMPORT("pinRead") uint32_t pin_read(handle pin);
IMPORT("pinWrite") void pin_write(handle pin, uint32_t level);
IMPORT("pinWatch") bool pin_watch(handle pin, const struct watch *config);
IMPORT("pinWatchStop") void pin_watch_stop(handle pin);
IMPORT("pinADCRead") float pin_adc_read(handle pin);
IMPORT("pinDACWrite") void pin_dac_write(handle pin, float volts);

IMPORT("attrInit") handle attr_init(const char *name, uint32_t usual);
IMPORT("attrInitFloat") handle attr_init_float(const char *name, float usual);
IMPORT("attrRead") uint32_t attr_read(handle attribute);
IMPORT("attrReadFloat") float attr_read_float(handle attribute);
IMPORT("attrStringInit") handle attr_string_init(const char *name);
IMPORT("stringGetLength") uint32_t string_get_length(handle string);
IMPORT("stringRead") uint32_t string_read(handle string, char *buffer, uint32_t size);

IMPORT("i2cInit") handle i2c_init(const struct i2c *config);
IMPORT("spiInit") handle spi_init(const struct spi *config);
IMPORT("spiStart") void spi_start(handle spi, uint8_t *buffer, uint32_t count);
IMPORT("spiStop") void spi_stop(handle spi);
IMPORT("uartInit") handle uart_init(const struct uart *config);
IMPORT("uartWrite") bool uart_write(handle uart, const uint8_t *buffer, uint32_t count);

IMPORT("timerInit") handle timer_init(const struct timer *config);
IMPORT("timerStart") void timer_start(handle timer, uint32_t micros, bool repeats);
IMPORT("timerStartNanos") void timer_start_nanos(handle timer, double nanos, bool repeats);
IMPORT("timerStop") void timer_stop(handle timer);
IMPORT("getSimNanos") double sim_nanos(void);

IMPORT("framebufferInit") handle framebuffer_init(uint32_t *width, uint32_t *height);
IMPORT("bufferRead") void buffer_read(handle buffer, uint32_t offset, void *data, uint32_t size);
IMPORT("bufferWrite") void buffer_write(handle buffer, uint32_t offset, void *data, uint32_t size);
