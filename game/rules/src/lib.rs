//! The rules of the five games.
#![no_std]
