//! The server's end of TLS 1.2 and 1.3, for tests. It does no I/O, and all that is random in it
//! follows from a seed, so a connection repeats byte for byte. Whoever knows the seed can read the
//! connection.

mod certificate;
mod failure;
mod identity;
mod provider;
mod session;
#[cfg(test)]
mod tests;

pub use failure::Failure;
pub use identity::{CertificateFault, File, Identity, Refusal};
pub use session::{Call, Received, Session};
