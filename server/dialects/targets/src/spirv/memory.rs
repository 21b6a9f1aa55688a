//! Variables, and the ops that reach them through pointers.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::types::{ARRAY, Composite, POINTER, component, is_unread, is_vector, pointee, pointer, storage_class};
use super::{flags, has_flag};
use crate::shared::definitions::rule_where;
use crate::shared::symbols;

rules::constraints! {
    /// A pointer points to the type that is loaded, stored or updated through it.
    POINTEE = "spirv/pointee", Error;
    /// An access has an alignment just if it is `Aligned`, and only flags that suit its direction.
    ACCESS = "spirv/memory-access", Error;
    /// Each index of a chain leads into a composite, a constant one into a struct, and the result points to what they reach.
    CHAIN = "spirv/access-chain", Error;
    /// A variable of a function lives in `Function`, starts as a constant or a global, and has no decoration of a global.
    VARIABLE = "spirv.Variable/declaration", Error;
    /// A global is a pointer into neither `Function` nor `Generic`, and its address has its type.
    GLOBAL = "spirv.GlobalVariable/declaration", Error;
    /// Memory semantics have at most one of `Acquire`, `Release`, `AcquireRelease` and `SequentiallyConsistent`.
    SEMANTICS = "spirv/memory-semantics", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["Load", "Store"], transfer);
    dialect.rule(&["CopyMemory"], copy);
    dialect.rule(&["INTEL.SubgroupBlockRead", "INTEL.SubgroupBlockWrite"], block_transfer);
    dialect.rule(&["KHR.CooperativeMatrixLoad", "KHR.CooperativeMatrixStore"], matrix_transfer);
    dialect.rule(&["AccessChain", "PtrAccessChain", "InBoundsPtrAccessChain"], chain);
    dialect.rule(&["Variable"], variable);
    dialect.rule(&["GlobalVariable"], global);
    dialect.rule(&["mlir.addressof"], address);
    dialect.rule(&["EXT.EmitMeshTasks"], mesh_tasks);
    dialect.rule(&["ControlBarrier", "MemoryBarrier"], |op, cx| ordering(op, cx, "memory_semantics"));
    let is_update = |def: &ods::OpDef| def.attribute("semantics").is_some() && !def.name.contains("Exchange");
    rule_where(dialect, is_update, |op, cx| ordering(op, cx, "semantics"));
}

fn alignment(op: &Op<'_>, cx: &mut Cx<'_>, access: &str, alignment: &str) -> Option<()> {
    let (is_aligned, is_given) = (has_flag(op, access, "Aligned"), op.written(alignment).is_some());
    cx.require(ACCESS, !is_aligned || is_given, op.attr_span(access), || {
        "an Aligned access needs its alignment".to_owned()
    })?;
    cx.require(ACCESS, is_aligned || !is_given, op.attr_span(alignment), || {
        "only an Aligned access has an alignment".to_owned()
    })
}

fn moved<'o>(op: &'o Op<'_>) -> Option<(&'o Value, &'o Value)> {
    Some((op.operands.first()?, op.operands.get(1).or(op.result())?))
}

fn transfer(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    alignment(op, cx, "memory_access", "alignment")?;
    let (address, value) = moved(op)?;
    cx.require_type(POINTEE, value, pointee(&address.ty)?, &format!("{address} points to"))
}

fn block_transfer(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (address, value) = moved(op)?;
    let held = pointee(&address.ty)?;
    cx.require(POINTEE, !value.element().differs(held), value.at(), || {
        format!("{address} points to {held}, but {value} is {}", value.ty)
    })
}

fn copy(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    alignment(op, cx, "memory_access", "alignment")?;
    alignment(op, cx, "source_memory_access", "source_alignment")?;
    let (target, source) = moved(op)?;
    let (to, from) = (pointee(&target.ty)?, pointee(&source.ty)?);
    cx.require(POINTEE, !to.differs(from), source.at(), || format!("{target} points to {to}, but {source} to {from}"))
}

fn matrix_transfer(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let barred = if op.results.is_empty() { "MakePointerVisible" } else { "MakePointerAvailable" };
    cx.require(ACCESS, !has_flag(op, "memory_operand", barred), op.attr_span("memory_operand"), || {
        format!("{} takes no {barred}", op.name)
    })?;
    if op.written("memory_operand").is_some() {
        alignment(op, cx, "memory_operand", "alignment")?;
    }
    let address = op.operands.first()?;
    let held = pointee(&address.ty).filter(|held| !held.is_unknown())?;
    cx.require(POINTEE, held.bit_width().is_some() || is_vector(held), address.at(), || {
        format!("{address} must point to a number or a vector, not to {held}")
    })
}

/// The member of `ty` that an index leads to.
fn step<'t>(cx: &mut Cx<'_>, ty: &'t Type, index: &Value) -> Option<&'t Type> {
    (!is_unread(ty)).then_some(())?;
    match Composite::of(ty) {
        Some(Composite::Uniform(member, _)) => Some(member),
        Some(members) => {
            cx.require(CHAIN, index.producer()? == "spirv.Constant", index.span, || {
                format!("{index} leads into a struct, so it must be a spirv.Constant")
            })?;
            let number = index.constant()?.as_int()?;
            members.member(number).or_else(|| cx.fail(CHAIN, index.span, format!("{ty} has no member {number}")))
        }
        None => cx.fail(CHAIN, index.span, format!("{index} leads into {ty}, which has no members")),
    }
}

fn chain(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let base = &op.operand("base_ptr")?.ty;
    let reached = op.operands_of("indices").iter().try_fold(pointee(base)?, |ty, index| step(cx, ty, index))?;
    cx.result_type(CHAIN, 0, &pointer(reached, storage_class(base)?));
    Some(())
}

fn variable(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    for class in [op.case("storage_class")?, storage_class(&result.ty)?] {
        cx.require(VARIABLE, class == "Function", result.at(), || {
            format!("a variable of a function lives in Function: for {class}, use spirv.GlobalVariable")
        })?;
    }
    if let Some(decoration) = ["descriptor_set", "binding", "built_in"].into_iter().find_map(|name| op.written(name)) {
        return cx.fail(VARIABLE, decoration.span, format!("only a spirv.GlobalVariable has `{}`", decoration.name));
    }
    let held = pointee(&result.ty)?;
    if storage_class(if held.is_named(ARRAY) { component(held) } else { held }) == Some("PhysicalStorageBuffer") {
        cx.require(
            VARIABLE,
            op.written("aliased_pointer").is_some() != op.written("restrict_pointer").is_some(),
            op.span,
            || "a pointer into PhysicalStorageBuffer needs either `aliased_pointer` or `restrict_pointer`".to_owned(),
        )?;
    }
    let initial = op.operand("initializer")?;
    let is_fixed = ["spirv.Constant", "spirv.mlir.referenceof", "spirv.mlir.addressof"].contains(&initial.producer()?);
    cx.require(VARIABLE, is_fixed, initial.span, || format!("{initial} must be a constant or the address of a global"))
}

fn global(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (ty, at) = (op.type_attr("type").filter(|ty| !is_unread(ty))?, op.attr_span("type"));
    cx.require(GLOBAL, ty.is_named(POINTER), at, || format!("a global is a !spirv.ptr, not {ty}"))?;
    let class = storage_class(ty)?;
    cx.require(GLOBAL, !["Function", "Generic"].contains(&class), at, || format!("a global cannot live in {class}"))?;
    let sources = ["spirv.SpecConstant", "spirv.SpecConstantComposite", "spirv.EXT.SpecConstantCompositeReplicate"];
    symbols::named_by(op, cx, GLOBAL, "initializer", &sources).map(drop)
}

fn address(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let global = symbols::named_by(op, cx, GLOBAL, "variable", &["spirv.GlobalVariable"])?;
    cx.result_type(GLOBAL, 0, global.ty.as_ref()?);
    Some(())
}

fn mesh_tasks(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let payload = op.operand("payload")?;
    let class = storage_class(&payload.ty)?;
    cx.require(POINTEE, class == "TaskPayloadWorkgroupEXT", payload.at(), || {
        format!("a payload lives in TaskPayloadWorkgroupEXT, not in {class}")
    })
}

fn ordering(op: &Op<'_>, cx: &mut Cx<'_>, attribute: &str) -> Option<()> {
    let orders = ["Acquire", "Release", "AcquireRelease", "SequentiallyConsistent"];
    let given: Vec<_> = orders.into_iter().filter(|order| flags(op, attribute).any(|flag| flag == *order)).collect();
    cx.require(SEMANTICS, given.len() <= 1, op.attr_span(attribute), || {
        format!("{} exclude each other", given.join(" and "))
    })
}
