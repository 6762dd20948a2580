//! What each command does. Its `Options` are plain values, named after the flags that explain them.

pub mod boot;
pub mod check;
pub mod devices;
pub mod explore;
pub mod flash;
pub mod init;
pub mod merge;
pub mod play;
pub mod pytest;
pub mod review;
pub mod run;
pub mod screenshot;
pub mod serve;
pub mod shared;
pub mod wokwi;
