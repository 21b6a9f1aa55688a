//! Where a memref lies, and how it is laid out.

use ir::{Attr, Maybe, Type};
use rules::{Constraint, Cx, Value};
use upstream_dialects::memref::layout::Strided;

/// A memory space of a GPU, by its number and by its case of an `address_space` attribute.
#[derive(Clone, Copy)]
pub struct Space {
    number: i64,
    pub name: &'static str,
}

pub const GLOBAL: Space = Space { number: 1, name: "global" };
pub const WORKGROUP: Space = Space { number: 3, name: "workgroup" };
pub const PRIVATE: Space = Space { number: 5, name: "private" };
pub const FAT_RAW_BUFFER: Space = Space { number: 7, name: "fat_raw_buffer" };

pub fn memory_space(ty: &Type) -> Option<&Attr> {
    ty.shaped()?.memory_space.as_ref()
}

impl Space {
    /// A memref that names no space is in global memory.
    pub fn holds(self, ty: &Type) -> Maybe {
        match &ty.shaped()?.memory_space {
            None => Some(self.number == GLOBAL.number),
            Some(Attr::Opaque) => None,
            Some(space) => Some(space.as_int() == Some(self.number) || space.case() == Some(self.name)),
        }
    }

    pub fn require(self, cx: &mut Cx<'_>, constraint: Constraint, memref: &Value) -> Option<()> {
        let holds = self.holds(&memref.ty) != Some(false);
        require!(cx, constraint, holds, memref.at(), "{memref} must be in {} memory, but is {}", self.name, memref.ty)
    }
}

/// Demands that the elements of the last axis lie side by side.
pub fn require_unit_stride(cx: &mut Cx<'_>, constraint: Constraint, memref: &Value) -> Option<()> {
    let Some(&stride) = Strided::of(&memref.ty).as_ref().and_then(|layout| layout.strides.last()) else {
        return Some(());
    };
    let written = stride.map_or("?".to_owned(), |stride| stride.to_string());
    require!(
        cx,
        constraint,
        stride == Some(1),
        memref.at(),
        "the last axis of {memref} must have stride 1, not {written}"
    )
}
