//! Functions, globals, classes and variables.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::types::{ARRAY, LVALUE, held, is_pointer_wide, is_supported, lvalue};
use crate::shared::symbols;

rules::constraints! {
    /// A function takes no lvalue, and returns at most one value, which is no array.
    FUNCTION = "emitc.func/signature", Error;
    /// A function returns what its signature says.
    RETURN = "emitc.return/signature", Error;
    /// A call or a declaration names an `emitc.func`, and a call passes and takes the types of its signature.
    CALL = "emitc.call/signature", Error;
    /// A constant, a variable or a global starts as an opaque attribute, or as a value of its own type.
    INITIAL_VALUE = "emitc/initial-value", Error;
    /// A global has a type that C has, and is not both `static` and `extern`.
    GLOBAL = "emitc.global/declaration", Error;
    /// The op names a global or a field, and has its type.
    USE = "emitc/symbol-use", Error;
    /// Fields stand in a class, and so do their uses.
    FIELD = "emitc.field/class", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["func"], function);
    dialect.rule(&["call"], |op, cx| symbols::call(op, cx, CALL, "emitc.func"));
    dialect.rule(&["declare_func"], |op, cx| symbols::named_by(op, cx, CALL, "sym_name", &["emitc.func"]).map(drop));
    dialect.rule(&["constant", "variable"], initialized);
    dialect.rule(&["global"], global);
    dialect.rule(&["get_global"], get_global);
    dialect.rule(&["field"], field);
    dialect.rule(&["get_field"], get_field);
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, results) = op.signature()?;
    if let Some(input) = inputs.iter().find(|input| input.ty.is_named(LVALUE)) {
        return cx.fail(FUNCTION, input.at(), "a function cannot take an lvalue");
    }
    match &results[..] {
        [_, second, ..] => {
            return cx.fail(
                FUNCTION,
                second.at(),
                format!("a function of C cannot return {}", counted(results.len(), "value")),
            );
        }
        [only] if only.ty.is_named(ARRAY) => {
            return cx.fail(FUNCTION, only.at(), "a function of C cannot return an array");
        }
        _ => {}
    }
    symbols::entry_block(op, cx, FUNCTION)?;
    symbols::returns(op, cx, RETURN, &["emitc.return"], &results)
}

fn initialized(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (value, at, result) = (op.attr("value")?, op.attr_span("value"), op.result()?);
    if value.named("emitc.opaque").is_some() {
        let is_empty = op.name == "emitc.constant" && value.field("value")?.as_str()?.is_empty();
        return cx.require(INITIAL_VALUE, !is_empty, at, || "a constant cannot be empty".to_owned());
    }
    cx.require(INITIAL_VALUE, value.as_str().is_none(), at, || "write text as #emitc.opaque<\"...\">".to_owned())?;
    let (own, declared) = (value.ty()?, held(&result.ty).unwrap_or(&result.ty));
    let is_size = is_pointer_wide(declared) && own.is_index();
    cx.require(INITIAL_VALUE, is_size || !own.differs(declared), at, || {
        format!("the value is {own}, but the result is {}", result.ty)
    })?;
    if op.name == "emitc.constant" && !is_size {
        cx.result_constant(0, value);
    }
    Some(())
}

fn global(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ty = op.type_attr("type")?;
    cx.require(GLOBAL, is_supported(ty) != Some(false), op.attr_span("type"), || format!("C has no type for {ty}"))?;
    cx.require(GLOBAL, !(op.flag("static_specifier") && op.flag("extern_specifier")), op.span, || {
        "a global cannot be both `static` and `extern`".to_owned()
    })?;
    let value =
        op.attr("initial_value").filter(|value| value.named("emitc.opaque").is_none() && **value != Attr::Opaque)?;
    let fits = match value {
        Attr::Elements(elements) => {
            let tensor = Type::tensor(ty.sizes().into_iter().flatten().copied(), ty.element().clone());
            ty.is_named(ARRAY) && !elements.ty.differs(&tensor)
        }
        Attr::Int(_, own) | Attr::Float(_, own) => !own.differs(ty),
        _ => false,
    };
    cx.require(INITIAL_VALUE, fits || ty.is_unknown(), op.attr_span("initial_value"), || {
        format!("this is no value of {ty}")
    })
}

fn get_global(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let global = symbols::named_by(op, cx, USE, "name", &["emitc.global"])?;
    let ty = global.ty.as_ref().filter(|ty| !ty.is_unknown())?;
    cx.result_type(USE, 0, &if ty.is_named(ARRAY) { ty.clone() } else { lvalue(ty) });
    Some(())
}

fn field(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ty = op.type_attr("type")?;
    cx.require(GLOBAL, is_supported(ty) != Some(false), op.attr_span("type"), || format!("C has no type for {ty}"))?;
    cx.require(FIELD, cx.parent().name == "emitc.class", op.span, || {
        "a field stands directly in emitc.class".to_owned()
    })
}

fn get_field(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let field = symbols::named_by(op, cx, USE, "field_name", &["emitc.field"])?;
    cx.result_type(USE, 0, field.ty.as_ref()?);
    Some(())
}
