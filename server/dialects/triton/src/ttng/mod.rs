//! `ttng`: NVIDIA's matrix units, tensor memory, bulk copies and barriers.

mod syntax;

use ir::Type;
use ods::{OpDef, Predicate};
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op, Value, counted};

use crate::products::{self, Factor};
use crate::release::{self, in_release};
use crate::shared::operands;
use crate::types::descriptor;
use crate::types::memdesc::require_mutable;
use crate::{layout, tensors};

pub const DIALECT: DialectSpec = DialectSpec { name: "ttng", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A product takes `[M, K]` and `[K, N]`, and adds to `[M, N]`.
    PRODUCT = "ttng.warp_group_dot/shape", Error;
    /// A tensor has the shape and the element type of the tensor memory that it is loaded from or stored to.
    CONTENTS = "ttng.tmem_load/contents", Warning;
    /// A barrier is a list of `i64`.
    BARRIER = "ttng.init_barrier/type", Warning;
    /// A bulk copy has a coordinate for each axis of the descriptor, and a buffer for the elements of one block.
    COPY = "ttng.async_tma_copy_global_to_local/block", Warning;
}

fn install(dialect: &mut Behaviour) {
    release::install(dialect);
    dialect.constraints(CONSTRAINTS);
    layout::syntax::install(dialect, "ttng.");
    dialect.type_syntax(&["tensordesc_im2col"], descriptor::read);
    dialect.directive("Token", syntax::token);
    dialect.directive("BarriersAndPreds", syntax::barriers);
    dialect.directive("PassedThrough", syntax::passed_through);
    dialect.amend(&["warp_group_dot_wait"], |def| {
        def.adopt_format("$inputs attr-dict `:` custom<PassedThrough>(type($inputs), type($outputs))");
    });
    for name in dialect.ops_where(|def| def.operand_slot("desc").is_some()) {
        dialect.amend(&[&name], admit_pointers);
    }
    dialect.rule(&["warp_group_dot"], |op, cx| products::into_result(op, cx, PRODUCT));
    dialect.macs(&["warp_group_dot"], products::macs);
    dialect.rule(&["tc_gen5_mma"], product_in_memory);
    dialect.macs(&["tc_gen5_mma"], |op| Some(op.operand("d")?.element_count() * op.operand("a")?.shape()?.pop()?));
    dialect.rule(&["tmem_load"], |op, cx| contents(op, cx, op.operand("src")?));
    dialect.rule(&["tmem_alloc"], |op, cx| contents(op, cx, op.operand("src")?));
    dialect.rule(&["tmem_store"], store);
    let on_barriers = ["init_barrier", "inval_barrier", "barrier_expect", "wait_barrier", "arrive_barrier"];
    dialect.rule(&on_barriers, |op, cx| barrier(cx, op.operand("alloc")?));
    dialect.rule(&["async_tma_copy_global_to_local", "async_tma_copy_local_to_global", "async_tma_reduce"], copy);
}

/// Older releases pass a descriptor as a pointer to it.
fn admit_pointers(def: &mut OpDef) {
    for operand in def.operands.iter_mut().filter(|operand| operand.name == "desc") {
        let either = vec![Predicate::clone(&operand.predicate), Predicate::Named("tt.ptr".into())];
        operand.predicate = Predicate::Any(either).into();
    }
}

fn product_in_memory(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // Forks give each block of a pair only its half of the right factor.
    (!op.flag("two_ctas")).then_some(())?;
    let shape = products::shape(cx, PRODUCT, &Factor::of(op.operand("a")?)?, &Factor::of(op.operand("b")?)?)?;
    operands::require_shape(cx, PRODUCT, op.operand("d"), &shape)
}

fn contents(op: &Op<'_>, cx: &mut Cx<'_>, source: &Value) -> Option<()> {
    op.result()?.rank()?;
    tensors::give(op, cx, CONTENTS, 0, (&operands::named_shape(source)?, source.element()));
    Some(())
}

fn store(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let both @ [memory, _] = [op.operand("dst").filter(|own| own.rank().is_some())?, op.operand("src")?];
    require_mutable(cx, memory)?;
    cx.same_shape(CONTENTS, both)?;
    cx.same_element(CONTENTS, both)
}

fn barrier(cx: &mut Cx<'_>, memory: &Value) -> Option<()> {
    let fits = memory.rank().is_none_or(|rank| rank == 1 && !memory.element().differs(&Type::int(64)));
    cx.require(BARRIER, fits, memory.at(), || in_release(format!("a barrier is a list of i64, not {}", memory.ty)))
}

fn copy(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(arrival) = op.operand("barrier") {
        barrier(cx, arrival)?;
        require_mutable(cx, op.operand("result")?)?;
    }
    let block = op.operand("desc").filter(|own| own.ty.is_named("tt.tensordesc"))?;
    let (memory, rank, count) =
        (op.operand("src").or(op.operand("result"))?, block.rank()?, op.operands_of("coord").len());
    cx.require(COPY, count == rank, op.span, || {
        in_release(format!("{block} has rank {rank}, but is given {}", counted(count, "coordinate")))
    })?;
    let what = || format!("the element counts of the block of {block} and of {memory}");
    cx.same_size(COPY, &block.element_count(), &memory.element_count(), memory.at(), what).map(drop)
}
