//! Where the elements of a memref lie.

use std::ops::Range;

use ir::{AffineExpr, AffineOperator, Attr, Dim, Shape, Shaped, Size, Sizes, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Strided {
    pub strides: Sizes,
    pub offset: Size,
}

impl Strided {
    /// `None` where the layout has no strides.
    pub fn of(ty: &Type) -> Option<Strided> {
        let sizes = ty.sizes()?;
        match &ty.shaped()?.encoding {
            None => {
                // The compiler takes a size of 0 for one that it does not know.
                let size = |size: &Size| Dim::from(size.filter(|size| *size > 0));
                let inner = |axis: usize| sizes[axis + 1..].iter().map(size).product::<Dim>().value();
                Some(Strided { strides: (0..sizes.len()).map(inner).collect(), offset: Some(0) })
            }
            Some(Attr::Strided { strides, offset }) if strides.len() == sizes.len() => {
                Some(Strided { strides: strides.iter().copied().collect(), offset: *offset })
            }
            Some(Attr::AffineMap(map)) if map.dims == sizes.len() => {
                let [address] = map.results.as_slice() else { return None };
                let mut strides: Shape = sizes.iter().map(|_| Dim::from(0)).collect();
                let offset = add_strides(address, &Dim::from(1), &mut strides)?.value();
                Some(Strided { strides: strides.iter().map(Dim::value).collect(), offset })
            }
            Some(_) => None,
        }
    }

    /// The stride of joined axes is that of the innermost one that has more than one element.
    fn joined_stride(&self, sizes: &[Size], group: &Range<usize>) -> Size {
        let axis = group.clone().rfind(|&axis| sizes[axis] != Some(1)).unwrap_or(group.start);
        self.strides[axis].filter(|_| sizes[axis].is_some() || axis == group.start)
    }

    /// An axis of a group whose stride is not the room that the axes behind it take.
    pub fn gap_within(&self, sizes: &[Size], groups: &[Range<usize>]) -> Option<usize> {
        groups.iter().find_map(|group| {
            let mut room = Dim::from(self.joined_stride(sizes, group));
            (group.start..group.end - 1).rfind(|&axis| {
                room = &room * sizes[axis + 1];
                sizes[axis] != Some(1) && room.differs(self.strides[axis])
            })
        })
    }

    /// The layout once each group of these axes is one axis.
    pub fn collapsed(&self, sizes: &[Size], groups: &[Range<usize>]) -> Strided {
        Strided { strides: groups.iter().map(|group| self.joined_stride(sizes, group)).collect(), offset: self.offset }
    }

    /// The layout once each axis is split into a group of these sizes.
    pub fn expanded(&self, sizes: &[Size], groups: &[Range<usize>]) -> Strided {
        let mut strides: Sizes = sizes.iter().map(|_| Some(1)).collect();
        for (group, stride) in groups.iter().zip(&self.strides) {
            let mut room = Dim::from(*stride);
            for axis in group.clone().rev() {
                (strides[axis], room) = (room.value(), &room * sizes[axis]);
            }
        }
        Strided { strides, offset: self.offset }
    }

    /// The memref with these sizes, this layout, and the elements and the memory space of `like`.
    pub fn to_type(&self, sizes: Sizes, like: &Shaped) -> Type {
        let layout = Attr::Strided { strides: self.strides.iter().copied().collect(), offset: self.offset };
        Shaped { sizes: Some(sizes), encoding: Some(layout), ..like.clone() }.into()
    }
}

/// Whether the compiler takes the layout for the identity, as it does `strided<[1]>`. `None` for that of a dialect.
pub(super) fn is_identity(ty: &Type) -> Option<bool> {
    match &ty.shaped()?.encoding {
        None => Some(true),
        Some(Attr::Strided { strides, offset }) => Some(**strides == [Some(1)] && *offset == Some(0)),
        Some(Attr::AffineMap(map)) => Some(map.is_identity()),
        Some(_) => None,
    }
}

/// Adds what `factor * address` gives each axis, and returns the offset that is left. `None` unless it is linear.
fn add_strides(address: &AffineExpr, factor: &Dim, strides: &mut [Dim]) -> Option<Dim> {
    let has_axis = |part: &AffineExpr| part.contains(&|leaf| leaf.as_dim().is_some());
    match address {
        AffineExpr::Dim(axis) => {
            let stride = strides.get_mut(*axis)?;
            *stride = &*stride + factor;
            Some(0.into())
        }
        AffineExpr::Binary(AffineOperator::Add, left, right) => {
            Some(add_strides(left, factor, strides)? + add_strides(right, factor, strides)?)
        }
        AffineExpr::Binary(AffineOperator::Mul, left, right) => {
            let (varying, fixed) = if has_axis(left) { (left, right) } else { (right, left) };
            add_strides(varying, &(factor * fixed.evaluate(&[], &[])), strides)
        }
        AffineExpr::Binary(..) => None,
        AffineExpr::Symbol(_) | AffineExpr::Constant(_) => Some(factor * address.evaluate(&[], &[])),
    }
}
