//! The blocks of one region: their labels, terminators, branches and dominance.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::Span;

use super::Event;
use super::dominance::realms;
use super::log::BlockName;
use rules::{Finding, Parent, Value, codes, counted};

pub(super) struct Blocks<'a> {
    /// The label and the arguments of each. The entry block is the first.
    heads: Vec<(&'a str, Span, &'a [Value])>,
    by_label: FxHashMap<&'a str, usize>,
    /// Numbers for each block that can be reached, which include those of the blocks that it dominates.
    /// Empty for a single block.
    realms: Vec<Option<Range<usize>>>,
}

/// The last block of a region ends at no label, so it lacks its terminator at the brace that closes the region.
pub(super) fn blame_brace(findings: &mut [Finding], brace: Span) {
    let is_on_last_op = |finding: &&mut Finding| {
        finding.code == codes::TERMINATOR.code && finding.links.first().is_some_and(|(op, _)| *op == finding.span)
    };
    findings.iter_mut().filter(is_on_last_op).for_each(|finding| finding.span = brace);
}

impl<'a> Blocks<'a> {
    pub fn new(log: &'a [Event]) -> Self {
        let head = |event: &'a Event| {
            if let Event::Block { label, span, args } = event {
                Some((label.as_str(), *span, args.as_slice()))
            } else {
                None
            }
        };
        let heads: Vec<_> = log.iter().filter_map(head).collect();
        let mut blocks = Blocks { heads, by_label: FxHashMap::default(), realms: Vec::new() };
        if blocks.heads.len() > 1 {
            blocks.by_label =
                blocks.heads.iter().enumerate().rev().map(|(index, (label, ..))| (*label, index)).collect();
            let mut successors = vec![Vec::new(); blocks.heads.len()];
            for event in log {
                if let Event::Exit { exit, block, .. } = event {
                    let targets =
                        exit.successors.iter().filter_map(|successor| blocks.by_label.get(successor.label.as_str()));
                    successors[blocks.index(block)].extend(targets);
                }
            }
            blocks.realms = realms(&successors);
        }
        blocks
    }

    pub fn count(&self) -> usize {
        self.heads.len()
    }

    fn index(&self, block: &BlockName) -> usize {
        block.as_ref().and_then(|label| self.by_label.get(label.as_str()).copied()).unwrap_or(0)
    }

    /// Anything goes in a block that cannot be reached.
    pub fn strictly_dominates(&self, a: &BlockName, b: &BlockName) -> bool {
        match [a, b].map(|block| self.realms.get(self.index(block))) {
            [_, Some(None)] => true,
            [Some(Some(a)), Some(Some(b))] => a.start < b.start && b.end <= a.end,
            _ => false,
        }
    }

    fn empty_labelled(&self, log: &[Event]) -> impl Iterator<Item = (&str, Span)> {
        let mut is_empty: SmallVec<[_; 16]> = self.heads.iter().map(|(label, ..)| !label.is_empty()).collect();
        for event in log {
            if let Event::Exit { block, .. } = event {
                is_empty[self.index(block)] = false;
            }
        }
        self.heads.iter().zip(is_empty).filter(|(_, is_empty)| *is_empty).map(|((label, span, _), _)| (*label, *span))
    }

    /// Returns whether each block ends as it should.
    pub fn check(&self, log: &[Event], parent: &Parent, findings: &mut Vec<Finding>) -> bool {
        let before = findings.len();
        for (index, (label, span, _)) in self.heads.iter().enumerate().skip(1) {
            if self.by_label[label] != index {
                let mut finding = Finding::new(codes::REDEFINITION, *span, format!("{label} is already defined"));
                finding.link(self.heads[self.by_label[label]].1, "first defined here");
                findings.push(finding);
            }
        }
        if parent.needs_terminator && findings.len() == before {
            findings.extend(self.empty_labelled(log).map(|(label, span)| {
                Finding::new(codes::TERMINATOR, span, format!("{label} is empty, but must end with a terminator"))
            }));
        }
        for event in log {
            match event {
                Event::Exit { exit, block, is_read: true } => {
                    if parent.needs_terminator && exit.is_terminator == Some(false) {
                        let message =
                            format!("a block of {} ends with a terminator, and {} is none", parent.name, exit.name);
                        // Not on the last op, which is as yet each op that is typed.
                        let end = self.heads.get(self.index(block) + 1).map(|(_, label, _)| *label);
                        let mut finding = Finding::new(codes::TERMINATOR, end.unwrap_or(exit.span), message);
                        finding.link(exit.span, "the last op of the block");
                        findings.push(finding);
                    }
                    for successor in &exit.successors {
                        let message = match self.by_label.get(successor.label.as_str()) {
                            Some(1..) => continue,
                            _ if self.heads.first().is_some_and(|(entry, ..)| *entry == successor.label) => {
                                "is the entry block, to which nothing may branch"
                            }
                            _ => "is not a block of this region",
                        };
                        findings.push(Finding::new(
                            codes::BRANCH,
                            successor.span,
                            format!("{} {message}", successor.label),
                        ));
                    }
                }
                Event::Branch { to, passed } => {
                    let target = self.by_label.get(to.label.as_str()).filter(|index| **index > 0);
                    findings.extend(target.and_then(|&index| branch_fault(to.span, passed, self.heads[index])));
                }
                _ => {}
            }
        }
        // A branch at fault leaves the graph of blocks in doubt.
        let is_sound = findings.len() == before;
        for event in log.iter().filter(|_| is_sound && !parent.is_graph) {
            if let Event::Crossing { name, span, from, to } = event
                && !self.strictly_dominates(from, to)
            {
                let (label, defined, _) = self.heads[self.index(from)];
                let mut finding = Finding::new(
                    codes::DOMINANCE,
                    *span,
                    format!("{name} is defined in {label}, and not every path to here passes through that"),
                );
                finding.link(defined, format!("{label} starts here"));
                findings.push(finding);
            }
        }
        is_sound
    }
}

fn branch_fault(at: Span, passed: &[Value], (label, head, args): (&str, Span, &[Value])) -> Option<Finding> {
    let mut finding = if passed.len() == args.len() {
        let (value, arg) = passed.iter().zip(args).find(|(value, arg)| value.ty.differs(&arg.ty))?;
        Finding::new(codes::BRANCH, value.at(), format!("{value} is {}, but {label} takes {}", value.ty, arg.ty))
    } else {
        Finding::new(
            codes::BRANCH,
            at,
            format!("this passes {}, but {label} takes {}", counted(passed.len(), "value"), args.len()),
        )
    };
    finding.link(head, format!("{label} starts here"));
    Some(finding)
}
