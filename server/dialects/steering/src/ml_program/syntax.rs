use ir::Attr;
use ods::Element;
use reader::{Read, Reader};

pub(super) fn visibility(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    let Some(word) = ["public", "private", "nested"].into_iter().find(|word| r.eat(word)) else {
        return r.expected("`public`, `private` or `nested`");
    };
    r.set_attr("sym_visibility", Attr::String(word.into()), start);
    Ok(())
}

/// `(value) : type`, in which the value may be left out.
pub(super) fn initial_value(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if r.eat("(") {
        let (start, value) = (r.here(), r.attr()?);
        r.set_attr("value", value, start);
        r.expect(")")?;
    }
    r.expect(":")?;
    let (start, ty) = (r.here(), r.plain_type()?);
    r.set_attr("type", Attr::Type(ty), start);
    Ok(())
}

/// `ordering(%tokens -> type)`, with `()` for no tokens.
pub(super) fn ordering(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    r.expect("ordering")?;
    r.expect("(")?;
    let tokens = if r.eat("(") { r.expect(")").map(|()| Vec::new())? } else { r.operands()? };
    r.add_operands("consumeTokens", tokens)?;
    r.expect("->")?;
    let produced = r.ty()?;
    r.add_types(r.target(arguments, 1)?, [produced]);
    r.expect(")")
}
