//! Where the elements of a memref lie.

use ir::{Attr, Dim, Shaped, Size, Sizes, Type};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Strided {
    pub strides: Sizes,
    pub offset: Size,
}

impl Strided {
    /// `None` where the layout is an affine map, or the memref is empty and so has no strides of note.
    pub fn of(ty: &Type) -> Option<Strided> {
        let sizes = ty.sizes().filter(|sizes| !sizes.contains(&Some(0)))?;
        match &ty.shaped()?.encoding {
            None => {
                let inner =
                    |axis: usize| sizes[axis + 1..].iter().map(|size| Dim::from(*size)).product::<Dim>().value();
                Some(Strided { strides: (0..sizes.len()).map(inner).collect(), offset: Some(0) })
            }
            Some(Attr::Strided { strides, offset }) if strides.len() == sizes.len() => {
                Some(Strided { strides: strides.iter().copied().collect(), offset: *offset })
            }
            Some(_) => None,
        }
    }

    /// The memref with these sizes, this layout, and the elements and the memory space of `like`.
    pub fn to_type(&self, sizes: Sizes, like: &Shaped) -> Type {
        let layout = Attr::Strided { strides: self.strides.iter().copied().collect(), offset: self.offset };
        Shaped { sizes: Some(sizes), encoding: Some(layout), ..like.clone() }.into()
    }
}
