//! A compiler's log as a list of dumps, each held against the last state of what it shows.

mod diff;
mod faults;
mod header;
mod lines;
mod state;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use analysis::Analysis;
use itertools::Itertools;
use rayon::prelude::*;
use rules::{Span, counted, limits};

use crate::{Diagnostic, File};
pub use diff::DumpDiff;
use header::Header;
use lines::{Line, Listing};
use state::{Earlier, LineId, State};

const MOST_NAMES_IN_SUMMARY: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dump {
    pub header: Range<usize>,
    /// The flag of the pass that the header names.
    pub pass: String,
    /// It was printed before that pass, and not after it.
    pub is_before: bool,
    pub has_failed: bool,
    /// The symbol of the op that it shows.
    pub symbol: Option<String>,
    /// It differs from the last state by more than a renumbering, or `is_first`.
    pub changed: bool,
    /// No earlier dump has shown all that it does.
    pub is_first: bool,
    /// The pass that ran last. In a dump before a pass that is an earlier one, if any.
    pub changed_by: Option<String>,
    /// How many ops of each name it has more, or fewer, than the last state.
    pub added: BTreeMap<String, usize>,
    pub removed: BTreeMap<String, usize>,
    /// Those first seen here.
    pub faults: Vec<Diagnostic>,
}

/// A diagnostic of a log, in the first dump that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FirstSeen {
    pub diagnostic: Diagnostic,
    /// The pass that ran last before that dump.
    pub pass: Option<String>,
    /// Words on that, to follow the message.
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Before,
    After,
}

impl Dump {
    /// `+2 linalg.generic, -1 tosa.add; 1 new fault`
    pub fn summary(&self) -> String {
        let listed = |sign: char, ops: &BTreeMap<String, usize>| {
            let mut names = ops.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count));
            let shown = names.by_ref().take(MOST_NAMES_IN_SUMMARY).map(|(op, count)| format!("{sign}{count} {op}"));
            let (shown, others) = (shown.collect_vec(), names.map(|(_, count)| count).sum());
            shown.into_iter().chain((others > 0).then(|| format!("{sign}{}", counted(others, "other op"))))
        };
        let ops = listed('+', &self.added).chain(listed('-', &self.removed)).join(", ");
        let change = match () {
            _ if !ops.is_empty() => &ops,
            _ if self.is_first => "first dump",
            _ if self.changed => "changed",
            _ => "unchanged",
        };
        let cause =
            self.changed_by.as_ref().filter(|_| self.is_before && self.changed).map(|pass| format!(" (by {pass})"));
        let faults = (!self.faults.is_empty()).then(|| format!("; {}", counted(self.faults.len(), "new fault")));
        let failure = if self.has_failed { "; the pass failed" } else { "" };
        format!("{change}{}{}{failure}", cause.unwrap_or_default(), faults.unwrap_or_default())
    }
}

struct History<'a> {
    analysis: &'a Analysis,
    /// The three lists have an entry for each dump.
    headers: Vec<(Span, Header)>,
    listings: Vec<Listing<'a>>,
    earlier: Vec<Earlier>,
}

impl<'a> History<'a> {
    fn of(analysis: &'a Analysis) -> History<'a> {
        let dumps = analysis.sections().filter(|section| section[0].starts_dump).filter_map(|section| {
            let line = section[0].text.lines().next()?;
            Some(((section[0].span(0..line.len()), header::parse(line)?), section))
        });
        let (headers, sections): (Vec<_>, Vec<_>) = dumps.unzip();
        let listings: Vec<_> = sections.par_iter().map(|section| Listing::of(analysis, section)).collect();
        let mut state = State::new(&listings);
        let earlier = (0..listings.len()).map(|dump| state.take_in(dump)).collect();
        History { analysis, headers, listings, earlier }
    }

    fn line(&self, (dump, line): LineId) -> &Line<'a> {
        &self.listings[dump as usize].lines[line as usize]
    }

    fn sides(&self, dump: usize) -> (Vec<&Line<'a>>, Vec<&Line<'a>>) {
        (
            self.earlier[dump].lines.iter().map(|line| self.line(*line)).collect(),
            self.listings[dump].lines.iter().collect(),
        )
    }

    fn place(&self, at: Span) -> (usize, u32) {
        (self.analysis.document().position(at.window), at.start)
    }

    /// The line of a dump at or before a place. Its aliases count with its first line.
    fn line_at(&self, at: Span) -> Option<LineId> {
        let dump = self.headers.partition_point(|(header, _)| self.place(*header) <= self.place(at)).checked_sub(1)?;
        let lines = Some(&self.listings[dump].lines).filter(|lines| !lines.is_empty())?;
        let line = lines.partition_point(|line| self.place(line.statement.span()) <= self.place(at));
        Some((dump as u32, line.saturating_sub(1) as u32))
    }

    /// A dump before a pass shows the work of the pass above the latest dump of the same ops.
    fn changed_by(&self, dump: usize) -> Option<&str> {
        let sources = self.earlier[dump].lines.iter().map(|(own, _)| *own as usize).filter(|own| *own != dump);
        let own = if self.headers[dump].1.is_before { sources.max()? } else { dump };
        Some(&self.headers[own].1.pass)
    }

    fn dump(&self, index: usize) -> Dump {
        let ((span, header), (old, new)) = (&self.headers[index], self.sides(index));
        let is_first = !self.earlier[index].is_complete;
        let is_same =
            old.iter().map(|line| (line.hash, &line.sources)).eq(new.iter().map(|line| (line.hash, &line.sources)));
        let counts = |lines: &[&Line<'a>]| lines.iter().filter(|_| !is_same).filter_map(|line| line.op).counts();
        let (old, new) = (counts(&old), counts(&new));
        let surplus = |own: &HashMap<&str, usize>, other: &HashMap<&str, usize>| {
            let more =
                own.iter().map(|(op, count)| ((*op).to_owned(), count.saturating_sub(*other.get(op).unwrap_or(&0))));
            more.filter(|(_, count)| *count > 0).collect()
        };
        Dump {
            header: self.analysis.range(*span),
            pass: header.pass.clone(),
            is_before: header.is_before,
            has_failed: header.has_failed,
            symbol: self.listings[index].units.first().and_then(|unit| unit.name.1).map(|name| format!("@{name}")),
            changed: is_first || !is_same,
            is_first,
            changed_by: self.changed_by(index).map(str::to_owned),
            added: surplus(&new, &old),
            removed: surplus(&old, &new),
            faults: Vec::new(),
        }
    }

    /// The place on the other side of a line: its match, or else the likest among those that took its place.
    fn counterpart(own: &[&Line<'_>], other: &[&Line<'_>], pairs: &[(usize, usize)], place: usize) -> Option<usize> {
        let next = pairs.partition_point(|pair| pair.0 < place);
        let (own_end, other_end) = pairs.get(next).copied().unwrap_or((own.len(), other.len()));
        if own_end == place {
            return Some(other_end);
        }
        let (own_start, other_start) =
            next.checked_sub(1).map_or((0, 0), |last| (pairs[last].0 + 1, pairs[last].1 + 1));
        // Lines that moved, or whose op or location is the same, come before mere nearness.
        let expected = other_start + (place - own_start) * (other_end - other_start) / (own_end - own_start);
        let unlikeness = |at: &usize| {
            let (line, wanted) = (other[*at], own[place]);
            (line.hash != wanted.hash, line.op != wanted.op, line.location != wanted.location, at.abs_diff(expected))
        };
        let replacements = (other_start..other_end).filter(|at| other[*at].op.is_some());
        replacements.min_by_key(unlikeness).or(other.len().checked_sub(1).map(|last| other_end.min(last)))
    }
}

impl File {
    /// Empty unless the file is a log.
    pub fn dumps(&self) -> Vec<Dump> {
        let history = History::of(&self.analysis);
        let mut dumps: Vec<_> = (0..history.headers.len()).into_par_iter().map(|index| history.dump(index)).collect();
        let arrivals = if dumps.is_empty() { Vec::new() } else { history.arrivals(self) };
        for arrival in arrivals.iter().take(limits::DIAGNOSTICS) {
            arrival.dump.iter().for_each(|dump| dumps[*dump].faults.push(self.diagnostic(arrival.finding)));
        }
        dumps
    }

    /// How a dump, counted from 0, differs from the last state of what it shows.
    pub fn dump_diff(&self, index: usize) -> Option<DumpDiff> {
        let history = History::of(&self.analysis);
        let (old, new) = (index < history.headers.len()).then(|| history.sides(index))?;
        Some(diff::diff(&self.analysis, &old, &new))
    }

    /// The op at a place, in the nearest dump that shows its function. Where it is gone, what stands in its place.
    pub fn follow_op(&self, offset: usize, direction: Direction) -> Option<Range<usize>> {
        let history = History::of(&self.analysis);
        let id = history.line_at(self.analysis.document().locate(offset))?;
        let found = match direction {
            Direction::Before => {
                let (old, new) = history.sides(id.0 as usize);
                let place = History::counterpart(&new, &old, &diff::matches(&new, &old), id.1 as usize)?;
                Some(history.earlier[id.0 as usize].lines[place]).filter(|found| found.0 != id.0)?
            }
            Direction::After => {
                let mut later = history.earlier.iter().enumerate().skip(id.0 as usize + 1);
                let (dump, place) =
                    later.find_map(|(dump, own)| Some((dump, own.lines.iter().position(|line| *line == id)?)))?;
                let (old, new) = history.sides(dump);
                (dump as u32, History::counterpart(&old, &new, &diff::matches(&old, &new), place)? as u32)
            }
        };
        let statement = history.line(found).statement;
        Some(self.analysis.range(if statement.is_head() { statement.op_name().span } else { statement.span() }))
    }

    /// For a log: each fault once, however many dumps have it. `None` for another file.
    pub fn first_seen(&self) -> Option<Vec<FirstSeen>> {
        self.analysis.sections().any(|section| section[0].starts_dump).then_some(())?;
        if self.findings().next().is_none() {
            return Some(Vec::new());
        }
        let history = History::of(&self.analysis);
        let arrivals = history.arrivals(self);
        let diagnostics = self.listed(arrivals.iter().map(|arrival| arrival.finding).collect());
        let described = arrivals.iter().zip(diagnostics).map(|(arrival, diagnostic)| {
            let Some(dump) = arrival.dump else { return FirstSeen { diagnostic, pass: None, note: String::new() } };
            let (header, is_first) = (&history.headers[dump].1, !history.earlier[dump].is_complete);
            let pass = history.changed_by(dump);
            let origin = match pass {
                Some(pass) if !is_first => format!("brought by `{pass}`"),
                _ => format!("first seen {} `{}`", if header.is_before { "before" } else { "after" }, header.pass),
            };
            let repeats = (arrival.repeats > 0).then(|| format!(", and in {}", counted(arrival.repeats, "later dump")));
            let note = format!(" ({origin}: in dump {}{})", dump + 1, repeats.unwrap_or_default());
            FirstSeen { diagnostic, pass: pass.map(str::to_owned), note }
        });
        Some(described.collect())
    }
}
