//! Tells the faults that a pass brought from those that earlier dumps had.

use std::collections::HashMap;

use itertools::Itertools;
use rules::Finding;

use super::History;
use super::state::LineId;
use crate::File;

/// A fault in the dump that first has it.
pub(super) struct Arrival<'a> {
    pub finding: &'a Finding,
    pub dump: Option<usize>,
    /// How often later dumps repeat it.
    pub repeats: usize,
}

/// What stays the same while values are renumbered.
fn identity(finding: &Finding) -> (&'static str, String) {
    let mut parts = finding.message.split('%');
    let first = parts.next().unwrap_or("");
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii() && syntax::is_name_byte(c as u8)));
    (finding.code, [first].into_iter().chain(rest).join("%"))
}

impl<'a> History<'a> {
    /// In the order of the text.
    pub(super) fn arrivals(&self, file: &'a File) -> Vec<Arrival<'a>> {
        let findings =
            file.findings().sorted_by_key(|own| (self.place(own.span), own.span.end, own.code, &own.message));
        let findings = findings.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        let placed = findings.map(|finding| (self.line_at(finding.span), finding)).collect_vec();
        let mut arrivals: Vec<Arrival<'a>> = Vec::new();
        let mut on_line = HashMap::<LineId, Vec<_>>::new();
        // A dump of one function cannot show each fault that one of its module does.
        let mut in_function = HashMap::new();
        for group in placed.chunk_by(|a, b| a.0.map(|line| line.0) == b.0.map(|line| line.0)) {
            let dump = group[0].0.map(|(dump, _)| dump as usize);
            let earlier = dump.iter().flat_map(|dump| &self.earlier[*dump].lines);
            let mut inherited = earlier.filter_map(|line| on_line.get(line)).flatten().cloned().rev().into_group_map();
            let mut counts = HashMap::<_, usize>::new();
            for (line, finding) in group {
                let (identity, function) = (identity(finding), line.map(|line| self.function_at(line)));
                let count = counts.entry((function, identity.clone())).or_default();
                *count += 1;
                let key = (function, identity.clone(), *count);
                let known = inherited.get_mut(&identity).and_then(Vec::pop).or_else(|| in_function.get(&key).copied());
                let arrival = match known.filter(|_| dump.is_some()) {
                    Some(known) => known,
                    None => {
                        arrivals.push(Arrival { finding, dump, repeats: 0 });
                        arrivals.len() - 1
                    }
                };
                arrivals[arrival].repeats += usize::from(arrivals[arrival].dump != dump);
                in_function.insert(key, arrival);
                if let Some(line) = line {
                    on_line.entry(*line).or_default().push((identity, arrival));
                }
            }
        }
        arrivals
    }

    fn function_at(&self, (dump, line): LineId) -> Option<&'a str> {
        let units = &self.listings[dump as usize].units;
        let before = &units[..units.partition_point(|unit| unit.lines.start <= line as usize)];
        before.last().filter(|unit| unit.lines.contains(&(line as usize)))?.name.1
    }
}
