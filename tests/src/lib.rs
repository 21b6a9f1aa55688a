//! What the tests of the whole product share.

pub mod examples;
