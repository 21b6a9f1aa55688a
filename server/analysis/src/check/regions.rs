//! Enters and leaves regions. What can be judged only at the end of a region is logged until then.

use std::sync::Arc;

use ods::Trait;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use syntax::{RegionId, Span};

use super::blocks::Blocks;
use super::log::{BlockName, Event, UseKind};
use super::scopes::use_fault;
use super::{Checker, Frame};
use crate::store::{Item, Key, Trust};
use reader::Label;
use rules::{Finding, Op, OpState, Parent, Region, RunCondition, Value, codes, limits};

impl<'a> Checker<'a, '_> {
    fn push_frame(&mut self, region: RegionId, parent: Arc<Parent>, is_changed: bool) {
        let scope = if parent.is_isolated { (region, self.frames.len()) } else { self.frame().scope };
        self.frames.push(Frame {
            region,
            parent,
            scope,
            first_definition: self.definitions.len(),
            is_changed,
            log: Vec::new(),
        });
    }

    /// Takes up the regions that are open where the window starts.
    pub(super) fn resume_regions(&mut self) {
        let open = &self.world.layout.open;
        let top = Parent {
            name: "builtin.module".into(),
            is_isolated: true,
            is_symbol_table: true,
            holds_symbols: true,
            is_graph: true,
            ..Parent::default()
        };
        self.push_frame(open[0], top.into(), false);
        for &region in &open[1..] {
            self.imports.push(Key::parent(region));
            let parent =
                match self.earlier(Key::parent(region)).max_by_key(|(at, _)| *at).map(|(_, export)| &export.item) {
                    Some(Item::Parent(parent)) => parent.clone(),
                    _ => Parent { is_opaque: true, is_graph: true, ..Parent::default() }.into(),
                };
            self.push_frame(region, parent, false);
        }
    }

    pub(super) fn enter(&mut self, op: &Op<'a>, piece: u32, region: RegionId, label: Option<Label>) {
        if self.frames.len() == limits::REGION_DEPTH {
            let message = format!("regions are nested more than {} deep, the limit", limits::REGION_DEPTH);
            self.findings.push(Finding::new(codes::LIMIT, op.span, message));
        }
        let index = op.region_opened_by(piece);
        let is_opaque = op.def().is_none() || op.state != OpState::Read || self.frames.len() >= limits::REGION_DEPTH;
        let mut args = index.map_or_else(Vec::new, |index| op.regions[index].args.clone());
        // An op may pass an operand into its region under its own name, which is one name then.
        let may_shadow_operands =
            index.is_some_and(|at| op.regions[at].is_isolated) || op.has_trait(Trait::IsIsolatedFromAbove);
        let passed = op.operands.iter().filter(|_| may_shadow_operands);
        let operands: FxHashMap<_, _> =
            passed.filter_map(|own| Some((own.span, own.definition.as_ref()?.span))).collect();
        for argument in &mut args {
            let outer = operands.get(&argument.span).copied();
            argument.span = outer.unwrap_or(argument.span);
        }
        let (mut name, mut span) = (SmolStr::default(), index.map_or(op.span, |index| op.regions[index].span));
        if let Some(mut label) = label {
            self.findings.append(&mut label.faults);
            if args.iter().any(|arg| !arg.name.is_empty()) {
                let message = format!("{} names the arguments of this block, so it takes no label", op.name);
                self.findings.push(Finding::new(codes::SYNTAX, label.span, message));
            }
            (name, span) = (label.name, label.span);
            args.append(&mut label.args);
        }
        let hook = op.entry.and_then(|entry| entry.region_hook).zip(index).filter(|_| !is_opaque);
        let condition = op.entry.and_then(|entry| entry.run_condition).zip(index).filter(|_| !is_opaque);
        let condition = condition.map_or(RunCondition::Open, |(condition, index)| condition(op, index));
        if !is_opaque {
            rules::guest_arguments(op, &mut args, self);
        }
        let is_isolated =
            op.has_trait(Trait::IsIsolatedFromAbove) || index.is_some_and(|at| op.regions[at].is_isolated);
        // The parsers of other ops may start their names anew.
        let keeps_names =
            op.is_generic || !is_opaque && (op.has_trait(Trait::SymbolTable) || op.written("function_type").is_some());
        let may_shadow = match is_isolated {
            true => keeps_names && !self.frames.iter().any(|frame| frame.parent.is_opaque) && self.has_module_values(),
            false => !is_opaque && self.frame().parent.may_shadow,
        };
        let of_dialects = op.attrs.iter().filter(|attr| attr.name.contains('.') && attr.value.as_int().is_some());
        let parent = Parent {
            name: op.name.into(),
            attrs: of_dialects.map(|attr| (attr.name.clone(), attr.value.clone())).collect(),
            may_shadow,
            note: hook.and_then(|(hook, index)| hook(op, index, &mut args)),
            is_opaque,
            is_broken: op.state == OpState::Broken
                || self.frame().parent.is_broken && !op.has_trait(Trait::SymbolTable),
            holds_symbols: self.holds_symbols(op),
            is_host: !is_opaque && op.dialect.is_some_and(|dialect| dialect.host_rule.is_some()),
            is_isolated: is_isolated || self.frames.len() >= limits::REGION_DEPTH,
            is_symbol_table: op.has_trait(Trait::SymbolTable),
            is_graph: is_opaque || op.has_trait(Trait::HasOnlyGraphRegion) || op.has_trait(Trait::RegionKindInterface),
            needs_terminator: !is_opaque && op.needs_terminators(),
            is_dead: condition == RunCondition::Never || self.frame().parent.is_dead,
            block: None,
        };
        self.push_frame(region, parent.into(), true);
        if let RunCondition::Equal(left, right) = condition
            && let Some((symbol, value)) = left.solve(&right)
        {
            self.learn(symbol, &value, op);
        }
        self.define_binders(op, piece);
        self.define_arguments(&mut args, Trust::Certain);
        self.frame_mut().log.push(Event::Block { label: name, span, args });
    }

    pub(super) fn define_arguments(&mut self, args: &mut [Value], trust: Trust) {
        self.define(args, &SmolStr::default(), trust);
        args.iter_mut().for_each(|arg| self.complete_facts(arg));
        if let Some(inspection) = &mut self.inspection {
            inspection.arguments.extend_from_slice(args);
        }
    }

    pub(super) fn start_block(&mut self, mut label: Label) {
        self.findings.append(&mut label.faults);
        if self.frames.len() == 1 {
            self.findings.push(Finding::new(codes::SYNTAX, label.span, "a block can only stand in a region"));
            return self.define_arguments(&mut label.args, Trust::Certain);
        }
        let frame = self.frame_mut();
        Arc::make_mut(&mut frame.parent).block = Some(label.name.clone().into());
        frame.is_changed = true;
        self.take_passed_facts(&mut label);
        self.define_arguments(&mut label.args, Trust::Certain);
        self.frame_mut().log.push(Event::Block { label: label.name, span: label.span, args: label.args });
    }

    /// What earlier windows logged for the current region.
    fn earlier_log(&mut self) -> Vec<Event> {
        let region = self.frame().region;
        let (RegionId::Section(first) | RegionId::Spanning(first, _)) = region else { return Vec::new() };
        self.imports.push(Key::log(region));
        let windows = &self.world.document.windows()[self.world.document.position(first)..self.position];
        let logs = windows.iter().filter_map(|window| self.store.checked(window.id)).flat_map(|checked| &checked.logs);
        logs.filter(|(own, _)| *own == region).flat_map(|(_, events)| events).cloned().collect()
    }

    /// `continues`: the op ends in a later window. `is_empty`: no op has come since the region opened.
    pub(super) fn leave(
        &mut self,
        op: &mut Op<'a>,
        piece: u32,
        unclosed: Option<Span>,
        continues: bool,
        is_empty: bool,
    ) {
        let mut closed = self.close_region();
        if let Some(brace) = unclosed {
            closed.block_count = None;
            if op.state != OpState::Broken && self.frames.len() < limits::REGION_DEPTH {
                self.findings.push(Finding::new(codes::SYNTAX, brace, "this `{` is never closed"));
            }
        }
        let Some(region) = op.region_opened_by(piece).map(|index| &mut op.regions[index]) else { return };
        let block_count = closed.block_count.filter(|_| !(is_empty && closed.args.is_empty()));
        *region = Region { span: region.span, slot: region.slot, piece: region.piece, block_count, ..closed };
        if continues {
            let event = Event::EarlierRegion { head: op.head, region: region.clone() };
            self.frame_mut().log.push(event);
        }
    }

    /// Fills in the regions of an op that closed in earlier windows.
    pub(super) fn recall_regions(&mut self, op: &mut Op<'a>, pieces: usize) {
        if pieces <= 2 || op.head.window == self.world.window.id {
            return;
        }
        for event in self.earlier_log() {
            if let Event::EarlierRegion { head, region } = event
                && let Some(index) =
                    region.piece.filter(|_| head == op.head).and_then(|piece| op.region_opened_by(piece))
            {
                op.regions[index] = region;
            }
        }
    }

    pub(super) fn close_region(&mut self) -> Region {
        let mut log = self.earlier_log();
        log.append(&mut self.frame_mut().log);
        let parent = self.frame().parent.clone();
        let blocks = Blocks::new(&log);
        let is_muted = self.frames.len() > limits::REGION_DEPTH;
        let is_sound = is_muted || blocks.check(&log, &parent, &mut self.findings);
        let mut region = Region {
            block_count: is_sound.then_some(blocks.count()),
            id: Some(self.frame().region),
            ..Region::default()
        };
        self.record_blocks(&log);
        let (mut outward, mut undefined) = (Vec::new(), FxHashSet::default());
        for event in &log {
            match event {
                Event::Unresolved { value, block, kind } => {
                    let is_certain = *kind != UseKind::Possible;
                    let certain_in = is_certain.then_some((block, *kind, &blocks));
                    if self.resolve_late(value, certain_in, &parent) {
                        continue;
                    }
                    // MLIR too reports a name once.
                    if parent.is_isolated && is_certain && !parent.is_broken && undefined.insert(&value.name) {
                        let message = format!("{} is not defined", value.name);
                        self.findings.push(Finding::new(codes::UNDEFINED_VALUE, value.span, message));
                    }
                    outward.push((
                        value.clone(),
                        if is_certain && !parent.is_broken { UseKind::Nested } else { UseKind::Possible },
                    ));
                }
                Event::Call { depth } => region.call_depth = region.call_depth.max(*depth),
                _ => {}
            }
        }
        let (mut is_entry, mut equalities) = (true, Vec::new());
        for event in log {
            match event {
                Event::Block { args, .. } if std::mem::take(&mut is_entry) => region.args = args,
                Event::Exit { exit, .. } => region.exits.push(exit),
                Event::Equal(symbol, value) => equalities.push((symbol, value)),
                _ => {}
            }
        }
        if region.block_count == Some(1) && !equalities.is_empty() {
            let equalities: Arc<[_]> = equalities.into();
            for passed in region.exits.iter_mut().flat_map(|exit| exit.operands.iter_mut().flatten()) {
                Arc::make_mut(passed.facts.get_or_insert_default()).assuming = Some(equalities.clone());
            }
        }
        if parent.is_isolated && region.block_count == Some(1) {
            region.demands = self.demands(&region.args);
        }
        let frame = self.frames.pop().expect("a region is open");
        self.last_closed = Some(frame.region);
        self.resumed_frames = self.resumed_frames.min(self.frames.len());
        self.drop_definitions(frame.first_definition);
        if let Some(outer) = self.frames.last_mut().filter(|_| !parent.is_isolated) {
            outer.log.extend(outward.into_iter().map(|(value, kind)| Event::Unresolved {
                value,
                block: outer.parent.block.clone(),
                kind,
            }));
            outer.log.extend((region.call_depth > 0).then_some(Event::Call { depth: region.call_depth }));
        }
        region
    }

    /// Looks for a definition that follows its use, and returns whether this region has one. A use that is certain comes
    /// with its block.
    fn resolve_late(
        &mut self,
        value: &Value,
        certain_in: Option<(&BlockName, UseKind, &Blocks<'_>)>,
        parent: &Parent,
    ) -> bool {
        self.import_value(&value.name);
        let Some((export, binding, _)) = self.binding(&value.name).filter(|(.., level)| level + 1 == self.frames.len())
        else {
            return false;
        };
        let definition = binding.span;
        if let Some((block, kind, blocks)) = certain_in {
            // The verifier skips a block that cannot be reached, but not the regions in it.
            let is_skipped = kind == UseKind::Direct || export.block != *block;
            let is_dominated = parent.is_graph || is_skipped && blocks.strictly_dominates(&export.block, block);
            let too_early = (!is_dominated).then(|| {
                let message = format!("{} is used before it is defined", value.name);
                let mut finding = Finding::new(codes::DOMINANCE, value.span, message);
                finding.link(binding.span, format!("{} is defined here", value.name));
                finding
            });
            self.findings
                .extend(too_early.or_else(|| use_fault(value, binding, self.world.registry).map(|fault| *fault)));
        }
        self.record_value(value, Some(definition));
        true
    }
}
