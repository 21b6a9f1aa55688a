//! The element types on which the body that a named op implies is defined.

use ir::{Signedness, Type, TypeKind};
use rules::{Cx, Op, Value};

use super::named::Layout;
use super::operands::groups;
use super::{ELEMENT, OPERANDS};

/// What the op computes, as `linalg.elementwise` names it; for others, the op's name.
pub(super) fn function<'o>(op: &'o Op<'_>) -> Option<&'o str> {
    match op.name.strip_prefix("linalg.")? {
        "elementwise" => op.case("kind"),
        "elemwise_unary" | "elemwise_binary" => op.case("fun"),
        name => Some(name),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Boolean,
    Integer,
    Index,
    Float,
    Complex,
    Other,
}

fn class(ty: &Type) -> Option<Class> {
    Some(match ty.kind() {
        _ if ty.is_unknown() || ty.is_foreign() => return None,
        TypeKind::Integer { width: 1, signedness: Signedness::Signless } => Class::Boolean,
        TypeKind::Integer { signedness: Signedness::Signless, .. } => Class::Integer,
        TypeKind::Index => Class::Index,
        TypeKind::Float(_) => Class::Float,
        TypeKind::Complex(_) => Class::Complex,
        _ => Class::Other,
    })
}

/// The classes that a function is defined on, and their name.
fn domain(function: &str, layout: &Layout) -> Option<(&'static [Class], &'static str)> {
    use Class::{Boolean, Complex, Float, Integer};
    let has_word = |words: &[&str]| function.split('_').any(|word| words.contains(&word));
    Some(match function {
        "copy" | "select" => return None,
        "div_unsigned" => (&[Integer], "signless integers wider than a bit"),
        _ if has_word(&["unsigned"]) => (&[Boolean, Integer], "signless integers"),
        _ if has_word(&["max", "min"]) => (&[Boolean, Integer, Float], "floats and signless integers"),
        _ if has_word(&["sub", "div", "q", "quantized"]) => {
            (&[Integer, Float, Complex], "floats, complex numbers and signless integers wider than a bit")
        }
        _ if has_word(&["add", "mul"]) || !matches!(layout, Layout::Pointwise { .. }) => {
            (&[Boolean, Integer, Float, Complex], "floats, complex numbers and signless integers")
        }
        _ => (&[Float], "floats"),
    })
}

fn converts(from: &Type, to: &Type) -> bool {
    use Class::{Boolean, Complex, Float, Index, Integer};
    let Some(classes) = class(from).zip(class(to)).filter(|_| from.differs(to)) else { return true };
    matches!(
        classes,
        (Boolean | Integer | Float, Boolean | Integer | Float | Complex)
            | (Index, Boolean | Integer)
            | (Complex, Complex)
    )
}

pub(super) fn check(op: &Op<'_>, cx: &mut Cx<'_>, function: &str, layout: &Layout) -> Option<()> {
    let (inputs, [output]) = groups(op) else { return Some(()) };
    if function == "fill" {
        return fill(inputs.first()?, output, cx);
    }
    // The generic form writes the body out, and its ops are checked by themselves.
    if op.is_generic || function == "scaled_contract" {
        return Some(());
    }
    if function == "fill_rng_2d" {
        return fill_randomly(inputs, output, cx);
    }
    let element = output.element();
    let casts = !matches!(layout, Layout::Pointwise { .. }) || op.def()?.attribute("cast").is_some();
    let computed = match function {
        "select" => {
            let (condition, choices) = inputs.split_first()?;
            cx.require(ELEMENT, !condition.element().differs(&Type::int(1)), condition.at(), || {
                format!("the condition {condition} must hold i1, not {}", condition.element())
            })?;
            choices
        }
        // The second operand gives only the shape of the window.
        _ if function.starts_with("pooling_") => inputs.get(..1)?,
        _ => inputs,
    };
    let is_vector = |input: &&Value| input.ty.container() == Some(ir::Container::Vector);
    if let Some(vector) =
        computed.iter().find(is_vector).filter(|_| class(element).is_some_and(|own| own != Class::Other))
    {
        return cx.fail(
            ELEMENT,
            vector.at(),
            format!("{vector} is a vector and so one element, but {output} holds {element}"),
        );
    }
    // A complex number is built by several ops, and the body of a contraction has room for one.
    let is_contraction =
        matches!(layout, Layout::Letters(_) | Layout::Given { .. }) && !function.starts_with("quantized");
    let admits = |from: &Type| {
        converts(from, element) && !(is_contraction && element.complex_part().is_some() && from.differs(element))
    };
    if !casts {
        cx.same_element(ELEMENT, computed.iter().chain([output]))?;
    } else if let Some(input) = computed.iter().find(|input| !admits(input.element())) {
        let message =
            format!("{} cannot convert the {} of {input} to the {element} of {output}", op.name, input.element());
        return cx.fail(ELEMENT, input.at(), message);
    }
    let (Some((classes, name)), Some(class)) = (domain(function, layout), class(element)) else { return Some(()) };
    cx.require(OPERANDS, output.ty.rank().is_some(), output.at(), || format!("{output} must have a rank"))?;
    // LLVM 19 computes with whatever the ops of `arith` take.
    let is_old_latitude = class == Class::Index || class == Class::Float && function.ends_with("_unsigned");
    let is_defined = classes.contains(&class) || is_old_latitude && cx.release() == Some(19);
    cx.require(ELEMENT, is_defined, output.at(), || format!("`{function}` is defined on {name}, not on {element}"))
}

fn fill(value: &Value, output: &Value, cx: &mut Cx<'_>) -> Option<()> {
    let is_scalar = value.ty.container().is_none_or(|container| container == ir::Container::Vector);
    cx.require(OPERANDS, is_scalar, value.at(), || {
        format!("linalg.fill takes one element, but {value} is {}", value.ty)
    })?;
    if !value.ty.differs(output.element()) || cx.release() == Some(19) && converts(&value.ty, output.element()) {
        return Some(());
    }
    cx.require_type(ELEMENT, value, output.element(), &format!("the elements of {output} are"));
    cx.offer(cx.cast_fix(value, output.element()).filter(|_| value.ty.shaped().is_none()));
    None
}

/// The inputs are the least value, the greatest and the seed.
fn fill_randomly(inputs: &[Value], output: &Value, cx: &mut Cx<'_>) -> Option<()> {
    let double = Type::named("f64")?;
    for (input, element) in inputs.iter().zip([&double, &double, &Type::int(32)]) {
        cx.require(ELEMENT, !input.element().differs(element), input.at(), || {
            format!("{input} must be {element}, not {}", input.element())
        })?;
    }
    cx.require(ELEMENT, converts(&double, output.element()), output.at(), || {
        format!("the f64 of a random number does not convert to {}", output.element())
    })
}
