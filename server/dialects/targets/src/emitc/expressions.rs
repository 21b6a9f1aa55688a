//! The operators of C, and the ops that hold its text.

use ir::{Attr, Type};
use ods::Predicate;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::types::{ARRAY, LVALUE, OPAQUE, POINTER, held, is_float, lvalue, may_be_integer, pointee, pointer};
use crate::shared::definitions::admit;

rules::constraints! {
    /// An integer is added to a pointer or taken from it, and two pointers differ by an integer.
    POINTER_ARITHMETIC = "emitc/pointer-arithmetic", Error;
    /// `&` gives a pointer to what an lvalue holds, and `*` takes a pointer.
    ADDRESS = "emitc/address", Error;
    /// A variable, which is no block argument, is assigned a value of the type that it holds.
    ASSIGN = "emitc.assign/variable", Error;
    /// A cast is between numbers, pointers and opaque types, or from an array to a pointer to its elements.
    CAST = "emitc.cast/types", Error;
    /// An array takes an integer for each axis and a pointer takes one, and the result is an lvalue of their element.
    SUBSCRIPT = "emitc.subscript/indices", Error;
    /// An opaque call has a name, arguments that exist, plain template arguments, and no array as a result.
    OPAQUE_CALL = "emitc.call_opaque/arguments", Error;
    /// A literal is not empty, and verbatim text has a `{}` for each of its operands.
    TEXT = "emitc/text", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    // The next release also takes the member of a value.
    dialect.amend(&["member"], |def| {
        admit(&mut def.operands[0], [Predicate::Named(OPAQUE.into())]);
        def.results[0].predicate = Predicate::True.into();
    });
    dialect.rule(&["add"], add);
    dialect.rule(&["sub"], subtract);
    dialect.rule(&["address_of"], address_of);
    dialect.rule(&["dereference"], dereference);
    dialect.rule(&["apply"], apply);
    dialect.rule(&["assign"], assign);
    dialect.rule(&["cast"], cast);
    dialect.rule(&["subscript"], subscript);
    dialect.rule(&["call_opaque"], opaque_call);
    dialect.rule(&["literal"], literal);
    dialect.rule(&["verbatim"], verbatim);
}

fn is_pointer(value: &Value) -> bool {
    value.ty.is_named(POINTER)
}

/// Unlike [`may_be_integer`], no index or size.
fn may_be_offset(ty: &Type) -> bool {
    ty.int_width().is_some() || ty.is_named(OPAQUE) || ty.is_unknown()
}

fn add(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [left, right] = op.operands.first_chunk()?;
    let offset = if is_pointer(left) { right } else { Some(left).filter(|_| is_pointer(right))? };
    cx.require(POINTER_ARITHMETIC, may_be_offset(&offset.ty), offset.at(), || {
        format!("only an integer or an opaque type can be added to a pointer, not {}", offset.ty)
    })
}

fn subtract(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([left, right], result) = (op.operands.first_chunk()?, op.result()?);
    match (is_pointer(left), is_pointer(right)) {
        (false, true) if !left.ty.is_unknown() => {
            cx.fail(POINTER_ARITHMETIC, left.at(), format!("a pointer cannot be taken from {}", left.ty))
        }
        (true, false) => cx.require(POINTER_ARITHMETIC, may_be_offset(&right.ty), right.at(), || {
            format!("{} cannot be taken from a pointer", right.ty)
        }),
        (true, true) => cx.require(
            POINTER_ARITHMETIC,
            may_be_offset(&result.ty) || result.ty.is_named("emitc.ptrdiff_t"),
            result.at(),
            || format!("two pointers differ by an integer, not by {}", result.ty),
        ),
        _ => None,
    }
}

fn address_of(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_type(ADDRESS, 0, &pointer(held(&op.operands.first()?.ty)?));
    Some(())
}

fn dereference(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_type(ADDRESS, 0, &lvalue(pointee(&op.operands.first()?.ty)?));
    Some(())
}

fn apply(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, result) = (op.operand("operand")?, op.result()?);
    let mut require = |value: &Value, name: &str, role: &str| {
        cx.require(ADDRESS, value.ty.is_named(name) || value.ty.is_unknown(), value.at(), || {
            format!("{role} !{name}, not {}", value.ty)
        })
    };
    match op.attr("applicableOperator")?.as_str()? {
        "&" => require(operand, LVALUE, "`&` takes an").and_then(|()| require(result, POINTER, "`&` gives an")),
        "*" => require(operand, POINTER, "`*` takes an"),
        other => {
            cx.fail(ADDRESS, op.attr_span("applicableOperator"), format!("the operator is `&` or `*`, not `{other}`"))
        }
    }
}

fn assign(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let variable = op.operand("var")?;
    cx.require(ASSIGN, variable.producer() != Some(""), variable.span, || {
        format!("{variable} is a block argument, which cannot be assigned")
    })?;
    cx.require_type(ASSIGN, op.operand("value")?, held(&variable.ty)?, &format!("{variable} holds"))
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("source")?, op.result()?);
    let is_scalar = |ty: &Type| may_be_integer(ty) || is_float(ty) || ty.is_named(POINTER);
    let decays =
        source.ty.is_named(ARRAY) && pointee(&result.ty).is_some_and(|pointee| !pointee.differs(source.element()));
    cx.require(CAST, decays || is_scalar(&source.ty) && is_scalar(&result.ty), result.at(), || {
        format!("C cannot cast {} to {}", source.ty, result.ty)
    })
}

fn subscript(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (value, indices) = (op.operand("value")?, op.operands_of("indices"));
    let (count, element) =
        if value.ty.is_named(ARRAY) { (value.ty.rank()?, value.element()) } else { (1, pointee(&value.ty)?) };
    cx.require(SUBSCRIPT, indices.len() == count, op.span, || {
        format!("{} takes {}, not {}", value.ty, counted(count, "index"), indices.len())
    })?;
    if let Some(index) = indices.iter().find(|index| !may_be_integer(&index.ty)) {
        return cx.fail(SUBSCRIPT, index.at(), format!("an index is an integer, not {}", index.ty));
    }
    cx.result_type(SUBSCRIPT, 0, &lvalue(element));
    Some(())
}

fn opaque_call(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let members = |name| op.attr(name).and_then(Attr::as_array).unwrap_or_default();
    cx.require(OPAQUE_CALL, op.attr("callee")?.as_str() != Some(""), op.attr_span("callee"), || {
        "the callee needs a name".to_owned()
    })?;
    for argument in members("args") {
        match argument {
            Attr::Int(index, ty) if ty.is_index() && !(0..op.operands.len() as i128).contains(index) => {
                let message = format!("there is no operand {index}: the call has {}", op.operands.len());
                return cx.fail(OPAQUE_CALL, op.attr_span("args"), message);
            }
            Attr::Array(_) => {
                return cx.fail(OPAQUE_CALL, op.attr_span("args"), "an argument cannot be a list, which has no type");
            }
            _ => {}
        }
    }
    let is_plain = |argument: &Attr| {
        matches!(argument, Attr::Type(_) | Attr::Int(..) | Attr::Float(..) | Attr::Dialect(_) | Attr::Opaque)
    };
    cx.require(OPAQUE_CALL, members("template_args").iter().all(is_plain), op.attr_span("template_args"), || {
        "a template argument is a type, a number or an opaque attribute".to_owned()
    })?;
    let array = op.results.iter().find(|result| result.ty.is_named(ARRAY))?;
    cx.fail(OPAQUE_CALL, array.at(), "a function of C cannot return an array")
}

fn literal(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(TEXT, !op.attr("value")?.as_str()?.is_empty(), op.attr_span("value"), || {
        "a literal cannot be empty".to_owned()
    })
}

fn verbatim(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // Without operands the text is no format. An escape may spell a brace.
    let text = op.attr("value")?.as_str().filter(|text| !op.operands.is_empty() && !text.contains("\\7"))?;
    let (mut places, mut rest, at) = (0, text, op.attr_span("value"));
    while let Some((_, after)) = rest.split_once('{') {
        places += usize::from(after.starts_with('}'));
        let Some(next) = after.strip_prefix(['{', '}']) else {
            return cx.fail(TEXT, at, "write `{{` for a brace, or `{}` for an operand");
        };
        rest = next;
    }
    cx.require(TEXT, places == op.operands.len(), at, || {
        format!("the text has {} for {}", counted(places, "place"), counted(op.operands.len(), "operand"))
    })
}
