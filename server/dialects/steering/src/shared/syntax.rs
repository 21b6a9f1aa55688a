use ir::Attr;
use ods::Element;
use reader::{Read, Reader};

/// Sets the unit attribute where the keyword stands. Returns whether it does.
pub fn flag(r: &mut Reader<'_>, keyword: &str, attribute: &str) -> bool {
    let (start, is_there) = (r.here(), r.eat(keyword));
    if is_there {
        r.set_attr(attribute, Attr::Unit, start);
    }
    is_there
}

/// `custom<...>($operands, $names)`: an optional `{"name" = %value, ...}`.
pub fn named_operands(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let (operands, attribute, start) = (r.target(arguments, 0)?, r.target_attr(arguments, 1)?, r.here());
    let entry = |r: &mut Reader<'_>| {
        let Some(name) = r.string() else { return r.expected("a name in quotes") };
        let name = Attr::String(name.into());
        r.expect("=")?;
        let value = r.operand()?;
        r.add_to(operands, [value]);
        Ok(name)
    };
    let names = if r.at("{") { r.delimited("{", "}", entry)? } else { Vec::new() };
    let start = if names.is_empty() { r.behind() } else { start };
    r.set_attr(attribute, Attr::Array(names.into()), start);
    Ok(())
}
