//! `ttg`: layouts, shared memory and groups of warps.

mod local;
mod views;
mod warps;

use ir::Attr;
use reader::{Behaviour, DialectSpec, Read, Reader};
use rules::{Cx, Op};

use crate::shared::{axes, operands};
use crate::types::memdesc;
use crate::{layout, release, tensors};

pub const DIALECT: DialectSpec = DialectSpec { name: "ttg", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// Each byte gives two floats, so the result is twice as long on `axis`.
    UNPACKED = "ttg.fp4_to_fp/shape", Error;
}

fn install(dialect: &mut Behaviour) {
    release::install(dialect);
    let of_layouts = [layout::checks::CONSTRAINTS, layout::faults::CONSTRAINTS, tensors::CONSTRAINTS];
    dialect.constraints(&[CONSTRAINTS, memdesc::CONSTRAINTS, &of_layouts.concat()].concat());
    layout::syntax::install(dialect, "ttg.");
    dialect.guest_rule(layout::checks::guest_rule);
    dialect.type_syntax(&["memdesc"], memdesc::read);
    dialect.type_fault(memdesc::fault);
    dialect.syntax(&["barrier"], barrier);
    dialect.rule(&["fp4_to_fp"], fp4_to_fp);
    local::install(dialect);
    views::install(dialect);
    warps::install(dialect);
}

/// `local|global_read`
fn barrier(r: &mut Reader<'_>) -> Read<()> {
    let (start, spaces) = (r.here(), &r.def()?.attributes[0]);
    loop {
        if !spaces.cases.iter().any(|(case, _)| r.eat(case)) {
            return r.expected("an address space, such as `local`");
        }
        if !r.eat("|") {
            break;
        }
    }
    r.set_attr(&spaces.name, Attr::Keyword(r.text_since(start).into()), start);
    r.attr_dict()
}

fn fp4_to_fp(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let mut shape = operands::named_shape(op.operand("src")?)?;
    let axis = axes::axis(cx, UNPACKED, op.int("axis")?, shape.len(), op.attr_span("axis"), "`axis`")?;
    shape[axis] = &shape[axis] * 2;
    cx.result_shape(UNPACKED, 0, shape);
    Some(())
}
