//! The spellings that no format describes.

use ir::{Attr, Type};
use ods::{Element, Target};
use reader::{Behaviour, Read, Reader, Stop};
use rules::Value;

pub(super) fn install(dialect: &mut Behaviour) {
    let by_hand = ["cond_if", "while_loop", "variable"];
    let formatless = dialect.ops_where(|def| def.format.is_none());
    let plain_ops: Vec<&str> = formatless.iter().map(AsRef::as_ref).filter(|name| !by_hand.contains(name)).collect();
    // As a format, it demands the attributes that the op needs.
    let usual = Some(vec![
        Element::Variable(Target::Operands),
        Element::AttrDict { keyword: false },
        Element::Literal(":".into()),
        Element::FunctionalType(Target::Operands, Target::Results),
    ]);
    dialect.amend(&plain_ops, |def| def.elements.clone_from(&usual));
    dialect.syntax(&["cond_if"], conditional);
    dialect.syntax(&["while_loop"], while_loop);
    dialect.amend(&["variable"], |def| def.elements = None);
    dialect.syntax(&["variable"], variable);
}

/// `%c -> (types)` in LLVM 19; then `%c : type -> types`, or `%c (%x = %v) : type (types) -> types`.
fn conditional(r: &mut Reader<'_>) -> Read<()> {
    let mut condition = r.operand()?;
    // The regions name their arguments again, in block labels.
    let mut inputs = if r.at("(") { r.assignments()?.1 } else { Vec::new() };
    if !inputs.is_empty() && !r.at(":") {
        return r.expected("`:`");
    }
    if r.eat(":") {
        condition = condition.typed(&r.ty()?);
    }
    let results = if r.at("(") {
        let (types, results) = r.function_type()?;
        inputs = r.with_types(inputs, &types)?;
        results
    } else if !inputs.is_empty() {
        return r.expected("the types of the inputs");
    } else if r.eat("->") {
        r.result_types()?
    } else {
        Vec::new()
    };
    r.add_to(Target::Operand(0), [condition]);
    r.add_to(Target::Operand(1), inputs);
    r.add_results(results);
    r.region(Vec::new())?;
    if r.eat("else") {
        r.region(Vec::new())?;
    }
    r.attr_dict()
}

/// `(%x = %v) : (types) -> types { condition } do { body }`
fn while_loop(r: &mut Reader<'_>) -> Read<()> {
    let (args, inputs): (Vec<Value>, Vec<Value>) = if r.at("(") { r.assignments()? } else { Default::default() };
    r.expect(":")?;
    let (types, results) = r.function_type()?;
    r.add_to(Target::Operand(0), r.with_types(inputs, &types)?);
    r.add_results(results);
    r.region(r.with_types(args, &types)?)?;
    r.expect("do")?;
    r.region(Vec::new())?;
    r.attr_dict_with_keyword()
}

/// `@name = value` or `@name : type`, in LLVM 24 perhaps led by a visibility in quotes.
fn variable(r: &mut Reader<'_>) -> Read<()> {
    r.string();
    let start = r.here();
    let name = r.symbol_name()?;
    r.set_attr("sym_name", Attr::String(name.into()), start);
    r.attr_dict()?;
    let has_value = r.eat("=");
    if !has_value {
        r.expect(":")?;
    }
    let start = r.here();
    let ty: Type = if has_value {
        let value = r.attr()?;
        let ty = value.ty().cloned().ok_or(Stop::Unknown)?;
        r.set_attr("initial_value", value, start);
        ty
    } else {
        r.ty()?.ty
    };
    if ty.is_tensor() && ty.rank().is_none() {
        return r.fault(r.since(start), "the type of a variable must be ranked");
    }
    r.set_attr("type", Attr::Type(ty), start);
    Ok(())
}
