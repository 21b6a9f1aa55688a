//! Makes a module smaller for as long as a test finds it interesting.
//!
//! A step lists things that could go. Halves of the list are tried first, then ever smaller parts. A candidate reaches
//! the test only if it is smaller than the best so far, and has no fault that the best lacks.

mod details;
mod flow;
mod sizes;

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::{ControlFlow, Range};

use analysis::{Analysis, Tree};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::excerpt::{Constants, Draft, Weights, analyse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Interesting,
    Boring,
    /// The search ends with its best so far.
    Stop,
}

pub trait Judge {
    fn test(&mut self, candidate: &str) -> Verdict;
    /// It is asked between candidates too, since many never reach the test.
    fn goes_on(&self) -> bool;
}

/// A section as it stands.
struct Subject<'t> {
    tree: &'t Tree<'t>,
    text: &'t str,
}

impl<'t> Subject<'t> {
    fn draft(&self) -> Draft<'t> {
        Draft::whole(self.tree, Weights::Kept(self.text))
    }
}

/// Gives candidates for the section without some of the things that a step has listed.
type Proposer<'t> = Box<dyn Fn(Range<usize>) -> Vec<String> + 't>;

struct Plan<'t> {
    count: usize,
    /// The most things to try at once.
    largest_part: usize,
    propose: Proposer<'t>,
}

impl<'t> Plan<'t> {
    fn new<T: 't, C: IntoIterator<Item = String>>(things: Vec<T>, propose: impl Fn(&[T]) -> C + 't) -> Self {
        let count = things.len();
        Plan { count, largest_part: count, propose: Box::new(move |part| propose(&things[part]).into_iter().collect()) }
    }

    /// For things of which some must stay.
    fn by_halves(self) -> Self {
        Plan { largest_part: self.count.div_ceil(2), ..self }
    }

    fn singly(self) -> Self {
        Plan { largest_part: 1, ..self }
    }
}

type Step = for<'t> fn(&'t Subject<'t>) -> Plan<'t>;

/// What makes later steps cheaper comes first.
const STEPS: [Step; 12] = [
    details::weights,
    details::locations,
    flow::globals,
    |subject| flow::cut(subject, Constants::ComeAlong),
    flow::unwrap,
    flow::unused,
    flow::bypass,
    |subject| flow::cut(subject, Constants::BecomeArguments),
    details::attributes,
    sizes::everywhere,
    sizes::of_arguments,
    details::layout,
];

struct Module {
    text: String,
    analysis: Analysis,
    faults: HashMap<&'static str, usize>,
    /// Ops, then the sum of all sizes, then bytes.
    size: (usize, u128, usize),
}

impl Module {
    fn new(text: String, analysis: Analysis) -> Module {
        let faults = analysis.findings().map(|finding| finding.code).counts();
        let size = (analysis.coverage().ops, sizes::sum(&analysis), text.len());
        Module { text, analysis, faults, size }
    }

    /// Where each section lies, its marker included.
    fn sections(&self) -> Vec<Range<usize>> {
        let starts = self.analysis.sections().map(|section| self.analysis.range(section[0].span(0..0)).start);
        starts.chain([self.text.len()]).tuple_windows().map(|(start, end)| start..end).collect()
    }
}

struct Search<'j> {
    judge: &'j mut dyn Judge,
    tried: FxHashSet<u64>,
}

/// Where a step stands in its list.
struct Sweep {
    part: usize,
    next: usize,
}

/// `analysis` is that of `text`, which the judge finds interesting.
pub fn reduce(analysis: &Analysis, text: &str, judge: &mut dyn Judge) -> String {
    let mut best = Module::new(text.to_owned(), analysis.clone());
    // Whether it ends by itself or is stopped, the best so far is the answer.
    let _ = Search { judge, tried: FxHashSet::default() }.run(&mut best);
    best.text
}

impl Search<'_> {
    fn run(&mut self, best: &mut Module) -> ControlFlow<()> {
        let mut sweep = Sweep { part: usize::MAX, next: 0 };
        let mut without_sections = |best: &Module| self.sweep(best, &sections(best), &mut sweep, str::to_owned);
        while let Some(better) = without_sections(best)? {
            *best = better;
        }
        loop {
            let before = best.size;
            for (section, step) in (0..best.sections().len()).cartesian_product(STEPS) {
                let mut sweep = Sweep { part: usize::MAX, next: 0 };
                while let Some(better) = self.step(best, section, step, &mut sweep)? {
                    *best = better;
                }
            }
            if best.size == before {
                return ControlFlow::Continue(());
            }
        }
    }

    fn step(
        &mut self,
        best: &Module,
        section: usize,
        step: Step,
        sweep: &mut Sweep,
    ) -> ControlFlow<(), Option<Module>> {
        let Some((windows, range)) = best.analysis.sections().zip(best.sections()).nth(section) else {
            return ControlFlow::Continue(None);
        };
        let tree = Tree::new(&best.analysis, windows);
        let marker = best.text[range.clone()].split_inclusive('\n').next().filter(|_| section > 0).unwrap_or("");
        let in_place = |new: &str| [&best.text[..range.start], marker, new, &best.text[range.end..]].concat();
        let subject = Subject { tree: &tree, text: &best.text };
        self.sweep(best, &step(&subject), sweep, in_place)
    }

    /// Goes on through a plan, up to the next better module.
    fn sweep(
        &mut self,
        best: &Module,
        plan: &Plan<'_>,
        sweep: &mut Sweep,
        in_place: impl Fn(&str) -> String,
    ) -> ControlFlow<(), Option<Module>> {
        if plan.largest_part < sweep.part {
            *sweep = Sweep { part: plan.largest_part, next: 0 };
        }
        while self.judge.goes_on() {
            if sweep.next >= plan.count {
                if sweep.part <= 1 {
                    return ControlFlow::Continue(None);
                }
                *sweep = Sweep { part: sweep.part.div_ceil(2), next: 0 };
            }
            for candidate in (plan.propose)(sweep.next..plan.count.min(sweep.next + sweep.part)) {
                if let Some(better) = self.judged(best, in_place(&candidate))? {
                    return ControlFlow::Continue(Some(better));
                }
            }
            sweep.next += sweep.part;
        }
        ControlFlow::Break(())
    }

    fn judged(&mut self, best: &Module, text: String) -> ControlFlow<(), Option<Module>> {
        if text == best.text || !self.tried.insert(FxBuildHasher.hash_one(&text)) {
            return ControlFlow::Continue(None);
        }
        let analysis = analyse(&best.analysis, &text);
        let candidate = Module::new(text, analysis);
        let is_sound = candidate.faults.iter().all(|(code, count)| best.faults.get(code) >= Some(count));
        match (is_sound && candidate.size < best.size).then(|| self.judge.test(&candidate.text)) {
            Some(Verdict::Interesting) => ControlFlow::Continue(Some(candidate)),
            Some(Verdict::Stop) => ControlFlow::Break(()),
            Some(Verdict::Boring) | None => ControlFlow::Continue(None),
        }
    }
}

fn sections(module: &Module) -> Plan<'_> {
    let all = Some(module.sections()).filter(|all| all.len() > 1).unwrap_or_default();
    let without =
        |gone: &[Range<usize>]| Some([&module.text[..gone.first()?.start], &module.text[gone.last()?.end..]].concat());
    Plan::new(all, without).by_halves()
}
