//! Groups of warps that run different code.

use ir::{Attr, Scalar, Type};
use ods::{Arity, ValueDef};
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, counted};

rules::constraints! {
    /// Each partition takes the captured values, and has a number of warps that is a power of two.
    PARTITIONS = "ttg.warp_specialize/partitions", Error;
    /// The default region yields the results.
    YIELD = "ttg.warp_specialize/yield", Error;
}

const COUNTS: &str = "partitionNumWarps";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    // The custom form does not write the op that holds the partitions and takes the captures.
    dialect.amend(&["warp_specialize"], |def| {
        def.operands = vec![ValueDef { name: "captures".into(), arity: Arity::Variadic, ..ValueDef::default() }];
        // The compiler drops those of another kind as it reads them.
        def.attributes.iter_mut().filter(|own| own.optional).for_each(|own| own.predicate = Default::default());
        def.regions.iter_mut().skip(1).for_each(|region| (region.variadic, region.blocks) = (true, None));
    });
    dialect.amend(&["warp_return"], |def| def.parents.push("ttg.warp_specialize".into()));
    dialect.syntax(&["warp_specialize"], syntax);
    dialect.rule(&["warp_specialize"], specialize);
    dialect.on_region(&["warp_specialize"], |op, region, _| {
        let warps = *op.ints(COUNTS).filter(|_| !op.is_generic)?.get(region.checked_sub(1)?)?;
        Some(Attr::Dictionary([("ttg.num-warps".into(), Attr::i64(warps))].into()))
    });
}

/// `(%x) attributes {...} default {...} partition0(%a: i32) num_warps(4) {...} : (i32) -> ()`
fn syntax(r: &mut Reader<'_>) -> Read<()> {
    let captures = r.delimited("(", ")", Reader::operand)?;
    r.attr_dict_with_keyword()?;
    r.expect("default")?;
    r.region(Vec::new())?;
    let mut counts = Vec::new();
    while r.eat(&format!("partition{}", counts.len())) {
        let arguments = r.delimited("(", ")", |r| Ok(r.argument()?.0))?;
        r.expect("num_warps")?;
        r.expect("(")?;
        counts.push(Scalar::Int(r.int()?));
        r.expect(")")?;
        r.isolated_region(arguments)?;
    }
    r.expect(":")?;
    let start = r.here();
    r.set_attr(COUNTS, Attr::DenseArray(Type::int(32), counts.into()), start);
    let (inputs, results) = r.function_type()?;
    r.add_operands("captures", r.with_types(captures, &inputs)?)?;
    r.add_results(results);
    Ok(())
}

fn specialize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let counts = op.ints(COUNTS)?;
    if let Some(starts) = op.ints("warpGroupStartIds").filter(|starts| starts.len() != counts.len()) {
        let message =
            format!("there are {} for {}", counted(starts.len(), "start"), counted(counts.len(), "partition"));
        return cx.fail(PARTITIONS, op.attr_span("warpGroupStartIds"), message);
    }
    for (partition, warps) in op.regions.iter().skip(1).zip(counts).filter(|_| !op.is_generic) {
        cx.require(PARTITIONS, warps.count_ones() == 1, partition.span, || {
            format!("the warps of a partition are a power of two, not {warps}")
        })?;
        if partition.block_count.is_some() {
            cx.require_passes(PARTITIONS, &op.operands, op.span, &partition.args, "the partition")?;
        }
    }
    for exit in op.region(0)?.exits.iter().filter(|exit| exit.name == "ttg.warp_yield") {
        cx.require_passes(YIELD, exit.operands.as_ref()?, exit.span, &op.results, "the op")?;
    }
    Some(())
}
