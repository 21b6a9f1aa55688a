//! The blocks and descriptors of Intel's GPUs.

use ir::{Attr, Sizes, Structure, Type};
use itertools::Itertools;
use reader::{Behaviour, Read, Reader};
use upstream_dialects::shared::index_list;

pub fn install(dialect: &mut Behaviour) {
    dialect.type_syntax(&["tensor_desc", "mem_desc"], descriptor);
    dialect.directive("DynamicIndexList", index_list::directive);
    dialect.directive(
        "OptionalDynamicIndexList",
        |r, arguments| {
            if r.at("[") { index_list::directive(r, arguments) } else { Ok(()) }
        },
    );
}

/// `<8x16xf32, #encoding, #layout>`
fn descriptor(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let (sizes, element) = (r.tensor_sizes()?, r.plain_type()?);
    let mut structure = Structure::default();
    // An encoding that has only defaults is as good as none, so each is kept under its own name.
    while r.eat(",") {
        let attr = r.attr()?;
        let name = if let Attr::Dialect(own) = &attr { own.name.clone() } else { "encoding".into() };
        structure.parameters.push((name, attr));
    }
    r.expect(">").map(|()| structure.shaped(sizes, element, respell))
}

fn respell(old: &Type, sizes: Option<Sizes>, element: Type) -> Type {
    let structure = old.structure().cloned().unwrap_or_default();
    let axes = sizes.iter().flatten().map(|size| size.map_or("?x".to_owned(), |size| format!("{size}x"))).join("");
    let attrs = structure.parameters.iter().map(|(_, attr)| format!(", {attr}")).join("");
    let body = format!("{axes}{element}{attrs}");
    structure.shaped(sizes, element, respell).spelt(old.dialect_name().unwrap_or_default(), Some(&body))
}
