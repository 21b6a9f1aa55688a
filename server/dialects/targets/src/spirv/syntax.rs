//! The custom forms of SPIR-V's ops.

use ir::{Attr, Elements, ElementsData, Type};
use ods::{Element, Target};
use reader::{Behaviour, Read, Reader};
use rules::{Value, Written};
use upstream_dialects::func;

use super::type_syntax::quoted_storage_class;
use super::types::{Composite, POINTER, STRUCT, is_unread, pointee, pointer, storage_class};
use crate::shared::syntax::{attribute, bare_case, destination, symbol_definition, symbol_reference, type_attribute};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.directive("ImageOperands", image_operands);
    dialect.directive("SwitchOpCases", switch_cases);
    dialect.syntax(&["module"], module);
    dialect.syntax(&["func"], function);
    dialect.syntax(&["ARM.Graph"], |r| func::syntax::head(r).and_then(|arguments| func::syntax::body(r, arguments)));
    dialect.syntax(&["EntryPoint"], |r| quoted_case(r, "execution_model").and_then(|()| entry_point(r)));
    dialect.syntax(&["ARM.GraphEntryPoint"], entry_point);
    dialect.syntax(&["ExecutionMode"], execution_mode);
    dialect.syntax(&["GlobalVariable"], global_variable);
    dialect.syntax(&["Variable"], variable);
    dialect.syntax(&["Constant"], constant);
    dialect.syntax(&["SpecConstant"], spec_constant);
    dialect.syntax(&["SpecConstantComposite", "EXT.SpecConstantCompositeReplicate"], spec_composite);
    dialect.syntax(&["SpecConstantOperation"], spec_operation);
    dialect.syntax(&["CompositeExtract"], extract);
    dialect.syntax(&["CompositeInsert"], insert);
    dialect.syntax(&["Load"], load);
    dialect.syntax(&["Store", "INTEL.SubgroupBlockWrite"], store);
    dialect.syntax(&["CopyMemory"], copy);
    dialect.syntax(&["BranchConditional"], conditional_branch);
    dialect.syntax(&["mlir.loop"], |r| construct(r, "loop_control"));
    dialect.syntax(&["mlir.selection"], |r| construct(r, "selection_control"));
    dialect.syntax(&["GL.FClamp", "GL.Fma", "GL.SClamp", "GL.UClamp"], one_type);
    dialect.syntax(&["IAddCarry", "ISubBorrow", "SMulExtended", "UMulExtended"], extended);
}

fn quoted_case(r: &mut Reader<'_>, name: &str) -> Read<()> {
    if r.peek() == b'"' { bare_case(r, name) } else { r.expected(&format!("the {} in quotes", name.replace('_', " "))) }
}

fn i32_attr(r: &mut Reader<'_>) -> Read<Attr> {
    r.attr_of_type(Some(&Type::int(32)))
}

fn colon_type(r: &mut Reader<'_>) -> Read<Written> {
    r.expect(":")?;
    r.ty()
}

/// `keyword(...)`, if it is there.
fn clause<'a>(r: &mut Reader<'a>, keyword: &str, inside: impl FnOnce(&mut Reader<'a>) -> Read<()>) -> Read<()> {
    if !r.eat(keyword) {
        return Ok(());
    }
    r.expect("(")?;
    inside(r)?;
    r.expect(")")
}

/// Any number of items, each behind a comma.
fn trailing(r: &mut Reader<'_>, name: &str, item: fn(&mut Reader<'_>) -> Read<Attr>) -> Read<()> {
    let is_there = r.eat(",");
    let start = if is_there { r.here() } else { r.behind() };
    let items = if is_there { r.separated(item)? } else { Vec::new() };
    r.set_attr(name, Attr::Array(items.into()), start);
    Ok(())
}

fn image_operands(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if r.eat("[") { quoted_case(r, "image_operands").and_then(|()| r.expect("]")) } else { Ok(()) }
}

/// `default: ^block, 42: ^block(%x : type)`
fn switch_cases(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let start = r.here();
    r.expect("default")?;
    r.expect(":")?;
    let passed = destination(r)?;
    r.add_operands("defaultOperands", passed)?;
    let mut lists = Vec::new();
    while r.eat(",") {
        // Only the count of the literals matters, and they may not fit in 64 bits.
        r.eat("-");
        if r.number().is_none() {
            return r.expected("the number of a case");
        }
        r.expect(":")?;
        lists.push(destination(r)?);
    }
    let ty =
        Type::shaped_of(ir::Container::Vector, Some([Some(lists.len() as i64)].into_iter().collect()), Type::UNKNOWN);
    r.set_attr("literals", Attr::Elements(Elements { ty, data: ElementsData::NotRead }.into()), start);
    r.add_lists(r.target(arguments, 6)?, lists)
}

/// `@name Logical GLSL450 requires #spirv.vce<...> attributes {...} { body }`
fn module(r: &mut Reader<'_>) -> Read<()> {
    if r.peek() == b'@' {
        symbol_definition(r)?;
    }
    bare_case(r, "addressing_model")?;
    bare_case(r, "memory_model")?;
    if r.eat("requires") {
        attribute(r, "vce_triple", Reader::attr)?;
    }
    r.attr_dict_with_keyword()?;
    r.region(Vec::new())
}

fn function(r: &mut Reader<'_>) -> Read<()> {
    let arguments = func::syntax::head(r)?;
    quoted_case(r, "function_control")?;
    func::syntax::body(r, arguments)
}

fn entry_point(r: &mut Reader<'_>) -> Read<()> {
    attribute(r, "fn", symbol_reference)?;
    trailing(r, "interface", symbol_reference)
}

fn execution_mode(r: &mut Reader<'_>) -> Read<()> {
    attribute(r, "fn", symbol_reference)?;
    quoted_case(r, "execution_mode")?;
    trailing(r, "values", i32_attr)
}

/// `bind(set, binding)` or `built_in("name")`, and a dictionary.
fn decorations(r: &mut Reader<'_>) -> Read<()> {
    clause(r, "bind", |r| {
        attribute(r, "descriptor_set", i32_attr)?;
        r.expect(",")?;
        attribute(r, "binding", i32_attr)
    })?;
    clause(r, "built_in", |r| attribute(r, "built_in", Reader::attr))?;
    r.attr_dict()
}

fn global_variable(r: &mut Reader<'_>) -> Read<()> {
    symbol_definition(r)?;
    clause(r, "initializer", |r| attribute(r, "initializer", symbol_reference))?;
    decorations(r)?;
    r.expect(":")?;
    type_attribute(r, "type").map(drop)
}

fn variable(r: &mut Reader<'_>) -> Read<()> {
    let mut initializer = None;
    clause(r, "init", |r| r.operand().map(|value| initializer = Some(value)))?;
    decorations(r)?;
    r.expect(":")?;
    let (start, written) = (r.here(), r.ty()?);
    if !written.ty.is_named(POINTER) && !written.ty.is_unknown() {
        return r.fault(r.since(start), format!("a variable is a !spirv.ptr, not {}", written.ty));
    }
    let held = Written::from(pointee(&written.ty).cloned().unwrap_or_default());
    r.add_operands("initializer", initializer.map(|value| value.typed(&held)))?;
    r.set_attr(
        "storage_class",
        storage_class(&written.ty).map_or(Attr::Opaque, |class| Attr::Keyword(class.into())),
        start,
    );
    r.add_results([written]);
    Ok(())
}

/// A value of a type that SPIR-V lacks, such as a tensor or a list, is followed by that of the result.
fn constant(r: &mut Reader<'_>) -> Read<()> {
    let (start, value) = (r.here(), r.attr()?);
    let own = value.ty().filter(|ty| !ty.is_tensor()).map(|ty| Written { ty: ty.clone(), span: r.attr_type_span() });
    let is_unread = value == Attr::Opaque;
    r.set_attr("value", value, start);
    let result = match own {
        Some(own) if !r.at(":") || own.ty.dialect_name().is_none() => own,
        None if is_unread && !r.at(":") => Written::default(),
        _ => colon_type(r)?,
    };
    r.add_results([result]);
    Ok(())
}

fn spec_constant(r: &mut Reader<'_>) -> Read<()> {
    symbol_definition(r)?;
    clause(r, "spec_id", |r| attribute(r, "spec_id", Reader::attr))?;
    r.expect("=")?;
    let (start, value) = (r.here(), r.attr()?);
    // Its users find its type where they find that of any symbol.
    r.set_attr("type", Attr::Type(value.ty().cloned().unwrap_or_default()), start);
    r.set_attr("default_value", value, start);
    Ok(())
}

fn spec_composite(r: &mut Reader<'_>) -> Read<()> {
    symbol_definition(r)?;
    if r.op().name == "spirv.SpecConstantComposite" {
        attribute(r, "constituents", |r| Ok(Attr::Array(r.delimited("(", ")", symbol_reference)?.into())))?;
    } else {
        r.expect("(")?;
        attribute(r, "constituent", symbol_reference)?;
        r.expect(")")?;
    }
    r.expect(":")?;
    type_attribute(r, "type").map(drop)
}

/// `wraps "spirv.IAdd"(%a, %b) : (i32, i32) -> i32`
fn spec_operation(r: &mut Reader<'_>) -> Read<()> {
    r.expect("wraps")?;
    attribute(r, "wraps", |r| {
        r.string().map_or_else(|| r.expected("an op in its generic form"), |name| Ok(Attr::String(name.into())))
    })?;
    let operands = r.delimited("(", ")", Reader::operand)?;
    r.prop_dict()?;
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    r.add_operands("wrapped", r.with_types(operands, &inputs)?)?;
    r.add_results(results);
    r.implied_region();
    r.optional_location()?;
    r.attr_dict()
}

fn extract(r: &mut Reader<'_>) -> Read<()> {
    let composite = r.operand()?;
    attribute(r, "indices", Reader::attr)?;
    let ty = colon_type(r)?;
    r.add_operands("composite", [composite.typed(&ty)])
}

/// `%object, %composite[indices] : type into type`
fn insert(r: &mut Reader<'_>) -> Read<()> {
    let [object, composite] = two_operands(r)?;
    attribute(r, "indices", Reader::attr)?;
    let object = object.typed(&colon_type(r)?);
    r.expect("into")?;
    let ty = r.ty()?;
    r.add_to(Target::Operands, [object, composite.typed(&ty)]);
    r.add_results([ty]);
    Ok(())
}

fn two_operands(r: &mut Reader<'_>) -> Read<[Value; 2]> {
    let first = r.operand()?;
    r.expect(",")?;
    Ok([first, r.operand()?])
}

/// `["Aligned", 4]`, if it is there.
fn memory_access(r: &mut Reader<'_>, access: &str, alignment: &str) -> Read<()> {
    if !r.eat("[") {
        return Ok(());
    }
    quoted_case(r, access)?;
    if super::has_flag(r.op(), access, "Aligned") {
        r.expect(",")?;
        attribute(r, alignment, i32_attr)?;
    }
    r.expect("]")
}

fn load(r: &mut Reader<'_>) -> Read<()> {
    let (class, address) = (quoted_storage_class(r)?, r.operand()?);
    memory_access(r, "memory_access", "alignment")?;
    r.attr_dict()?;
    let loaded = colon_type(r)?;
    r.add_operands("ptr", [address.typed(&pointer(&loaded.ty, class).into())])?;
    r.add_results([loaded]);
    Ok(())
}

fn store(r: &mut Reader<'_>) -> Read<()> {
    let (class, [address, value]) = (quoted_storage_class(r)?, two_operands(r)?);
    let is_plain = r.op().name == "spirv.Store";
    if is_plain {
        memory_access(r, "memory_access", "alignment")?;
    }
    let stored = colon_type(r)?;
    // A block write spreads the components of a vector.
    let address_type = pointer(if is_plain { &stored.ty } else { stored.ty.element() }, class);
    r.add_to(Target::Operands, [address.typed(&address_type.into()), value.typed(&stored)]);
    r.attr_dict()
}

fn copy(r: &mut Reader<'_>) -> Read<()> {
    let target = (quoted_storage_class(r)?, r.operand()?);
    r.expect(",")?;
    let source = (quoted_storage_class(r)?, r.operand()?);
    memory_access(r, "memory_access", "alignment")?;
    if r.eat(",") {
        memory_access(r, "source_memory_access", "source_alignment")?;
    }
    r.attr_dict()?;
    let copied = colon_type(r)?;
    r.add_to(
        Target::Operands,
        [target, source].map(|(class, address)| address.typed(&pointer(&copied.ty, class).into())),
    );
    r.attr_dict()
}

/// `%condition [weight, weight], ^block, ^block`
fn conditional_branch(r: &mut Reader<'_>) -> Read<()> {
    let condition = r.operand()?;
    r.add_operands("condition", [condition.typed(&Type::int(1).into())])?;
    if r.at("[") {
        attribute(r, "branch_weights", |r| Ok(Attr::Array(r.delimited("[", "]", i32_attr)?.into())))?;
    }
    for group in ["trueTargetOperands", "falseTargetOperands"] {
        r.expect(",")?;
        let passed = destination(r)?;
        r.add_operands(group, passed)?;
    }
    Ok(())
}

/// `control(Unroll) -> types { blocks }`
fn construct(r: &mut Reader<'_>, control: &str) -> Read<()> {
    clause(r, "control", |r| bare_case(r, control))?;
    let results = if r.eat("->") { r.types()? } else { Vec::new() };
    r.add_results(results);
    r.region(Vec::new())
}

/// `%a, %b, %c : type`, or `(%a, %b, %c) : (types) -> type`
fn one_type(r: &mut Reader<'_>) -> Read<()> {
    let is_listed = r.at("(");
    let operands = if is_listed { r.delimited("(", ")", Reader::operand)? } else { r.operands()? };
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) =
        if is_listed { r.function_type()? } else { r.ty().map(|ty| (vec![ty.clone(); operands.len()], vec![ty]))? };
    r.add_to(Target::Operands, r.with_types(operands, &inputs)?);
    r.add_results(results);
    Ok(())
}

/// `%a, %b : !spirv.struct<(i32, i32)>`
fn extended(r: &mut Reader<'_>) -> Read<()> {
    r.attr_dict()?;
    let operands = r.operands()?;
    r.expect(":")?;
    let (start, result) = (r.here(), r.ty()?);
    let pair = Composite::of(&result.ty).filter(|pair| result.ty.is_named(STRUCT) && pair.count() == Some(2));
    if pair.is_none() && !is_unread(&result.ty) {
        return r.fault(r.since(start), format!("the result is a !spirv.struct of two members, not {}", result.ty));
    }
    let ty = Written::from(pair.and_then(|pair| pair.member(0)).cloned().unwrap_or_default());
    r.add_to(Target::Operands, operands.into_iter().map(|operand| operand.typed(&ty)));
    r.add_results([result]);
    Ok(())
}
