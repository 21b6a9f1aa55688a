//! The spellings that the GPU dialect leaves to C++.

use ir::{Attr, Structure, Type};
use ods::{Element, Target};
use reader::{Behaviour, Read, Reader};
use rules::{Value, Written};
use upstream_dialects::func::syntax::head;
use upstream_dialects::shared::clauses::arrow_results;

use crate::shared::signatures::{flag, symbol_clause};

/// Where the text does not say how many of the region's arguments are in workgroup memory, an attribute does.
pub const WORKGROUP_COUNT: &str = "workgroup_attributions";

pub fn install(dialect: &mut Behaviour) {
    let handles = ["async.token", "sparse.dntensor_handle", "sparse.spmat_handle", "sparse.spgemmop_handle"];
    dialect.type_syntax(&handles, |_| Ok(Structure::default()));
    dialect.syntax(&["func"], function);
    dialect.syntax(&["launch"], launch);
    dialect.syntax(&["warp_execute_on_lane_0"], on_first_lane);
    dialect.directive("AsyncDependencies", |r, _| dependencies(r));
    dialect.directive("AllReduceOperation", reduction);
    dialect.directive("LaunchDimType", size_type);
    dialect.directive("LaunchFuncOperands", kernel_operands);
    dialect.directive("OffloadingHandler", offloading_handler);
}

/// `async [%token, ...]`, each part optional.
fn dependencies(r: &mut Reader<'_>) -> Read<()> {
    let token = Written::from(Structure::default().named("gpu.async.token"));
    let result = r.eat("async").then(|| token.clone());
    if let Some(slot) = r.def()?.result_slot("asyncToken") {
        r.add_types(Target::Result(slot), result);
    }
    let awaited = if r.at("[") { r.delimited("[", "]", Reader::operand)? } else { Vec::new() };
    r.add_operands("asyncDependencies", awaited.into_iter().map(|value| value.typed(&token)))
}

fn reduction(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    if let Some(operation) = r.word() {
        r.set_attr("op", Attr::Keyword(operation.into()), start);
    }
    Ok(())
}

/// An optional `: type`, of all the sizes of a launch.
fn size_type(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let ty = if r.eat(":") { r.ty()? } else { Type::index().into() };
    for (slot, def) in r.def()?.operands.iter().enumerate() {
        let is_written = r.op().operands.iter().any(|operand| usize::from(operand.slot) == slot);
        if is_written && def.name.ends_with(['X', 'Y', 'Z']) {
            r.add_types(Target::Operand(slot), [ty.clone()]);
        }
    }
    Ok(())
}

/// An optional `args(%x : type, ...)`
fn kernel_operands(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let arguments = argument_clause(r, "args")?;
    r.add_operands("kernelOperands", arguments)
}

fn argument_clause(r: &mut Reader<'_>, keyword: &str) -> Read<Vec<Value>> {
    if r.eat(keyword) { r.delimited("(", ")", |r| Ok(r.argument()?.0)) } else { Ok(Vec::new()) }
}

fn offloading_handler(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if r.eat("<") {
        r.attr()?;
        r.expect(">")?;
    }
    Ok(())
}

/// `workgroup(%x : type) private(%y : type)`, each optional.
fn attributions(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    let start = r.here();
    let mut buffers = argument_clause(r, "workgroup")?;
    r.set_attr(WORKGROUP_COUNT, Attr::i64(buffers.len() as i64), start);
    buffers.extend(argument_clause(r, "private")?);
    Ok(buffers)
}

/// `@name(%x: type) -> type attributions kernel attributes {...} { body }`
fn function(r: &mut Reader<'_>) -> Read<()> {
    let arguments = head(r)?;
    let buffers = attributions(r)?;
    flag(r, "kernel", "gpu.kernel");
    r.attr_dict_with_keyword()?;
    r.region([arguments, buffers].concat())
}

/// `(%x, %y, %z) in (%size_x = %a, %size_y = %b, %size_z = %c)`, as the ids and the sizes that the body sees.
fn extent(r: &mut Reader<'_>, prefix: &str) -> Read<[Vec<Value>; 2]> {
    let start = r.here();
    let ids = r.delimited("(", ")", Reader::operand)?;
    r.expect("in")?;
    let (sizes, operands) = r.assignments()?;
    if sizes.len() != 3 {
        return r.fault(r.since(start), "a launch has three sizes, for x, y and z");
    }
    // The compiler does not count them.
    if ids.len() != 3 {
        return Err(reader::Stop::Unknown);
    }
    for (axis, operand) in ["X", "Y", "Z"].into_iter().zip(operands) {
        r.add_operands(&format!("{prefix}Size{axis}"), [operand])?;
    }
    let index = Written::from(Type::index());
    Ok([ids, sizes].map(|values| values.into_iter().map(|value| value.typed(&index)).collect()))
}

/// `async [%token] clusters extent blocks extent threads extent clauses attributions { body } {attributes}`
fn launch(r: &mut Reader<'_>) -> Read<()> {
    dependencies(r)?;
    if r.eat("<") {
        let stream = r.argument()?.0;
        r.add_operands("asyncObject", [stream])?;
        r.expect(">")?;
    }
    let clusters = if r.eat("clusters") { extent(r, "cluster")?.concat() } else { Vec::new() };
    r.expect("blocks")?;
    let [blocks, grid_sizes] = extent(r, "grid")?;
    r.expect("threads")?;
    let [threads, block_sizes] = extent(r, "block")?;
    if r.eat("dynamic_shared_memory_size") {
        let size = r.operand()?;
        r.add_operands("dynamicSharedMemorySize", [size])?;
    }
    symbol_clause(r, "module")?;
    symbol_clause(r, "function")?;
    flag(r, "cooperative", "cooperative");
    let buffers = attributions(r)?;
    r.region([blocks, threads, grid_sizes, block_sizes, clusters, buffers].concat())?;
    r.attr_dict()
}

/// `(%lane)[32] args(%x, %y : types) -> (types) { body } {attributes}`
fn on_first_lane(r: &mut Reader<'_>) -> Read<()> {
    r.expect("(")?;
    let lane = r.operand()?;
    r.add_operands("laneid", [lane])?;
    r.expect(")")?;
    r.expect("[")?;
    let (start, size) = (r.here(), r.int()?);
    r.set_attr("warp_size", Attr::i64(size), start);
    r.expect("]")?;
    if r.eat("args") {
        r.expect("(")?;
        let operands = r.operands()?;
        r.expect(":")?;
        let types = r.types()?;
        r.add_operands("args", r.with_types(operands, &types)?)?;
        r.expect(")")?;
    }
    arrow_results(r)?;
    r.region(Vec::new())?;
    r.attr_dict()
}
