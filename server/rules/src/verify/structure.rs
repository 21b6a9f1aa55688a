//! What an op's definition demands of each of its parts alone.

use ir::Attr;
use itertools::Itertools;
use ods::{Arity, AttrDef, AttrSyntax, OpDef, Subject, Trait, ValueDef};
use smallvec::SmallVec;

use super::Lent;
use super::admitted::is_rejected;
use crate::{Finding, Form, NamedAttr, Op, Surroundings, Value, codes, counted, spelling};

type Checked = Result<(), Box<Finding>>;

/// Settles which release's definition the op is checked by.
pub fn choose_form(op: &mut Op<'_>, release: Option<u32>) {
    let Some(forms) = op.entry.map(|entry| &entry.forms).filter(|forms| forms.len() > 1) else { return };
    let fits = |form: &&Form| {
        let mut trial = Op { form: Some(form), has_slots: false, ..op.clone() };
        counts(&mut trial, &form.def).is_ok() && attributes(op, &form.def, &mut Vec::new()).is_ok()
    };
    let chosen = match release {
        Some(release) => {
            forms.iter().filter(|form| form.release <= Some(release)).max_by_key(|form| form.release).or(forms.first())
        }
        None if op.is_generic => forms.iter().find(fits),
        None => None,
    };
    if let Some(chosen) = chosen.filter(|chosen| !op.form.is_some_and(|form| std::ptr::eq(form, *chosen))) {
        (op.form, op.has_slots) = (Some(chosen), false);
    }
}

/// The op as the latest release defines it, if that is another definition and has each group that the text fills.
pub(super) fn in_latest_form<'a>(op: &Op<'a>) -> Option<Op<'a>> {
    let own = op.form?;
    let latest = op.entry?.forms.iter().max_by_key(|form| form.release).filter(|form| form.release > own.release)?;
    let mut later = Op { form: Some(latest), has_slots: op.has_slots && !op.is_generic, ..op.clone() };
    if later.has_slots {
        let sides = [
            (&mut later.operands, &own.def.operands, &latest.def.operands),
            (&mut later.results, &own.def.results, &latest.def.results),
        ];
        for (values, before, after) in sides {
            for value in values.iter_mut() {
                let name = &before.get(usize::from(value.slot))?.name;
                value.slot = after.iter().position(|def| def.name == *name)? as u16;
            }
            values.sort_by_key(|value| value.slot);
        }
    }
    Some(later)
}

/// Shares out by their count the operands, and the results, for which `needs` says so.
pub fn assign_slots(op: &mut Op<'_>, def: &OpDef, needs: fn(&[Value]) -> bool) -> Checked {
    let sides = [
        ("operand", &def.operands, Trait::AttrSizedOperandSegments, ["operandSegmentSizes", "operand_segment_sizes"]),
        ("result", &def.results, Trait::AttrSizedResultSegments, ["resultSegmentSizes", "result_segment_sizes"]),
    ];
    for (noun, defs, sized, names) in sides {
        let is_operand = sized == Trait::AttrSizedOperandSegments;
        let values = if is_operand { &mut op.operands } else { &mut op.results };
        if !needs(values) {
            continue;
        }
        if values.len() == defs.len() && defs.iter().all(|def| def.arity == Arity::One) && !def.has(sized) {
            values.iter_mut().zip(0..).for_each(|(value, slot)| value.slot = slot);
            continue;
        }
        let values = if is_operand { &op.operands } else { &op.results };
        if let Some(attr) = op.written(names[0]).filter(|_| def.has(sized))
            && let Attr::DenseArray(element, _) = &attr.value
            && !element.is_int(32)
        {
            let message = format!("`{}` must be an array of i32, not of {element}", attr.name);
            return Err(Finding::new(codes::ATTRIBUTE, attr.span, message).into());
        }
        let segments = def.has(sized).then(|| names.iter().find_map(|name| op.ints(name))).flatten();
        // Sizes that are left out are 0.
        let is_ambiguous = def.has(sized) && op.is_generic && (!values.is_empty() || op.written(names[0]).is_some());
        let sizes = group_sizes(defs, values.len(), segments, is_ambiguous, noun);
        let sizes = sizes.map_err(|demand| Finding::new(codes::COUNT, op.span, format!("{} {demand}", op.name)))?;
        let slots = sizes.iter().zip(0..).flat_map(|(&size, slot)| std::iter::repeat_n(slot, size));
        let values = if is_operand { &mut op.operands } else { &mut op.results };
        values.iter_mut().zip(slots).for_each(|(value, slot)| value.slot = slot);
    }
    Ok(())
}

fn group_sizes(
    defs: &[ValueDef],
    count: usize,
    segments: Option<Vec<i64>>,
    needs_segments: bool,
    noun: &str,
) -> Result<SmallVec<[usize; 8]>, String> {
    let admits = |def: &ValueDef, size: usize| match def.arity {
        Arity::One => size == 1,
        Arity::Optional => size <= 1,
        _ => true,
    };
    if let Some(segments) = segments {
        let sizes: SmallVec<_> =
            segments.iter().filter_map(|&size| usize::try_from(size).ok().filter(|size| *size <= count)).collect();
        let fits = segments.len() == defs.len() && sizes.len() == defs.len() && sizes.iter().sum::<usize>() == count;
        return match fits && defs.iter().zip(&sizes).all(|(def, size)| admits(def, *size)) {
            true => Ok(sizes),
            false => Err(format!(
                "has {} in {}, which the segment sizes {segments:?} do not describe",
                counted(count, noun),
                counted(defs.len(), "group")
            )),
        };
    }
    if needs_segments {
        return Err(format!("needs `{noun}SegmentSizes` in its generic form"));
    }
    let fixed = defs.iter().filter(|def| def.arity == Arity::One).count();
    let flexible = defs.len() - fixed;
    let each = count.checked_sub(fixed).and_then(|rest| {
        if flexible == 0 { (rest == 0).then_some(0) } else { (rest % flexible == 0).then(|| rest / flexible) }
    });
    let sizes =
        each.map(|each| defs.iter().map(|def| if def.arity == Arity::One { 1 } else { each }).collect::<SmallVec<_>>());
    sizes.filter(|sizes| defs.iter().zip(sizes).all(|(def, size)| admits(def, *size))).ok_or_else(|| {
        let names = defs.iter().map(|def| &def.name).filter(|name| !name.is_empty()).join(", ");
        let names = if names.is_empty() { names } else { format!(" ({names})") };
        match flexible {
            0 => format!("has {}{names}, not {count}", counted(fixed, noun)),
            _ if count < fixed => format!("has at least {}{names}, not {count}", counted(fixed, noun)),
            _ => format!("cannot share {} among its groups{names}", counted(count, noun)),
        }
    })
}

fn counts(op: &mut Op<'_>, def: &OpDef) -> Checked {
    if !op.has_slots {
        assign_slots(op, def, |_| true)?;
        op.has_slots = true;
    }
    let fault = |span, message: String| Err(Finding::new(codes::COUNT, span, message).into());
    for (noun, defs, count) in
        [("region", &def.regions, op.regions.len()), ("successor", &def.successors, op.successors.len())]
    {
        let fixed = defs.iter().filter(|def| !def.variadic).count();
        if count < fixed || count > fixed && fixed == defs.len() {
            return fault(op.span, format!("{} has {}, not {count}", op.name, counted(fixed, noun)));
        }
    }
    Ok(())
}

/// Whether the op has the counts and the attributes of a definition. If so, its values get their slots in that.
pub(super) fn has_parts(op: &mut Op<'_>, def: &OpDef, lent: Lent) -> bool {
    let is_there = |attribute: &AttrDef| attribute.optional || op.written(&attribute.name).is_some();
    (lent == Lent::Shapes || def.attributes.iter().all(is_there)) && counts(op, def).is_ok()
}

fn regions(op: &Op<'_>, def: &OpDef) -> Checked {
    let fault = |span, message: String| Err(Finding::new(codes::COUNT, span, message).into());
    for (index, region) in op.regions.iter().enumerate() {
        let (Some(part), Some(blocks)) = (def.regions.get(index).or(def.regions.last()), region.block_count) else {
            continue;
        };
        // Custom syntax supplies a block that is not written.
        let is_supplied = blocks == 0 && !op.is_generic;
        let exactly = part.blocks.or((def.has(Trait::SingleBlock) && blocks > 1).then_some(1));
        let unmet = [
            ("", exactly.filter(|exactly| blocks != *exactly)),
            ("at least ", part.least_blocks.filter(|least| blocks < *least)),
            ("at most ", part.most_blocks.filter(|most| blocks > *most)),
        ];
        if let Some((bound, Some(count))) = unmet.into_iter().find(|(_, count)| count.is_some() && !is_supplied) {
            let message = format!("this region of {} has {bound}{}, not {blocks}", op.name, counted(count, "block"));
            return fault(region.span, message);
        }
        if blocks == 1 && region.exits.is_empty() && op.needs_terminators() {
            let message = format!("a block of {} ends with a terminator, but one here is empty", op.name);
            return Err(Finding::new(codes::TERMINATOR, region.span, message).into());
        }
        if let Some(first) = region.args.first().filter(|_| def.has(Trait::NoRegionArguments)) {
            return fault(first.span, format!("the regions of {} take no arguments", op.name));
        }
    }
    Ok(())
}

fn missing_attribute<'d>(op: &Op<'_>, def: &'d OpDef) -> Option<&'d AttrDef> {
    // Custom syntax that is written by hand sets only the attributes that rules need.
    let is_complete = op.is_generic || def.elements.is_some();
    def.attributes.iter().find(|attribute| is_complete && !attribute.optional && op.written(&attribute.name).is_none())
}

/// The attribute that is written in the place of `meant`.
fn slip<'o>(op: &'o Op<'_>, def: &OpDef, meant: &str) -> Option<&'o NamedAttr> {
    let strangers = || op.attrs.iter().filter(|attr| !attr.name_span.is_empty() && def.attribute(&attr.name).is_none());
    strangers().find(|attr| spelling::closest(&attr.name, [meant]).is_some())
}

fn attributes(op: &Op<'_>, def: &OpDef, advice: &mut Vec<Finding>) -> Checked {
    if let Some(missing) = missing_attribute(op, def) {
        let name = missing.name.as_str();
        return Err(Box::new(match slip(op, def, name) {
            Some(slip) => {
                let message = format!("{} has no attribute `{}`", op.name, slip.name);
                spelling::suggest(
                    Finding::new(codes::MISSING_ATTRIBUTE, slip.name_span, message),
                    slip.name_span,
                    Some(name),
                )
            }
            None => {
                Finding::new(codes::MISSING_ATTRIBUTE, op.span, format!("{} needs the attribute `{name}`", op.name))
            }
        }));
    }
    let mut has_strangers = false;
    for attr in &op.attrs {
        match def.attribute(&attr.name) {
            // Parsers in C++ turn lists of strings into enum cases.
            Some(_) if !op.is_generic && def.elements.is_none() && is_list_of_strings(&attr.value) => {}
            Some(declared) => attribute(attr, declared)?,
            None => has_strangers = true,
        }
    }
    for absent in def.attributes.iter().filter(|declared| has_strangers && op.written(&declared.name).is_none()) {
        // A flag that is off says what its absence does. Triton leaves `noinline = false` on each `llvm.func`.
        let is_idle = |slip: &NamedAttr| absent.syntax == AttrSyntax::Unit && slip.value == Attr::bool(false);
        if let Some(slip) = slip(op, def, &absent.name).filter(|slip| !slip.name.contains('.') && !is_idle(slip)) {
            let message = format!("{} has no attribute `{}`", op.name, slip.name);
            let finding = Finding::new(codes::UNKNOWN_ATTRIBUTE, slip.name_span, message);
            advice.push(spelling::suggest(finding, slip.name_span, Some(&absent.name)));
        }
    }
    Ok(())
}

fn is_list_of_strings(attr: &Attr) -> bool {
    attr.as_array().is_some_and(|members| members.first().is_some_and(|first| first.as_str().is_some()))
}

/// Some enums have hundreds of cases.
fn listed<'c>(mut cases: impl Iterator<Item = &'c str>) -> String {
    const MOST_SHOWN: usize = 24;
    let shown = cases.by_ref().take(MOST_SHOWN).join(", ");
    match cases.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn attribute(attr: &NamedAttr, declared: &AttrDef) -> Checked {
    let cases = || declared.cases.iter().map(|(case, _)| case.as_str());
    let is_case = matches!(attr.value, Attr::Keyword(_) | Attr::Dialect(_)) && !declared.cases.is_empty();
    let written = attr.value.case().filter(|_| is_case).into_iter();
    let mut written = written.flat_map(|text| text.split(|c| declared.flags && matches!(c, ',' | '|')).map(str::trim));
    let is_plain = |text: &str| !declared.flags || !text.is_empty() && !text.contains("//");
    if let Some(written) = written.find(|written| is_plain(written) && !cases().contains(written)) {
        let message = format!("`{}` is one of {}, not {written}", attr.name, listed(cases()));
        let is_bare = attr.span.range().len() == written.len();
        let meant = spelling::closest(written, cases()).filter(|_| is_bare);
        return Err(spelling::suggest(Finding::new(codes::ATTRIBUTE, attr.span, message), attr.span, meant).into());
    }
    if declared.predicate.holds(Subject::Attr(&attr.value)) == Some(false) {
        let message = format!("`{}` must be {}", attr.name, declared.predicate.unmet(Subject::Attr(&attr.value)));
        return Err(Finding::new(codes::ATTRIBUTE, attr.span, message).into());
    }
    Ok(())
}

/// The first of these values whose type its definition does not admit.
pub(super) fn inadmissible(values: &[Value], defs: &[ValueDef], noun: &str) -> Option<Finding> {
    let mut defined = values.iter().filter_map(|value| Some((value, defs.get(usize::from(value.slot))?)));
    let (value, def) = defined.find(|(value, def)| is_rejected(&def.predicate, &value.ty))?;
    let role = if def.name.is_empty() || def.name == noun {
        format!("the {noun}")
    } else {
        format!("the {noun} `{}`", def.name)
    };
    let message = format!("{role} must be {}, but is {}", def.predicate.unmet(Subject::Type(&value.ty)), value.ty);
    Some(Finding::new(codes::TYPE_CONSTRAINT, value.at(), message))
}

/// `advice` takes the warnings that leave the op fit for its rule.
pub(super) fn check(op: &mut Op<'_>, surroundings: &mut dyn Surroundings, advice: &mut Vec<Finding>) -> Checked {
    let Some(def) = op.def() else { return Ok(()) };
    counts(op, def)?;
    attributes(op, def, advice)?;
    regions(op, def)?;
    if let Some(finding) = inadmissible(&op.operands, &def.operands, "operand") {
        return Err(finding.into());
    }
    let parent = surroundings.parent();
    // The parser of an op that we cannot read may build further ops around those in its braces.
    let may_be_built = parent.is_opaque && op.dialect.is_some_and(|dialect| !dialect.is_bundled);
    if !def.parents.is_empty() && !def.parents.contains(&parent.name) && !may_be_built {
        let message = format!("{} must stand directly in {}", op.name, def.parents.iter().join(" or "));
        return Err(Finding::new(codes::PARENT, op.span, message).into());
    }
    Ok(())
}
