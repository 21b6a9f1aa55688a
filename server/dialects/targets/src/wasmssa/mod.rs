use ir::{Attr, Structure};
use ods::Element;
use reader::{Behaviour, DialectSpec, Read, Reader};
use rules::{Cx, Op};
use upstream_dialects::func;

use crate::shared::symbols;
use crate::shared::syntax::{attribute, flag, symbol_definition, type_attribute};

pub const DIALECT: DialectSpec = DialectSpec { name: "wasmssa", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A local variable takes and gives values of its own type.
    LOCAL = "wasmssa/local", Error;
    /// The initializer of a global reads only imported globals.
    GLOBAL = "wasmssa.global_get/global", Error;
    /// The bits to extend are the low 8, 16 or 32, and fewer than the value has.
    BITS = "wasmssa.extend/bits", Error;
    /// The result is another type of the same width.
    REINTERPRET = "wasmssa.reinterpret/types", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.directive("ElseRegion", else_region);
    dialect.syntax(&["func"], function);
    dialect.syntax(&["global"], global);
    dialect.syntax(&["import_global"], import_global);
    dialect.rule(&["local"], local);
    dialect.rule(&["local_get", "local_set", "local_tee"], local_access);
    dialect.rule(&["global_get"], global_get);
    dialect.rule(&["extend"], extend);
    dialect.rule(&["reinterpret"], reinterpret);
}

fn else_region(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    // The keyword may be written as a string.
    if r.eat("else") || r.eat("\"else\"") { r.region_in(1, Vec::new()) } else { Ok(()) }
}

fn exported(r: &mut Reader<'_>) {
    flag(r, "exported", "exported");
    flag(r, "\"exported\"", "exported");
}

fn function(r: &mut Reader<'_>) -> Read<()> {
    exported(r);
    func::syntax::function(r)
}

/// `exported @name i32 mutable : { initializer }`
fn global(r: &mut Reader<'_>) -> Read<()> {
    exported(r);
    symbol_definition(r)?;
    type_attribute(r, "type")?;
    flag(r, "mutable", "isMutable");
    r.expect(":")?;
    r.region(Vec::new())
}

/// `"name" from "module" as @name mutable : i32`
fn import_global(r: &mut Reader<'_>) -> Read<()> {
    for (name, keyword) in [("importName", "from"), ("moduleName", "as")] {
        attribute(r, name, |r| {
            r.string().map_or_else(|| r.expected("a string"), |text| Ok(Attr::String(text.into())))
        })?;
        r.expect(keyword)?;
    }
    symbol_definition(r)?;
    // Any word but `mutable` is passed over.
    flag(r, "mutable", "isMutable");
    if !r.at(":") {
        r.token();
    }
    r.expect(":")?;
    type_attribute(r, "type").map(drop)
}

fn local(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let element = op.type_attr("type")?;
    let reference = Structure::from([("elementType", Attr::Type(element.clone()))]);
    cx.result_type(LOCAL, 0, &reference.spelt("wasmssa.local", Some(&format!("ref to {element}"))));
    Some(())
}

fn local_access(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let variable = op.operand("localVar")?;
    let element = variable.ty.parameter("elementType")?.as_type()?;
    if let Some(value) = op.operand("value") {
        cx.require_type(LOCAL, value, element, &format!("{variable} holds"))?;
    }
    op.result()?;
    cx.result_type(LOCAL, 0, element);
    Some(())
}

fn global_get(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    (cx.parent().name == "wasmssa.global").then_some(())?;
    symbols::named_by(op, cx, GLOBAL, "global", &["wasmssa.import_global"]).map(drop)
}

fn extend(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (bits, width) = (op.int("bitsToTake")?, op.operand("input")?.ty.int_width()?);
    cx.require(BITS, [8, 16, 32].contains(&bits) && bits < width.into(), op.attr_span("bitsToTake"), || {
        format!("the bits to extend are 8, 16 or 32, and fewer than {width}, not {bits}")
    })
}

fn reinterpret(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operand("input")?, op.result()?);
    let fits = input.ty.bit_width()? == result.ty.bit_width()? && input.ty != result.ty;
    cx.require(REINTERPRET, fits, result.at(), || {
        format!("{} is not another type of the width of {}", result.ty, input.ty)
    })
}
