//! A register-level simulator of ESP32-C3 boards.
