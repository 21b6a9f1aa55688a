//! Pointers into any memory space.

use ir::{Attr, Structure, Type};
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, Value};

use crate::shared::atomics::{LOAD_ORDERINGS, STORE_ORDERINGS, require_ordering};
use crate::shared::memrefs;

rules::constraints! {
    /// An alignment is a power of 2.
    ALIGNMENT = "ptr/alignment", Error;
    /// An atomic access has an ordering that suits it, and an alignment.
    ORDERING = "ptr/atomic-ordering", Error;
    /// A cast goes between a pointer and something else that points into the same memory space.
    CAST = "ptr/cast", Error;
    /// Pointers, their offsets and their differences have one shape, where they have any.
    SHAPE = "ptr/shape", Error;
    /// Metadata is that of the type which it describes.
    METADATA = "ptr/metadata", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_syntax(&["ptr"], |r| one_parameter(r, "memorySpace"));
    dialect.type_syntax(&["ptr_metadata"], |r| one_parameter(r, "type"));
    dialect.amend(&["load", "store", "gather", "scatter", "masked_load", "masked_store"], |def| {
        let alignments = def.attributes.iter_mut().filter(|attribute| attribute.name == "alignment");
        alignments.for_each(|alignment| alignment.syntax = ods::AttrSyntax::Untyped("i64".into()));
    });
    dialect.rule(&["load"], |op, cx| {
        require_alignment(op, cx).and_then(|()| require_ordering(op, cx, ORDERING, LOAD_ORDERINGS))
    });
    dialect.rule(&["store"], |op, cx| {
        require_alignment(op, cx).and_then(|()| require_ordering(op, cx, ORDERING, STORE_ORDERINGS))
    });
    dialect.rule(&["gather", "scatter", "masked_load", "masked_store"], require_alignment);
    dialect.rule(&["to_ptr"], |op, cx| cast(cx, op.result()?, op.operand("ptr")?));
    dialect.rule(&["from_ptr"], |op, cx| {
        cast(cx, op.operand("ptr")?, op.result()?)?;
        cx.require_type(METADATA, op.operand("metadata")?, &metadata_of(op.result()?)?, "the result needs")
    });
    dialect.rule(&["get_metadata"], |op, cx| {
        cx.result_type(METADATA, 0, &metadata_of(op.operand("ptr")?)?);
        Some(())
    });
    dialect.rule(&["ptr_add"], add);
    dialect.rule(&["ptr_diff"], |op, cx| {
        let (pointers, result) = (&op.operand("lhs")?.ty, op.result()?);
        let expected = pointers.with_element(result.element().clone());
        cx.result_type(SHAPE, 0, &expected);
        Some(())
    });
}

fn one_parameter(r: &mut Reader<'_>, name: &str) -> Read<Structure> {
    r.expect("<")?;
    let value = r.attr()?;
    r.expect(">").map(|()| [(name, value)].into())
}

fn require_alignment(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // The generic form may write 0 for none.
    let Some(alignment) = op.int("alignment").filter(|alignment| *alignment != 0) else { return Some(()) };
    let fits = u64::try_from(alignment).is_ok_and(u64::is_power_of_two);
    require!(cx, ALIGNMENT, fits, op.attr_span("alignment"), "the alignment must be a power of 2, not {alignment}")
}

fn metadata_of(value: &Value) -> Option<Type> {
    let described = Some(value.ty.clone()).filter(|ty| !ty.is_unknown())?;
    Some(Structure::from([("type", Attr::Type(described))]).named("ptr.ptr_metadata"))
}

fn cast(cx: &mut Cx<'_>, pointer: &Value, other: &Value) -> Option<()> {
    require!(cx, CAST, !other.ty.is_named("ptr.ptr"), other.at(), "{other} is a pointer already")?;
    let space = pointer.ty.parameter("memorySpace")?;
    other.ty.shaped()?;
    let fits = Attr::same_optional(Some(space), memrefs::memory_space(&other.ty))?;
    require!(cx, CAST, fits, other.at(), "{} is not in the memory space {space}", other.ty)
}

fn add(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (base, offset) = (op.operand("base")?, op.operand("offset")?);
    let like_offsets = offset.ty.with_element(base.element().clone());
    if base.ty.shaped().is_some() && offset.ty.shaped().is_some() {
        cx.require_type(SHAPE, base, &like_offsets, "the offsets call for")?;
    }
    cx.result_type(SHAPE, 0, if offset.ty.shaped().is_some() { &like_offsets } else { &base.ty });
    Some(())
}
