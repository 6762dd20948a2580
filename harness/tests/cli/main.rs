//! The `shakedown` program, run as a user runs it, on real firmware.

#[cfg(target_os = "linux")]
mod action;
mod archive;
mod as_saved;
mod bad_input;
mod battery;
mod bluetooth;
mod boot;
mod cache;
mod cargo_runner;
mod check;
#[cfg(unix)]
mod cleanup;
mod crashes;
mod custom;
mod debugger;
mod device_server;
#[cfg(unix)]
mod discovery;
mod displays;
mod explore;
mod faults;
mod files;
mod flags;
mod flows;
mod init;
#[cfg(target_os = "linux")]
mod installer;
mod library;
mod limits;
mod manual;
mod merge;
mod mqtt;
mod network;
mod other_chips;
mod outputs;
mod parts;
mod pitfalls;
#[cfg(unix)]
mod postgres;
mod repeatability;
mod reports;
mod review;
mod runaway;
mod screenshot;
mod secrets;
mod senses;
mod serve;
mod server;
#[cfg(target_os = "linux")]
mod services;
mod settings;
mod snapshots;
mod steps;
mod support;
mod targets;
mod tls;
mod trials;
mod unit_tests;
#[cfg(unix)]
mod units;
mod validators;
mod watch;
mod wokwi;
mod wokwi_flags;
