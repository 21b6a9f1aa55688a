//! What the tests of the whole product share.

pub mod client;
pub mod dice;
pub mod examples;
pub mod models;
