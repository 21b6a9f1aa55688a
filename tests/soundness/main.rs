//! Inference on dynamic sizes is sound. Random programs are run on numbers: an op that succeeds has no diagnostic, and
//! each size inferred of it has the value that the run gives.

mod algebra;
mod editing;
mod program;
mod recipes;

use std::cell::Cell;
use std::collections::HashMap;

use analysis::Analysis;
use ir::{Dim, SymbolKind};
use program::{Block, Kind, Program, Scope, arguments, compute};
use recipes::Datum;
use rules::{Severity, Span};
use tests::dice::for_seeds;

const RUNS: usize = 40;
const MOST_TRIPS: i64 = 6;

/// What is said of each step of a program.
#[derive(Default)]
struct Verdicts {
    inferred: HashMap<usize, Vec<Dim>>,
    warnings: HashMap<usize, String>,
}

impl Verdicts {
    fn of(text: &str) -> Verdicts {
        let mut analysis = Analysis::new(ide::bundled_registry(), text, ide::WindowSize::default());
        analysis.finish();
        let step_at = |span: Span| -> Option<usize> {
            text[analysis.document().file_range(span).start..].lines().next()?.split_once("// ")?.1.parse().ok()
        };
        let mut verdicts = Verdicts::default();
        for finding in analysis.findings() {
            let step = step_at(finding.span).filter(|_| finding.severity == Severity::Warning);
            let step = step.unwrap_or_else(|| panic!("step {:?}: {}\n{text}", step_at(finding.span), finding.message));
            verdicts.warnings.insert(step, finding.message.clone());
        }
        for window in analysis.document().windows() {
            let results = analysis.inspect(window.id).ops.into_iter().flat_map(|op| op.results);
            for result in results.filter(|result| place_of(&result.name).is_some() && result.definition.is_some()) {
                let sizes = result.shape().map_or_else(|| vec![result.int()], |shape| shape.into_vec());
                verdicts.inferred.insert(step_at(result.span).expect("each step is marked"), sizes);
            }
        }
        verdicts
    }
}

/// `None` for the values within a recipe.
fn place_of(name: &str) -> Option<usize> {
    name.strip_prefix("%v")?.parse().ok()
}

fn numbers(datum: Datum) -> Vec<i64> {
    match datum {
        Datum::Index(value) => vec![value],
        Datum::Matrix(sizes) => sizes.into(),
    }
}

struct Run<'a> {
    program: &'a Program,
    verdicts: &'a Verdicts,
    /// How many expressions over earlier values have been confirmed.
    confirmed: &'a Cell<usize>,
}

impl Run<'_> {
    /// `None` where an op fails, which ends the run.
    fn block(&self, block: &Block, mut scope: Scope) -> Option<Datum> {
        for step in &block.steps {
            let inputs = step.operands.inputs(&scope);
            let within = |arguments: &[Option<Datum>]| [&scope[..], &[None], arguments].concat();
            let result = match &step.kind {
                Kind::Plain(recipe) => compute(recipe, inputs)?,
                Kind::Branch(test, [then, otherwise]) => {
                    self.block(if test(&inputs.i, &inputs.j) { then } else { otherwise }, within(&[]))?
                }
                Kind::Loop(_) if inputs.i > MOST_TRIPS => return None,
                Kind::Loop(body) => (0..inputs.i).try_fold(Datum::Matrix(inputs.a), |carried, trip| {
                    self.block(body, within(&[Some(carried), Some(Datum::Index(trip))]))
                })?,
                Kind::Call(callee) => self.block(&self.program.functions[*callee], step.operands.passed(&scope))?,
            };
            scope.push(Some(result));
            self.confirm(step.id, result, &scope);
        }
        scope[block.yielded]
    }

    fn confirm(&self, step: usize, result: Datum, scope: &Scope) {
        let context = || format!("step {step} gives {result:?} with {scope:?} in\n{}", self.program.text);
        if let Some(warning) = self.verdicts.warnings.get(&step) {
            panic!("a false warning: {warning}: {}", context());
        }
        for (inferred, number) in self.verdicts.inferred[&step].iter().zip(numbers(result)) {
            let value = inferred.substitute(|symbol| {
                let datum = scope.get(place_of(&symbol.name)?).copied().flatten();
                let datum = datum.unwrap_or_else(|| panic!("{symbol} is out of scope: {}", context()));
                let index = if let SymbolKind::Axis(axis) = symbol.kind { axis as usize } else { 0 };
                Some(numbers(datum)[index].into())
            });
            assert!(!value.differs(number) && !inferred.differs(number), "{inferred} is not {number}: {}", context());
            let is_informative = value.is(number) && inferred.is_symbolic() && inferred.as_symbol().is_none();
            self.confirmed.set(self.confirmed.get() + usize::from(is_informative));
        }
    }
}

#[test]
fn what_is_inferred_holds_on_numbers() {
    let (programs, confirmed, warned) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_seeds(100, |dice| {
        let intended = arguments(dice);
        let program = Program::random(dice, &intended);
        let verdicts = Verdicts::of(&program.text);
        let run = Run { program: &program, verdicts: &verdicts, confirmed: &confirmed };
        for arguments in std::iter::once(intended).chain((1..RUNS).map(|_| arguments(dice))) {
            run.block(program.functions.last().expect("there is a main function"), arguments);
        }
        programs.set(programs.get() + 1);
        warned.set(warned.get() + verdicts.warnings.len());
    });
    // To infer nothing and warn of nothing would be sound too.
    let (programs, confirmed, warned) = (programs.get(), confirmed.get(), warned.get());
    println!("{programs} programs, {confirmed} expressions confirmed, {warned} warnings");
    assert!(programs < 100 || confirmed > 20 * programs && warned > 0);
}
