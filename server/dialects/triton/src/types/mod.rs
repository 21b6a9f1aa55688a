//! Pointers, tensor descriptors and descriptors of shared or tensor memory.

pub mod descriptor;
pub mod memdesc;
pub mod pointer;

use reader::{Read, Stop};

/// Another release may have spellings that we do not know, so none is a fault.
fn or_opaque<T>(read: Read<T>) -> Read<T> {
    read.map_err(|_| Stop::Unknown)
}
