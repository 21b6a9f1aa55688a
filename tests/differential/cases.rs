//! The texts to judge, and how our verdict on each compares with the compilers'.

use std::panic::catch_unwind;

use anyhow::Result;
use fastrand::Rng;
use ide::{Diagnostic, File, Severity, apply_edits};
use itertools::Itertools;
use tests::dice::pick;

use crate::compilers::{Compiler, Verdict};
use crate::mutations::mutate;
use crate::seeds::{Seeds, errors, line_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Outcome {
    /// We report an error in a text that the compiler accepts.
    FalseError,
    /// A fix gives a text that has an error which was not there before.
    HarmfulFix,
    Panic,
    /// Every compiler rejects a text in which we see nothing.
    Missed,
    /// Every compiler rejects a text for which we only warn.
    Understated,
    BothAccept,
    BothReject,
    /// An error that we report by design although the compiler accepts the text.
    Stricter,
    SoundFix,

    /// The compiler gave no clear verdict, or the fixed text has another error beside the one that was fixed.
    Undecided,
}

struct Case {
    pub text: String,
    /// `None` after a panic.
    found: Option<Vec<Diagnostic>>,
    /// The title of the fix that gave it, and the index of the case that was fixed.
    fix: Option<(String, usize)>,
}

pub struct Judged {
    pub outcome: Outcome,
    pub text: String,
    /// What the side that objects says.
    pub reason: String,
}

impl Case {
    fn new(text: String, fix: Option<(String, usize)>) -> Case {
        Case { found: catch_unwind(|| File::checked(&text).diagnostics()).ok(), text, fix }
    }

    fn first(&self, severity: Severity) -> Option<&Diagnostic> {
        self.found.iter().flatten().find(|found| found.severity == severity)
    }

    /// The text after each fix that is on offer.
    fn fixed(&self, index: usize) -> Vec<Case> {
        let applied = catch_unwind(|| {
            let file = File::checked(&self.text);
            let actions = file.quick_fixes(0..self.text.len()).into_iter();
            // A change of type may end at a conflict, which the user is then told of.
            let whole = actions.filter(|action| file.stopped_at(action).is_empty());
            whole.map(|action| (apply_edits(&self.text, &file.edits(&action)), action.title)).collect_vec()
        });
        match applied {
            Ok(texts) => texts.into_iter().map(|(text, title)| Case::new(text, Some((title, index)))).collect(),
            Err(_) => vec![Case { text: self.text.clone(), found: None, fix: None }],
        }
    }

    fn shown(&self, found: &Diagnostic) -> String {
        format!("[{}] {} (line {})", found.code, found.message, line_of(&self.text, found.range.start) + 1)
    }
}

/// The seeds, the valid one as `printed` by a compiler, `count` mutants of them, and all that fixes make of either.
fn cases(seeds: &Seeds, printed: &[String], dice: &mut Rng, count: usize) -> Vec<Case> {
    const MOST_TRIALS_EACH: usize = 10;
    let mut texts = seeds.faulty.iter().chain([&seeds.valid]).chain(printed).cloned().collect_vec();
    // A mutant of a faulty text mostly keeps its fault, so valid texts are to be the more.
    let mended = texts.iter().flat_map(|text| Case::new(text.clone(), None).fixed(0));
    let valid = mended.map(|case| case.text).filter(|text| errors(&File::checked(text)).is_empty());
    let parents = valid.chain(texts.iter().cloned()).chain([seeds.valid.clone()]).collect_vec();
    let mutants = (0..count * MOST_TRIALS_EACH).filter_map(|_| {
        let parent = pick(dice, &parents);
        let mut own_dice = dice.fork();
        catch_unwind(move || mutate(&mut own_dice, parent)).ok()?.filter(|mutant| mutant != parent)
    });
    texts.extend(mutants.unique().take(count));
    let mut cases = texts.into_iter().map(|text| Case::new(text, None)).collect_vec();
    let flawed = cases.iter().enumerate().filter(|(_, case)| case.found.as_ref().is_some_and(|all| !all.is_empty()));
    let fixed = flawed.flat_map(|(index, case)| case.fixed(index)).collect_vec();
    cases.extend(fixed);
    cases
}

/// `None` where no compiler knows the dialects of the example.
pub fn judge(example: &str, compilers: &[Compiler], dice: &mut Rng, mutants: usize) -> Result<Option<Vec<Judged>>> {
    let seeds = Seeds::of(example);
    let mut able = Vec::new();
    for compiler in compilers.iter().filter(|compiler| compiler.knows_dialects_of(example)) {
        able.push((compiler, compiler.reprint(&seeds.valid)?));
    }
    // The example is written for the first compiler that accepts its valid part.
    able.sort_by_key(|(_, printed)| printed.is_empty());
    let Some(((own, printed), others)) = able.split_first() else { return Ok(None) };
    let mut cases = cases(&seeds, printed, dice, mutants);
    let mut verdicts = own.judge(&cases.iter().map(|case| case.text.as_str()).collect_vec())?;
    // We accept what any release does.
    for (other, _) in others {
        let is_disputed =
            |at: &usize| matches!(verdicts[*at], Verdict::Rejected(_)) && cases[*at].first(Severity::Error).is_none();
        let disputed = (0..cases.len()).filter(is_disputed).collect_vec();
        let second = other.judge(&disputed.iter().map(|at| cases[*at].text.as_str()).collect_vec())?;
        for (at, verdict) in disputed.into_iter().zip(second).filter(|(_, verdict)| *verdict == Verdict::Accepted) {
            verdicts[at] = verdict;
        }
    }
    // A compiler may print a text that it cannot read back.
    for (other, printed) in others {
        cases.extend(printed.iter().map(|text| Case::new(text.clone(), None)));
        verdicts.extend(other.judge(&printed.iter().map(String::as_str).collect_vec())?);
    }
    let judged = cases.iter().zip(&verdicts).map(|(case, verdict)| {
        let (outcome, reason) = match &case.fix {
            _ if case.found.is_none() => (Outcome::Panic, String::new()),
            Some((title, before)) => {
                let (outcome, reason) = compare_fix([&cases[*before], case], [&verdicts[*before], verdict]);
                (outcome, format!("\"{title}\" gives: {reason}"))
            }
            None => compare(case, verdict, own.name),
        };
        Judged { outcome, text: case.text.clone(), reason }
    });
    Ok(Some(judged.collect()))
}

/// See docs/tosa.md: LLVM 19 does not compare the ranks of a pad, and a text of 24 with no spelling of its own is taken for 22.
/// LLVM 24 keeps the errors of 22, although its verifier has stopped reading some constant operands.
fn is_by_design(case: &Case, error: &Diagnostic, compiler: &str) -> bool {
    const FROM_CONSTANTS: [&str; 6] = [
        "tosa.mul/shift",
        "tosa/zero-point",
        "tosa.pad/result-shape",
        "tosa.resize/exact",
        "tosa.resize/parameters",
        "tosa.resize/result-shape",
    ];
    match compiler {
        "iree-opt" if FROM_CONSTANTS.contains(&error.code) => true,
        "mlir-opt-19" => error.code.starts_with("tosa.pad/") && error.message.contains("rank"),
        "iree-opt" => error.code == "tosa/rank" && case.text.contains("tosa.matmul"),
        _ => false,
    }
}

fn compare(case: &Case, verdict: &Verdict, compiler: &str) -> (Outcome, String) {
    match (case.first(Severity::Error), verdict) {
        (_, Verdict::Failed) => (Outcome::Undecided, String::new()),
        (Some(_), Verdict::Rejected(_)) => (Outcome::BothReject, String::new()),
        (None, Verdict::Accepted) => (Outcome::BothAccept, String::new()),
        (Some(error), Verdict::Accepted) if is_by_design(case, error, compiler) => (Outcome::Stricter, String::new()),
        (Some(error), Verdict::Accepted) => (Outcome::FalseError, case.shown(error)),
        (None, Verdict::Rejected(objection)) => {
            let outcome = if case.first(Severity::Warning).is_some() { Outcome::Understated } else { Outcome::Missed };
            (outcome, format!("{compiler}: {}", objection.message))
        }
    }
}

/// A compiler names only its first error. One on a line that the fix has left alone may have been there before.
fn compare_fix([before, after]: [&Case; 2], verdicts: [&Verdict; 2]) -> (Outcome, String) {
    let count = |case: &Case| case.found.iter().flatten().filter(|found| found.severity == Severity::Error).count();
    match verdicts {
        [_, Verdict::Accepted] => (Outcome::SoundFix, String::new()),
        // No compiler takes a text that mixes releases, whatever else is fixed in it.
        _ if before.found.iter().chain(&after.found).flatten().any(|found| found.code == "tosa/mixed-releases") => {
            (Outcome::Undecided, String::new())
        }
        [Verdict::Accepted, Verdict::Rejected(new)] => (Outcome::HarmfulFix, new.message.clone()),
        [Verdict::Rejected(old), Verdict::Rejected(new)] if old.message != new.message => {
            let is_on_changed_line = !before.text.lines().contains(&new.source_line.as_str());
            let is_new = count(after) > count(before) || is_on_changed_line && count(before) > 0 && count(after) == 0;
            (if is_new { Outcome::HarmfulFix } else { Outcome::Undecided }, new.message.clone())
        }
        _ => (Outcome::Undecided, String::new()),
    }
}
