//! The forms that torch-mlir parses in C++.

use ir::Attr;
use ods::Target;
use reader::{Behaviour, Read, Reader};

type Syntax = fn(&mut Reader<'_>) -> Read<()>;

const OWN_FORMS: [(&str, Syntax); 4] = [
    ("constant.int", integer),
    ("prim.If", branch),
    ("bind_symbolic_shape", binding),
    ("initialize.global_slots", slots),
];

pub fn install(dialect: &mut Behaviour) {
    let names = dialect.ops_where(|def| def.custom_syntax);
    let names = names.iter().map(|name| name.as_str()).filter(|name| OWN_FORMS.iter().all(|(own, _)| own != name));
    dialect.syntax(&names.collect::<Vec<_>>(), call);
    for (name, syntax) in OWN_FORMS {
        dialect.syntax(&[name], syntax);
    }
}

/// `%a, %b {attributes} : type, type -> type, type`
fn call(r: &mut Reader<'_>) -> Read<()> {
    let operands = r.operands()?;
    r.attr_dict()?;
    r.expect(":")?;
    let has_results = !r.def()?.results.is_empty();
    if !operands.is_empty() {
        let types = r.types()?;
        r.add_to(Target::Operands, r.with_types(operands, &types)?);
        if has_results {
            r.expect("->")?;
        }
    }
    if has_results {
        let results = if r.at("(") { r.result_types()? } else { r.types()? };
        r.add_results(results);
    }
    Ok(())
}

/// `3 {attributes}`
fn integer(r: &mut Reader<'_>) -> Read<()> {
    let (start, value) = (r.here(), r.int()?);
    r.set_attr("value", Attr::i64(value), start);
    r.attr_dict()
}

/// `%condition -> (types) { ... } else { ... } {attributes}`
fn branch(r: &mut Reader<'_>) -> Read<()> {
    let condition = r.operand()?;
    r.add_operands("condition", [condition])?;
    r.expect("->")?;
    let results = r.result_types()?;
    r.add_results(results);
    r.region(Vec::new())?;
    r.expect("else")?;
    r.region(Vec::new())?;
    r.attr_dict()
}

/// `%tensor, [%symbols], affine_map<...> {attributes} : type`
fn binding(r: &mut Reader<'_>) -> Read<()> {
    let tensor = r.operand()?;
    r.expect(",")?;
    let symbols = r.delimited("[", "]", Reader::operand)?;
    r.expect(",")?;
    let (start, map) = (r.here(), r.attr()?);
    r.set_attr("shape_expressions", map, start);
    r.attr_dict()?;
    r.expect(":")?;
    let tensor = tensor.typed(&r.ty()?);
    r.add_operands("operand", [tensor])?;
    r.add_operands("shape_symbols", symbols)
}

/// `{attributes} [ @slot(%value : type) ... ]`
fn slots(r: &mut Reader<'_>) -> Read<()> {
    r.attr_dict()?;
    let (start, mut names) = (r.here(), Vec::new());
    r.expect("[")?;
    while !r.eat("]") {
        names.push(Attr::SymbolRef([r.symbol_name()?.into()].into()));
        r.expect("(")?;
        let (value, _) = r.argument()?;
        r.add_operands("initialValues", [value])?;
        r.expect(")")?;
    }
    r.set_attr("slotSymNames", Attr::Array(names.into()), start);
    Ok(())
}
