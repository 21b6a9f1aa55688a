use ir::{Attr, Scalar, Type};
use ods::{Element, Target};
use reader::{Behaviour, Read, Reader, Stop};
use upstream_dialects::func;
use upstream_dialects::shared::index_list::DYNAMIC;

use crate::shared::syntax::flag;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.syntax(&["named_sequence"], func::syntax::function);
    dialect.syntax(&["structured.split"], split);
    dialect.directive("SemiFunctionType", semi_function_type);
    dialect.directive("ContinuousTileSizeTypes", one_result_type);
    dialect.directive("MultitileSizesTypes", one_result_type);
    dialect.directive("SequenceOpOperands", sequence_operands);
    dialect.directive("ForeachMatchSymbols", matchers_and_actions);
    dialect.directive("TransformMatchDims", positions);
    dialect.directive("DynamicIndexList", sizes);
    dialect.directive("PackedOrDynamicIndexList", packed_or_sizes);
    dialect.directive("ApplyRegisteredPassOptions", pass_options);
    dialect.directive("AlternativesOpSelectedRegion", selected_region);
    dialect.directive("InnerTileAlignments", alignments);
}

/// `(operand) -> results`, or just the operand's type where there need be no result.
fn semi_function_type(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let (operand, results) = (r.target(arguments, 0)?, r.target(arguments, 1)?);
    let needs_result = matches!(arguments.get(2), Some(Element::Code(_)));
    let (inputs, outputs) = if needs_result || r.at("(") { r.function_type()? } else { (vec![r.ty()?], Vec::new()) };
    r.add_types(operand, inputs);
    r.add_types(results, outputs);
    Ok(())
}

/// `(operand) -> result`, whose one result type is that of all results.
fn one_result_type(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let start = r.here();
    let (inputs, outputs) = r.function_type()?;
    if outputs.len() != 1 {
        return r.fault(r.since(start), "expected one result type, which all results have");
    }
    r.add_types(r.target(arguments, 0)?, inputs);
    for index in 1..arguments.len() {
        r.add_types(r.target(arguments, index)?, outputs.clone());
    }
    Ok(())
}

/// `%root, %others : types`, with or without parentheses around the types, or nothing.
fn sequence_operands(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let operands = r.operands()?;
    if operands.is_empty() {
        return Ok(());
    }
    r.expect(":")?;
    r.eat("(");
    let types = r.types()?;
    r.eat(")");
    let mut operands = r.with_types(operands, &types)?.into_iter();
    r.add_operands("root", operands.next())?;
    r.add_operands("extra_bindings", operands)
}

/// `@matcher -> @action, ...`
fn matchers_and_actions(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    let symbol = |r: &mut Reader<'_>| if r.peek() == b'@' { r.attr() } else { r.expected("the name of a sequence") };
    let pairs = r.separated(|r| {
        let matcher = symbol(r)?;
        r.expect("->")?;
        Ok((matcher, symbol(r)?))
    })?;
    let (matchers, actions): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    r.set_attr("matchers", Attr::Array(matchers.into()), start);
    r.set_attr("actions", Attr::Array(actions.into()), start);
    Ok(())
}

/// `all`, `except(0, 1)` or `0, 1`
fn positions(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let start = r.here();
    let listed = if flag(r, "all", "is_all") {
        Vec::new()
    } else if flag(r, "except", "is_inverted") {
        r.delimited("(", ")", Reader::int)?
    } else {
        r.separated(Reader::int)?
    };
    r.set_attr(r.target_attr(arguments, 0)?, Attr::i64_array(listed), start);
    Ok(())
}

/// `[4, %size, [8]]`, for `$operands, $numbers` and perhaps `$scalable`. Brackets mark a scalable size.
fn sizes(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let (operands, start) = (r.target(arguments, 0)?, r.here());
    let entries = r.delimited("[", "]", |r| {
        let is_scalable = r.eat("[");
        let size = number_or_operand(r, operands)?;
        if is_scalable {
            r.expect("]")?;
        }
        Ok((size, Scalar::Int(is_scalable.into())))
    })?;
    let (numbers, flags): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    r.set_attr(r.target_attr(arguments, 1)?, Attr::i64_array(numbers), start);
    if let Ok(name) = r.target_attr(arguments, 2) {
        r.set_attr(name, Attr::DenseArray(Type::int(1), flags.into()), start);
    }
    Ok(())
}

fn number_or_operand(r: &mut Reader<'_>, operands: Target) -> Read<i64> {
    if !r.at_operand() {
        return if r.at_number() { r.int() } else { r.expected("a number or a value") };
    }
    let operand = r.operand()?;
    r.add_to(operands, [operand]);
    Ok(DYNAMIC)
}

/// `*(%handle)`, which holds all sizes, or a list of them.
fn packed_or_sizes(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    if !r.eat("*") {
        return sizes(r, arguments.get(1..).ok_or(Stop::Unknown)?);
    }
    r.expect("(")?;
    let handle = r.operand()?;
    r.add_to(r.target(arguments, 0)?, [handle]);
    r.expect(")")
}

/// `{"name" = value, ...}`
fn pass_options(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let (start, mut parameters) = (r.here(), 0);
    let entries = r.delimited("{", "}", |r| {
        let Some(name) = r.string().or_else(|| r.word()) else { return r.expected("the name of an option") };
        let name = name.into();
        r.expect("=")?;
        let is_list = r.at("[");
        let mut value = |r: &mut Reader<'_>| option_value(r, &mut parameters);
        Ok((name, if is_list { Attr::Array(r.delimited("[", "]", value)?.into()) } else { value(r)? }))
    })?;
    r.set_attr("options", Attr::Dictionary(entries.into()), start);
    Ok(())
}

/// An attribute, or the next of the op's parameters.
fn option_value(r: &mut Reader<'_>, parameters: &mut i64) -> Read<Attr> {
    if r.at("[") {
        return Err(Stop::Unknown);
    }
    if !r.at_operand() {
        return r.attr();
    }
    let (operand, index) = (r.operand()?, Attr::i64(*parameters));
    r.add_operands("dynamic_options", [operand])?;
    *parameters += 1;
    Ok(Attr::dialect("transform.param_operand", &format!("index = {index}"), vec![("index".into(), index)]))
}

fn selected_region(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let start = r.here();
    let index = number_or_operand(r, r.target(arguments, 1)?)?;
    if index != DYNAMIC {
        r.set_attr("selected_region_attr", Attr::Int(index.into(), Type::index()), start);
    }
    Ok(())
}

/// `[Multiple, ...]`
fn alignments(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    r.delimited("[", "]", |r| r.word().map(drop).map_or_else(|| r.expected("an alignment"), Ok)).map(drop)
}

/// `%target after 16 {attributes} : type`, or with a handle in the place of the number and its type behind.
fn split(r: &mut Reader<'_>) -> Read<()> {
    let (target, def) = (r.operand()?, r.def()?);
    r.add_operands("target", [target])?;
    r.expect("after")?;
    let start = r.here();
    let place = number_or_operand(r, Target::Operand(1))?;
    r.set_attr("static_chunk_sizes", Attr::i64(place), start);
    r.attr_dict()?;
    if r.op().written("dimension").is_none() {
        r.complain(rules::codes::MISSING_ATTRIBUTE, r.op().span, "a split needs the attribute `dimension`");
    }
    r.expect(":")?;
    let types = r.types()?;
    r.add_results(def.results.iter().map(|_| types[0].clone()));
    r.add_types(Target::Operands, types);
    Ok(())
}
