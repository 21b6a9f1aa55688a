//! `!tt.tensordesc<64x32xf16, #shared>`: a view of global memory in blocks of this shape.

use ir::{Attr, Sizes, Structure, Type};
use reader::{Read, Reader};

use crate::tensors::encoding;

pub fn read(r: &mut Reader<'_>) -> Read<Structure> {
    super::or_opaque(parameters(r))
}

fn parameters(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let (sizes, element) = (r.tensor_sizes()?, r.plain_type()?);
    let read = match element.shaped() {
        // Older releases write the block as a tensor.
        Some(block) => structure(block.sizes.clone(), block.element.clone(), encoding(&element).cloned()),
        None => structure(sizes, element, if r.eat(",") { Some(r.attr()?) } else { None }),
    };
    r.expect(">").map(|()| read)
}

fn structure(sizes: Option<Sizes>, element: Type, layout: Option<Attr>) -> Structure {
    Structure::from([("layout", layout.unwrap_or(Attr::Unit))]).shaped(sizes, element, respell)
}

fn respell(old: &Type, sizes: Option<Sizes>, element: Type) -> Type {
    let layout = old.parameter("layout").filter(|layout| **layout != Attr::Unit);
    let block = super::memdesc::spelt_shape(sizes.as_deref().unwrap_or_default(), &element);
    let body = block + &layout.map(|layout| format!(", {layout}")).unwrap_or_default();
    let is_older = matches!(old.kind(), ir::TypeKind::Dialect { body: Some(own), .. } if own.starts_with("tensor"));
    let body = if is_older { format!("tensor<{body}>") } else { body };
    structure(sizes, element, layout.cloned()).spelt(old.dialect_name().unwrap_or_default(), Some(&body))
}

/// Whether a tensor with the second element type can hold a block with the first, which may say its signedness.
pub fn holds(block: &Type, tensor: &Type) -> bool {
    !block.differs(tensor) || block.int_width().is_some_and(|width| tensor.is_int(width))
}
