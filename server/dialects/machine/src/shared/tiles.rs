//! Types that hold a block of elements, such as `!amx.tile<16x32xbf16>`.

use ir::{Attr, Structure, Type};
use reader::{Read, Reader, Stop};

/// `16x32xbf16`
pub fn tile(r: &mut Reader<'_>) -> Read<Structure> {
    let sizes = r.tensor_sizes()?.ok_or(Stop::Unknown)?;
    let (rank, element) = (Attr::i64(sizes.len() as i64), Attr::Type(r.plain_type()?));
    Ok([("shape", Attr::of_sizes(&sizes)), ("rank", rank), ("elementType", element)].into())
}

/// The rows and the columns of such a type.
pub fn sizes_of(ty: &Type) -> Option<[i64; 2]> {
    ty.parameter("shape")?.ints()?.try_into().ok()
}
