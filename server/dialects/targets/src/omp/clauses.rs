//! Reads the clauses of OpenMP.

use ir::{Attr, Type};
use ods::{Element, Target};
use reader::{Behaviour, Read, Reader};
use rules::Value;

use crate::shared::syntax::{
    add_to_argument, attribute, bare_case, flag, one_of, symbol_reference, type_attribute, typed_operand,
    typed_operands,
};

/// The clauses that give a region its arguments, in the order of those, each with the prefix of its operands' name.
const BINDING_CLAUSES: [(&str, &str); 9] = [
    ("has_device_addr", "has_device_addr"),
    ("host_eval", "host_eval"),
    ("in_reduction", "in_reduction"),
    ("map_entries", "map"),
    ("private", "private"),
    ("reduction", "reduction"),
    ("task_reduction", "task_reduction"),
    ("use_device_addr", "use_device_addr"),
    ("use_device_ptr", "use_device_ptr"),
];

pub(super) fn install(dialect: &mut Behaviour) {
    for name in [
        "InReductionPrivateReductionRegion",
        "InReductionPrivateRegion",
        "PrivateReductionRegion",
        "PrivateRegion",
        "TargetOpRegion",
        "TaskReductionRegion",
        "UseDeviceAddrUseDevicePtrRegion",
    ] {
        dialect.directive(name, region);
    }
    for name in ["ClauseAttr", "CaptureType"] {
        dialect.directive(name, |r, arguments| bare_case(r, r.target_attr(arguments, 0)?));
    }
    dialect.directive("GrainsizeClause", granularity);
    dialect.directive("NumTasksClause", granularity);
    dialect.directive("SynchronizationHint", |r, _| {
        r.separated(|r| one_of(r, &["none", "uncontended", "contended", "nonspeculative", "speculative"])).map(drop)
    });
    dialect.directive("AllocateAndAllocator", allocations);
    dialect.directive("OrderClause", order);
    dialect.directive("ScheduleClause", schedule);
    dialect.directive("LinearClause", linear);
    dialect.directive("AlignedClause", |r, arguments| each(r, arguments, aligned));
    dialect.directive("Copyprivate", |r, arguments| each(r, arguments, copied));
    dialect.directive("DependVarList", |r, arguments| each(r, arguments, dependence));
    dialect.directive("MapClause", |r, _| attribute(r, "map_type", map_kinds));
    dialect.directive("MembersIndex", |r, _| r.separated(Reader::int_list).map(drop));
    dialect.syntax(&["target_allocmem"], allocation);
}

/// Operands of the directive's first argument, separated by commas.
fn each(r: &mut Reader<'_>, arguments: &[Element], operand: fn(&mut Reader<'_>) -> Read<Value>) -> Read<()> {
    let values = r.separated(operand)?;
    add_to_argument(r, arguments, 0, values)
}

/// `%x : type -> 32 : i64`
fn aligned(r: &mut Reader<'_>) -> Read<Value> {
    let value = typed_operand(r)?;
    r.expect("->")?;
    let start = r.here();
    if r.int()? <= 0 {
        return r.fault(r.since(start), "an alignment is positive");
    }
    if r.eat(":") { r.expect("i64").map(|()| value) } else { Ok(value) }
}

/// `%x -> @copy : type`
fn copied(r: &mut Reader<'_>) -> Read<Value> {
    let value = r.operand()?;
    r.expect("->")?;
    symbol_reference(r)?;
    r.expect(":")?;
    Ok(value.typed(&r.ty()?))
}

/// `taskdependin -> %x : type`
fn dependence(r: &mut Reader<'_>) -> Read<Value> {
    one_of(r, &["taskdependin", "taskdependout", "taskdependinout", "taskdependmutexinoutset", "taskdependinoutset"])?;
    r.expect("->")?;
    typed_operand(r)
}

/// Their words are not the cases of the enum, and the compiler passes over those that it does not know.
fn map_kinds(r: &mut Reader<'_>) -> Read<Attr> {
    r.separated(|r| r.word().map_or_else(|| r.expected("a kind of mapping"), Ok)).map(|_| Attr::Opaque)
}

/// `%allocator : type -> %x : type, ...`
fn allocations(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let allocation = |r: &mut Reader<'_>| {
        let allocator = typed_operand(r)?;
        r.expect("->")?;
        let variable = typed_operand(r)?;
        r.add_operands("allocator_vars", [allocator])?;
        r.add_operands("allocate_vars", [variable])
    };
    r.separated(allocation).map(drop)
}

/// `%x = %step : type, ...`
fn linear(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let pair = |r: &mut Reader<'_>| {
        let variable = r.operand()?;
        r.expect("=")?;
        let step = r.operand()?;
        r.expect(":")?;
        let variable = variable.typed(&r.ty()?);
        r.add_operands("linear_vars", [variable])?;
        r.add_operands("linear_step_vars", [step])
    };
    r.separated(pair).map(drop)
}

/// `strict, %size : type`
fn granularity(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    if !r.at_operand() {
        bare_case(r, r.target_attr(arguments, 0)?)?;
        r.expect(",")?;
    }
    let value = typed_operand(r)?;
    add_to_argument(r, arguments, 1, vec![value])
}

/// `reproducible:concurrent`
fn order(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if r.at("reproducible") || r.at("unconstrained") {
        bare_case(r, "order_mod")?;
        r.expect(":")?;
    }
    bare_case(r, "order")
}

/// `dynamic = %chunk : type, monotonic, simd`
fn schedule(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    bare_case(r, "schedule_kind")?;
    if r.eat("=") {
        let chunk = typed_operand(r)?;
        r.add_operands("schedule_chunk", [chunk])?;
    }
    while r.eat(",") {
        one_of(r, &["none", "monotonic", "nonmonotonic", "simd"])?;
    }
    Ok(())
}

/// The binding clauses that the directive names, and the region that they give arguments.
fn region(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let mut bound = Vec::new();
    for (keyword, prefix) in BINDING_CLAUSES {
        if r.at(keyword) {
            let group = r.def()?.operand_slot(&format!("{prefix}_vars")).map(Target::Operand);
            let Some(group) = group.filter(|group| arguments.contains(&Element::Variable(*group))) else { break };
            r.word();
            bound.extend(bindings(r, group, prefix)?);
        }
    }
    r.region(bound)
}

/// `(mod: task, byref @recipe %x -> %inner [map_idx=0], ... : types) private_barrier`. Returns the inner values.
fn bindings(r: &mut Reader<'_>, group: Target, prefix: &str) -> Read<Vec<Value>> {
    r.expect("(")?;
    if r.eat("mod") {
        r.expect(":")?;
        bare_case(r, "reduction_mod")?;
        r.expect(",")?;
    }
    let (start, name, mut recipes) = (r.here(), format!("{prefix}_syms"), Vec::new());
    let has_recipes = r.def()?.attribute(&name).is_some();
    let pairs = r.separated(|r| {
        r.eat("byref");
        if has_recipes {
            recipes.push(symbol_reference(r)?);
        }
        let outer = r.operand()?;
        r.expect("->")?;
        let inner = r.operand()?;
        r.optional_location()?;
        if r.at("[") {
            r.balanced()?;
        }
        Ok((outer, inner))
    })?;
    if has_recipes {
        r.set_attr(&name, Attr::Array(recipes.into()), start);
    }
    r.expect(":")?;
    let ((outer, inner), types) = (pairs.into_iter().unzip(), r.types()?);
    r.add_to(group, r.with_types(outer, &types)?);
    r.expect(")")?;
    flag(r, "private_barrier", "private_needs_barrier");
    r.with_types(inner, &types)
}

/// `%device : type, allocated (%parameter : type), %size, ...`
fn allocation(r: &mut Reader<'_>) -> Read<()> {
    let device = typed_operand(r)?;
    r.add_operands("device", [device])?;
    r.expect(",")?;
    type_attribute(r, "in_type")?;
    if r.eat("(") {
        let parameters = typed_operands(r)?;
        r.add_operands("typeparams", parameters)?;
        r.expect(")")?;
    }
    if r.eat(",") {
        let sizes = r.operands()?;
        r.add_operands("shape", sizes.into_iter().map(|size| size.typed(&Type::index().into())))?;
    }
    r.attr_dict()
}
